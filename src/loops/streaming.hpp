#pragma once

// Writing a tile's results past the cache. Only whole cache lines are streamed: a line that is
// written both ways is slow.

#include "loops/nest.hpp"

namespace pleat::detail {

/// `row` gives the step of each array along the tile's rows, the destination's first.
void run_streaming(TileLoop loop, const Tile& tile, std::span<const Index> row, Index lanes,
                   bool loop_streams);

}  // namespace pleat::detail
