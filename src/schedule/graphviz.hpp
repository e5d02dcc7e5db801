#pragma once

#include "schedule/schedule.hpp"

namespace pleat::detail {

/// The stages as a DOT graph. Those that are stored, and memory, are drawn as cylinders.
std::string graphviz_of(Schedule& schedule);

}  // namespace pleat::detail
