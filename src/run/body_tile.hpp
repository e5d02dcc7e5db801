#pragma once

#include "run/body.hpp"

namespace pleat::detail {

/// The extents of the tiles that a box of the loops is cut into, so that feeds and partial results
/// fit their buffers.
[[gnu::noinline]] Axes choose_body_tile(const Worker& worker, const Body& body, const Region& loops,
                                        const Placement& to);

}  // namespace pleat::detail
