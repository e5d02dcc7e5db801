#pragma once

#include <pleat/core/index.hpp>

#include "support/function_ref.hpp"

namespace pleat::detail {

/// The threads that an evaluation started here may use: one, inside a parallel region.
int available_threads();

/// Calls `task(thread, index)` for each index below `count`. Tasks must not throw.
void parallel_for(int threads, Index count, FunctionRef<void(std::size_t, Index)> task);

}  // namespace pleat::detail
