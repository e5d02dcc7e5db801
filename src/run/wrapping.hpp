#pragma once

// Boxes that run off the end of a footprint and go on at its start, as a periodic border needs.
//
//   rows 0 to 8 and row 99, of 100  ->  rows 99 to 108

#include "run/region.hpp"
#include "support/function_ref.hpp"

namespace pleat::detail {

/// Grows `box` to hold `other`, which lies in `whole`. Less to hold never gives a larger box, so a
/// buffer that fits a step with nothing kept fits it always.
void include_wrapping(Region& box, const Region& other, const Region& whole);

/// Visits the parts of `box` as they lie in `whole`.
void for_each_unwrapped(const Region& box, const Region& whole,
                        FunctionRef<void(const Region&)> visit);

/// Where `part`, which lies in `whole`, lies in `box`.
inline Region wrapped_into(const Region& box, Region part, const Region& whole) {
  for (std::size_t axis = 0; axis != part.rank; ++axis) {
    if (part.origin[axis] < box.origin[axis]) part.origin[axis] += whole.extent[axis];
  }
  return part;
}

}  // namespace pleat::detail
