#pragma once

#include "run/schedule.hpp"
#include "run/tape.hpp"

namespace pleat::detail {

/// Takes all the memory that it needs before it writes anything. With a `tape`, it only records
/// what it would do.
void execute(Pipeline& pipeline, const Schedule& schedule, Tape* tape = nullptr);

}  // namespace pleat::detail
