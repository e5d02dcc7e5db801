#pragma once

#include "loops/overlap.hpp"
#include "run/schedule.hpp"

namespace pleat::detail {

/// Makes it safe for the root to write `to` while it reads the same memory, by storing stages that
/// are smaller than the destination. Returns false if the whole result has to be stored instead.
bool avoid_hazards(Schedule& schedule, const Placement& to, std::pmr::memory_resource& arena);

/// The same for a root that writes several destinations, of which this is one. Each of its inputs
/// that reads it is held back or stored.
void avoid_joint_hazards(Schedule& schedule, const Layout& destination,
                         std::pmr::memory_resource& arena);

}  // namespace pleat::detail
