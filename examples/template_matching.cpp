// Finds a patch in an image by normalised cross-correlation, whatever its brightness and contrast.

#include "example.hpp"

namespace {

using Image = pl::Tensor<float, 2>;

/// For each position, from -1 to 1.
auto correlation(const Image& image, const Image& patch) {
  const auto count = static_cast<float>(patch.numel());
  const Image centred = patch - patch.mean().item();
  const float norm = std::sqrt(square(centred).sum().item());

  // Every placement of the patch: (y, x, patch y, patch x). It is a view, not a copy.
  const auto under = image.unfold(0, patch.size(0), 1).unfold(1, patch.size(1), 1);
  const auto spread = square(under).sum({2, 3}) - square(under.sum({2, 3})) / count;
  // The expression keeps `centred` alive.
  return (under * centred).sum({2, 3}) * rsqrt(maximum(spread, 1e-12F)) / norm;
}

bool run() {
  const Image image = noise(pl::Shape<2>{240, 320}, 1);
  const pl::IndexBox<2> hidden{.origin = {101, 57}, .sizes = {16, 24}};
  Image patch = pl::crop(image, hidden);
  for (float& pixel : patch) pixel = 0.3F * pixel + 2;

  const Image score = correlation(image, patch);
  const auto [y, x] = pl::unravel_index(score.argmax().item(), score.sizes());
  std::cout << "found at (" << y << ", " << x << ")\n";
  return report("distance of its score from 1", std::abs(score(y, x) - 1), 1e-4) &&
         pl::Shape<2>{y, x} == hidden.origin;
}

}  // namespace

int main() { return exit_status(run); }
