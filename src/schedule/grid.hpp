#pragma once

// Searching for the steps and tasks of a group.
//
//   eight stencils on 4096 x 4096  ->  steps of 8 x 1024 that slide down, in 16 tasks

#include "schedule/group.hpp"

namespace pleat::detail {

/// What the search found for an earlier pass.
struct Precedent {
  Grid grid;
  Region domain;
  std::size_t outputs;
};

/// Sets the step and the task of `pass`, whose task is so far the largest allowed. A task keeps its
/// extent on the `fixed` axes. Returns nothing if no grid gains on keeping nothing. With
/// an `earlier` pass, it tries only the grid of that.
std::optional<Grid> choose_grid(Group& group, const Stage& head, AxisSet fixed, Pass& pass,
                                const Precedent* earlier = nullptr);

}  // namespace pleat::detail
