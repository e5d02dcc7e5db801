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

/// Visits boxes that make up the rest of `whole`.
template <class Visit>
void for_each_around(const Region& inner, Region whole, const Visit& visit) {
  for (std::size_t axis = 0; axis != whole.rank; ++axis) {
    if (inner.origin[axis] != whole.origin[axis])
      visit(whole.with(axis, whole.origin[axis], inner.origin[axis]));
    if (inner.end(axis) != whole.end(axis))
      visit(whole.with(axis, inner.end(axis), whole.end(axis)));
    whole.set(axis, inner.origin[axis], inner.end(axis));
  }
}

}  // namespace pleat::detail
