// Turns a decoder's interleaved bytes into a Vision Transformer's normalised patches, in one pass.

#include <vector>

#include "example.hpp"

namespace {

constexpr pl::Index side = 16;
constexpr std::array<float, 3> mean{0.485F, 0.456F, 0.406F};
constexpr std::array<float, 3> deviation{0.229F, 0.224F, 0.225F};

/// (image, y, x, channel) to (image, patch, channel * side * side).
auto to_patches(const pl::View<const std::uint8_t, 4>& pixels) {
  const auto normalised = (pixels / 255.0F - pl::borrow(mean)) / pl::borrow(deviation);
  return pl::im2col(normalised.movedim(3, 1), {.kernel = side, .stride = side}).transpose(1, 2);
}

bool run() {
  constexpr pl::Index images = 8;
  constexpr pl::Index across = 14;
  std::vector<std::uint8_t> bytes(images * across * side * across * side * 3);
  std::ranges::generate(
      bytes, [engine = std::mt19937()]() mutable { return static_cast<std::uint8_t>(engine()); });
  const auto pixels = pl::borrow(bytes, {images, across * side, across * side, 3});

  const pl::Tensor patches = to_patches(pixels);
  const pl::Explanation plan = pl::explain(to_patches(pixels));
  std::cout << plan;

  pl::Tensor<float, 3> expected({images, across * across, 3 * side * side});
  for (pl::Index i = 0; i != expected.numel(); ++i) {
    const auto [n, row, column, c, y, x] =
        pl::unravel_index(i, {images, across, across, 3, side, side});
    const float pixel = pixels(n, row * side + y, column * side + x, c);
    const auto channel = static_cast<std::size_t>(c);
    expected.data()[i] = (pixel / 255 - mean[channel]) / deviation[channel];
  }
  return report("difference from plain loops", largest_difference(patches, expected), 1e-5) &&
         plan.passes == 1;
}

}  // namespace

int main() { return exit_status(run); }
