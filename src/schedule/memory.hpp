#pragma once

// Giving line buffers, tiles and temporaries their memory.

#include "run/schedule.hpp"

namespace pleat::detail {

/// Sizes each line buffer for the largest box of any step. If they outgrow a thread's scratch, it
/// returns the stage with the largest.
const Entry* lay_out_buffers(Pipeline& pipeline, Pass& pass);

/// The most that filling a stage puts on a worker's stack.
struct StackNeed {
  Index bytes = 0;
  std::size_t tiles = 0;

  void cover(const StackNeed& other) {
    bytes = std::max(bytes, other.bytes);
    tiles = std::max(tiles, other.tiles);
  }
};

/// Finds the largest tiles that fit beside the line buffers. `needs` has room for each stage.
void lay_out_stack(Pass& pass, std::span<StackNeed> needs);

/// The passes are still in the order of planning, the root's first.
void share_temporaries(Pipeline& pipeline, Schedule& schedule);

}  // namespace pleat::detail
