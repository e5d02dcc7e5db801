#pragma once

// How much of a sweep goes through its buffers at a time.

#include "loops/sweep_plan.hpp"

namespace pleat::detail {

/// Whether the whole nest fits the staging buffers, however its rows are padded.
bool is_small(const Nest& nest);

/// Sets `plan.tile`.
void size_staging_tile(const Nest& nest, std::uint32_t cold, SweepPlan& plan);

}  // namespace pleat::detail
