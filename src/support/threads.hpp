#pragma once

#include <pleat/core/index.hpp>
#include <pleat/core/threads.hpp>

#include "support/function_ref.hpp"

namespace pleat::detail {

/// Inside a parallel region, an evaluation stays on the caller's thread.
bool in_parallel();

void check_thread_count(const char* operation, const char* name, int count);

/// Whether this build can use more than one thread.
bool has_threads();

/// Calls `task(thread, index)` for each index below `count`. They run on the caller's Highway
/// target, in its floating-point mode. Once one throws no other starts, and the caller gets that.
void parallel_for(int threads, Index count, FunctionRef<void(std::size_t, Index)> task);

}  // namespace pleat::detail
