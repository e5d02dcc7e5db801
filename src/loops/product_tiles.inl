// The tiles of a contraction, for one target.

#include "loops/lane_range.inl"
// These build on the first.
#include "loops/column_block.inl"
#include "loops/dot_tile.inl"
#include "loops/small_tile.inl"
#include "loops/stencil_tile.inl"
#include "loops/tiny_tile.inl"
#include "loops/wide_tile.inl"

namespace pleat::detail::PLEAT_TARGET {
namespace {

inline constexpr Index tile_vector_bytes = lane_count<hn::ScalableTag<float>> * 4;

template <class T>
void multiply(ProductTile tile, const ProductCall& call) {
  if (tile == ProductTile::small) return multiply_small<hn::ScalableTag<T>>(call);
  if (tile == ProductTile::tiny) return multiply_tiny<hn::ScalableTag<T>>(call);
  if (tile == ProductTile::dot) return DotTiles<T>(call).run();
  if (tile == ProductTile::stencil) return StencilTiles<T>(call).run();
  WideTiles<T>(call).run();
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
