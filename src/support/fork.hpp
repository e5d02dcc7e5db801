#pragma once

#include "support/function_ref.hpp"

namespace pleat::detail {

/// Calls `open_team`, which must not throw, on a thread that can open a parallel region, and waits.
///
/// That is this thread, unless it came through `fork`. GCC's OpenMP would then wait for ever for
/// the threads that it had in the parent, whoever made them. A new thread gets new ones.
void on_team_leader(FunctionRef<void()> open_team);

}  // namespace pleat::detail
