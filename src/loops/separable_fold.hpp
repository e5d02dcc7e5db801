#pragma once

// A fold of values or products over a window on several axes. The taps that lie in other rows are
// folded into a small buffer, and then those along the row. The two loops take turns every few
// rows, so the arithmetic of both overlaps the wait for memory.

#include "loops/sweep_plan.hpp"

namespace pleat::detail {

/// Whether `fold_separably` is the best way to run a simplified nest. If so, it completes the plan,
/// whose `level` must be set.
bool plan_separable_fold(const Nest& nest, const Operation& operation, SweepPlan& plan);

void fold_separably(const Nest& nest, const Operation& operation, const SweepPlan& plan);

}  // namespace pleat::detail
