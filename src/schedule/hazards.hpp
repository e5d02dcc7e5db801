#pragma once

#include "schedule/schedule.hpp"

namespace pleat::detail {

/// Makes it safe for the root to write `to` while it reads the same memory, by storing stages that
/// are smaller than the destination. Returns false if the whole result has to be stored instead.
bool avoid_hazards(Schedule& schedule, const Placement& to, std::pmr::memory_resource& arena);

}  // namespace pleat::detail
