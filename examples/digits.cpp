// Trains a small convolutional network with Adam, on digits that it draws.

#include "example.hpp"

namespace {

using pl::Index;
using pl::Tensor;

constexpr Index side = 16;

/// The digits 0 to 9, over and over, in seven segments: shifted, scaled, slanted and noisy.
Tensor<float, 4> draw_digits(Index count, std::uint64_t seed) {
  // The centre of each segment, and half of its width and of its height.
  const Tensor<float, 2> segments({4, 7}, {0,  3,  3, 0, -3, -3, 0,  //
                                           -4, -2, 2, 4, 2,  -2, 0,  //
                                           3,  0,  0, 3, 0,  0,  3,  //
                                           0,  2,  2, 0, 2,  2,  0});
  const Tensor<int, 1> codes({10}, {0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F});
  const Tensor<float, 4> lit =
      (pl::tile(codes, {count / 10}).reshape({count, 1, 1, 1}) >> pl::arange<int>(7)) & 1;

  const Tensor whim = pl::rand({4, count, 1, 1, 1}, seed) * 2 - 1;
  const auto part = [](const auto& table, Index k) { return table(k, pl::ellipsis); };
  const Tensor ruler = pl::linspace(-7.5, 7.5, side);
  const Tensor y = (ruler.view({side, 1, 1}) + 2 * part(whim, 0)) * (1 + 0.15F * part(whim, 1));
  const Tensor x = ruler.view({side, 1}) + 2 * part(whim, 2) + 0.25F * y * part(whim, 3);
  const auto distance = hypot(relu(abs(x - part(segments, 0)) - part(segments, 2)),
                              relu(abs(y - part(segments, 1)) - part(segments, 3)));
  const auto ink = (lit * relu(1.25F - distance)).amax(-1);
  return (ink + 0.2F * pl::randn(ink.sizes(), seed)).unsqueeze(1);
}

auto logits(const Tensor<float, 4>& images, const auto& first, const auto& second,
            const auto& last) {
  constexpr pl::Window<2> halving{.kernel = 2, .stride = 2};
  const auto edges = pl::max_pool(relu(pl::conv(images, first, {.padding = 1})), halving);
  const auto shapes = pl::max_pool(relu(pl::conv(edges, second, {.padding = 1})), halving);
  return pl::matmul(pl::layer_norm(pl::flatten<1>(shapes), 1), last);
}

/// An array of weights, with Adam's running means of its gradient and of that one's square.
template <std::size_t N>
struct Parameter {
  Tensor<float, N> value;
  Tensor<float, N> mean{value.sizes()};
  Tensor<float, N> power{value.sizes()};

  void descend(const Tensor<float, N>& gradient, int step) {
    mean = lerp(mean, gradient, 0.1F);
    power = lerp(power, square(gradient), 0.001F);
    value -= 0.01F * mean / (1 - std::pow(0.9, step)) /
             (sqrt(power / (1 - std::pow(0.999, step))) + 1e-8F);
  }
};

bool learn_digits() {
  Parameter<4> first{pl::randn({8, 1, 3, 3}, 1) * 0.3F};
  Parameter<4> second{pl::randn({16, 8, 3, 3}, 2) * 0.1F};
  Parameter<2> last{pl::zeros({16 * side / 4 * side / 4, 10})};

  constexpr Index batch = 50;
  const Tensor labels = pl::arange(batch) % 10;
  for (int step = 1; step <= 200; ++step) {
    const Tensor images = draw_digits(batch, static_cast<std::uint64_t>(step));
    const auto loss = [&](const auto&... weights) {
      return pl::cross_entropy(logits(images, weights...), labels);
    };
    const auto [value, d_first, d_second, d_last] =
        pl::eval(pl::value_and_grad(loss, first.value, second.value, last.value));
    first.descend(d_first, step);
    second.descend(d_second, step);
    last.descend(d_last, step);
    if (step % 40 == 0) std::cout << "step " << step << ": loss " << value << '\n';
  }

  const auto guesses =
      logits(draw_digits(1000, 0), first.value, second.value, last.value).argmax(1);
  const Index wrong = pl::count_nonzero(guesses != pl::arange(1000) % 10).item();
  return report("share of 1,000 new digits that it misreads", static_cast<double>(wrong) / 1000,
                0.03);
}

}  // namespace

int main() { return exit_status(learn_digits); }
