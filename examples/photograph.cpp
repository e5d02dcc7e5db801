// Cleans a photograph of specks, equalises it, and resizes it to 640 columns.
// `photograph [IN [OUT.png]]`

#include "example.hpp"
#include "picture.hpp"

namespace {

using Bytes = pl::Tensor<std::uint8_t, 3>;

/// One expression, which stores only the cleaned picture and a table of 256 levels.
Bytes restored(const Bytes& photo, pl::Index columns) {
  const auto around = pl::windows(photo, {.kernel = 3, .padding = 1}, pl::border::replicate);
  const auto clean = pl::median(around, {-2, -1});

  // Each level becomes the share of the picture that is no brighter.
  const auto share = pl::bincount(clean, 256).cumsum(0) / clean.numel();
  const auto even = pl::take(pl::cast<std::uint8_t>(round(255 * share)), clean);

  const pl::Index rows = std::max<pl::Index>(photo.size(1) * columns / photo.size(2), 1);
  return pl::interpolate(even, {rows, columns}, pl::linear);
}

/// Dull, with one value in a hundred stuck at white.
Picture spoiled_picture() {
  const Picture dull = 60 + with_noise(drawn_picture(600, 800), 4) / 3;
  return where(noise(dull.sizes(), 1) > 0.98F, 255, dull);
}

std::vector<std::string> paths;

bool run() {
  if (paths.size() > 2) throw std::runtime_error("usage: photograph [IN [OUT.png]]");
  const Picture given = paths.empty() ? spoiled_picture() : read_picture(paths[0]);
  const Bytes result = restored(pl::cast<std::uint8_t>(given), 640);
  const std::string output = paths.size() == 2 ? paths[1] : "photograph.png";
  write_picture(output, result);
  std::cout << "wrote " << output << '\n';
  if (!paths.empty()) return true;

  const auto quarters = pl::histc(result, 4, 0, 256) / result.numel();
  return report("the most that a quarter of the levels has above its share",
                quarters.amax().item() - 0.25, 0.03);
}

}  // namespace

int main(int argc, char** argv) {
  paths.assign(argv + 1, argv + argc);
  return exit_status(run);
}
