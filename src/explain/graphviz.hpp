#pragma once

#include <string>

#include "run/schedule.hpp"

namespace pleat::detail {

/// The stages as a DOT graph. Those that are stored, and memory, are drawn as cylinders.
std::string graphviz_of(const Schedule& schedule);

}  // namespace pleat::detail
