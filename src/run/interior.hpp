#pragma once

// Most of a pad, a roll or a `cat` of memory can be read where it lies. Only its edges need a copy.
//
//   pad(x) under a 3 x 3 window  ->  one sweep over x itself, and four thin ones over buffers

#include "run/body.hpp"

namespace pleat::detail {

/// The part of `loops` that reads such inputs in place. It is all of `loops` if a cut would not
/// pay.
Region interior_of(const Worker& worker, const Body& body, const Region& loops,
                   const Placement& to);

}  // namespace pleat::detail
