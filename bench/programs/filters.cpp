// Separable filters on pictures.

#include "trial.hpp"

namespace programs {
namespace {

constexpr auto edge = pl::border::replicate;

auto taps(const auto& x, I dim, I k) {
  return pl::pad(x, dim, k / 2, k / 2, edge).unfold(dim, k, 1);
}

void unsharp(const Trial& trial) {
  const auto x = noise(1, 3, 1536, 2560);
  const pl::Tensor<float, 1> g({7}, {0.036F, 0.111F, 0.217F, 0.272F, 0.217F, 0.111F, 0.036F});
  trial.fused([&] {
    const auto gray = 0.299F * x.select(0, 0) + 0.587F * x.select(0, 1) + 0.114F * x.select(0, 2);
    const auto blur = (taps((taps(gray, 0, 7) * g).sum(-1), 1, 7) * g).sum(-1);
    return x * ((2 * gray - blur) / gray);
  });
  trial.stepwise([&] {
    const pl::Tensor gray =
        0.299F * x.select(0, 0) + 0.587F * x.select(0, 1) + 0.114F * x.select(0, 2);
    const pl::Tensor down = (taps(gray, 0, 7) * g).sum(-1);
    const pl::Tensor blur = (taps(down, 1, 7) * g).sum(-1);
    return x * ((2 * gray - blur) / gray);
  });
}

void blur_u8(const Trial& trial) {
  const auto x = noise<std::uint8_t>(1, 1080, 1920, 3);
  const pl::Tensor<float, 1> g({5}, {1 / 16.F, 4 / 16.F, 6 / 16.F, 4 / 16.F, 1 / 16.F});
  trial.fused([&] {
    return pl::cast<std::uint8_t>((taps((taps(x, 0, 5) * g).sum(-1), 1, 5) * g).sum(-1) + 0.5F);
  });
  trial.stepwise([&] {
    const pl::Tensor down = (taps(x, 0, 5) * g).sum(-1);
    return pl::cast<std::uint8_t>((taps(down, 1, 5) * g).sum(-1) + 0.5F);
  });
}

void dilate_u8(const Trial& trial) {
  const auto x = noise<std::uint8_t>(1, 2160, 3840);
  trial.fused([&] {
    return pl::windows(x, pl::Window<2>{.kernel = 7, .padding = 3}, edge).amax({-2, -1});
  });
}

}  // namespace

std::vector<Row> rows() {
  return {{"unsharp", unsharp}, {"blur_u8", blur_u8}, {"dilate_u8", dilate_u8}};
}

}  // namespace programs
