// Runs a model on a large image a few tiles at a time, and blends the tiles back together.

#include "example.hpp"

namespace {

using Batch = pl::Tensor<float, 4>;

/// Stands for any model. Its padding makes the outermost pixels of a tile wrong.
Batch model(const Batch& images) {
  static const Batch weight = noise(pl::Shape<4>{3, 3, 3, 3}, 1);
  return relu(pl::conv(images, weight, {.padding = 1}));
}

pl::Tensor<float, 3> in_tiles(const pl::Tensor<float, 3>& image, pl::Index batch) {
  constexpr pl::Index side = 64;
  const pl::Shape<2> plane{image.size(1), image.size(2)};
  const auto tiling =
      pl::covering(plane, pl::Window<2>{.kernel = side, .stride = 48, .padding = 1});
  // (channel, block row, block column, y, x) to (tile, channel, y, x). Nothing is copied yet.
  const auto tiles = pl::windows(image, tiling).flatten<1, 2>().transpose(0, 1);

  // A tent, which is 0 at the rim.
  const pl::Tensor ramp = minimum(pl::arange<float>(side), pl::arange<float>(side).flip(0));
  const pl::Tensor weight = ramp.unsqueeze(1) * ramp;

  pl::Tensor<float, 3> sum(image.sizes());
  pl::Index first = 0;
  for (const auto& some : tiles.split(batch)) {
    pl::add_windows(sum, model(some) * weight, tiling, first);
    first += some.size(0);
  }
  const auto [rows, columns] = pl::window_blocks(plane, tiling);
  sum /= pl::merge_windows(weight.expand({rows, columns, side, side}), plane, tiling);
  return sum;
}

bool run() {
  const auto image = noise(pl::Shape<3>{3, 300, 411}, 2);
  const Batch whole = model(image.unsqueeze(0));
  return report("difference from the whole image at once",
                largest_difference(in_tiles(image, 8), whole.select(0, 0)), 1e-5);
}

}  // namespace

int main() { return exit_status(run); }
