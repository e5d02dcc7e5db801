#pragma once

#include <pleat/run/assign.hpp>

#include "run/schedule.hpp"

namespace pleat::detail {

Explanation explanation_of(const Schedule& schedule);
Explanation explain_nothing();

}  // namespace pleat::detail
