#pragma once

#include "schedule/overlap.hpp"
#include "schedule/schedule.hpp"

namespace pleat::detail {

/// Makes it safe for the root to write `to` while it reads the same memory, by storing stages that
/// are smaller than the destination. Returns false if the whole result has to be stored instead.
bool avoid_hazards(Schedule& schedule, const Placement& to, std::pmr::memory_resource& arena);

/// For a root that writes several destinations: stores each of its inputs that reads any of them.
void store_readers_of(std::span<const Layout> destinations, Schedule& schedule,
                      std::pmr::memory_resource& arena);

}  // namespace pleat::detail
