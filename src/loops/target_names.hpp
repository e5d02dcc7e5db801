#pragma once

#include <pleat/kernel/abi.hpp>

namespace pleat::detail {

/// Highway's name for the target of a level.
const char* target_name(std::size_t level = current_level());

}  // namespace pleat::detail
