// Further programs on pictures and grids, at odd sizes.

#include "trial.hpp"

namespace programs {
namespace {

using Bytes = pl::Lazy<std::uint8_t, 2>;

void edges(const Trial& trial) {
  const auto x = noise(1, 1021, 1531);
  const pl::Tensor<float, 2> sobel({3, 3}, {-1, 0, 1, -2, 0, 2, -1, 0, 1});
  trial.fused([&] {
    const auto near = pl::windows(x, {.kernel = 3, .padding = 1}, pl::border::reflect);
    const auto across = (near * sobel).sum({-2, -1});
    const auto down = (near * sobel.transpose(0, 1)).sum({-2, -1});
    return sqrt(across * across + down * down);
  });
}

void life(const Trial& trial) {
  const pl::Tensor start = noise<std::uint8_t>(1, 1501, 1499) & 1;
  trial.fused([&] {
    Bytes cells = start;
    for (int step = 0; step != 4; ++step) {
      const auto columns = cells + roll(cells, 1, 0) + roll(cells, -1, 0);
      const auto around = columns + roll(columns, 1, 1) + roll(columns, -1, 1) - cells;
      cells = pl::cast<std::uint8_t>((around == 3) | ((around == 2) & (cells == 1)));
    }
    return cells;
  });
}

void grey(const Trial& trial) {
  const auto x = noise<std::uint8_t>(1, 1079, 1917, 3);
  const pl::Tensor<float, 1> weights({3}, {0.25F, 0.625F, 0.125F});
  trial.fused([&] { return pl::cast<std::uint8_t>((x * weights).sum(-1) + 0.5F); });
}

void opening(const Trial& trial) {
  const auto x = noise<std::uint8_t>(1, 1201, 1777);
  const auto near = [](const auto& e) {
    return pl::windows(e, {.kernel = 5, .padding = 2}, pl::border::replicate);
  };
  trial.fused([&] { return near(near(x).amin({-2, -1})).amax({-2, -1}); });
}

void similarity(const Trial& trial) {
  const auto x = noise(1, 767, 1023);
  const auto y = noise(2, 767, 1023);
  const auto local = [](const auto& e) { return pl::windows(e, {.kernel = 7}).mean({-2, -1}); };
  trial.fused([&] {
    const auto mx = local(x);
    const auto my = local(y);
    const auto spread = local(x * x) - mx * mx + local(y * y) - my * my;
    const auto shared = local(x * y) - mx * my;
    return (2 * mx * my + 0.01F) * (2 * shared + 0.3F) /
           ((mx * mx + my * my + 0.01F) * (spread + 0.3F));
  });
}

void wave(const Trial& trial) {
  using Field = pl::Lazy<float, 3>;
  const auto start = noise(1, 157, 161, 163);
  const auto laplacian = [](const Field& u) -> Field {
    const auto both = [&](I dim) {
      const auto padded = pl::pad(u, dim, 1, 1);
      return padded.narrow(dim, 0, u.size(dim)) + padded.narrow(dim, 2, u.size(dim));
    };
    return both(0) + both(1) + both(2) - 6 * u;
  };
  trial.fused([&] {
    Field before = start;
    Field now = start;
    for (int step = 0; step != 3; ++step)
      before = std::exchange(now, 2 * now - before + 0.1F * laplacian(now));
    return now;
  });
}

}  // namespace

std::vector<Row> rows() {
  return {{"edges", edges},     {"life", life}, {"grey", grey},
          {"opening", opening}, {"wave", wave}, {"similarity", similarity}};
}

}  // namespace programs
