#pragma once

// How much of a sweep goes through its buffers at a time.

#include "loops/sweep_plan.hpp"

namespace pleat::detail {

/// Whether the whole nest fits the staging buffers, however its rows are padded.
bool is_small(const Nest& nest);

/// Whether rows for so many lanes would fit, were every array staged.
bool can_stage(const Nest& nest, Index lanes);

/// Cuts long rows, so that a window that moves down them finds its upper rows in the first cache.
void keep_window_rows_near(const Nest& nest, SweepPlan& plan);

/// Sets `plan.tile`.
void size_staging_tile(const Nest& nest, const Operation& operation, SweepPlan& plan);

}  // namespace pleat::detail
