#pragma once

#include "run/schedule.hpp"
#include "schedule/choices.hpp"

namespace pleat::detail {

/// Completes a schedule whose stages are listed: gives each its role, and each pass its grid and
/// its memory.
void plan_passes(Pipeline& pipeline, const Choices& choices, Schedule& schedule);

}  // namespace pleat::detail
