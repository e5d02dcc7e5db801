#pragma once

#include "graph/worker.hpp"

namespace pleat::detail {

/// The tile of a pass that one task computes. It does not depend on the number of threads, so
/// neither does any result.
inline Axes task_extents(const Entry& head, const Placement& to) {
  constexpr double operations = 1 << 18;
  constexpr double most_operations = 1 << 23;
  // Below this many results, planning a tile takes as long as computing it.
  constexpr double ample_results = 65536;
  const Stage& stage = *head.stage;
  const double results = std::max(
      {operations / stage.cost, std::min(ample_results, most_operations / stage.cost), 1.0});
  Axes task = choose_tile({head.footprint.extents(), head.footprint.rank, stage.grain, to.stride,
                           static_cast<Index>(results)});
  for (std::size_t axis = 0; axis != head.footprint.rank; ++axis) {
    if (contains(stage.indivisible, axis)) task[axis] = head.footprint.extent[axis];
  }
  return task;
}

}  // namespace pleat::detail
