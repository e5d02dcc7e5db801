#pragma once

// Whether the buffers of a pass hold short last axes as planes.
//
//   points of (n, 3) that several stages take apart  ->  buffers of 3 planes, with vectors along n

#include "run/schedule.hpp"

namespace pleat::detail {

bool wants_planes(std::span<const Member> members);

}  // namespace pleat::detail
