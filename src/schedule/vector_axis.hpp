#pragma once

// Whether the buffers of a pass hold short last axes as planes.
//
//   points of (n, 3) that several stages take apart  ->  buffers of 3 planes, with vectors along n

#include "run/schedule.hpp"

namespace pleat::detail {

/// The longest last axis that buffers should hold as planes, or 0.
Index choose_planes(std::span<const Member> members);

}  // namespace pleat::detail
