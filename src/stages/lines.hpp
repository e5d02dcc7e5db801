#pragma once

// For the stages that walk along one axis in an order of their own.

#include "loops/copy.hpp"
#include "loops/elements.hpp"
#include "run/region.hpp"

namespace pleat::detail {

/// A few neighbouring lines along the axis.
struct Lines {
  static constexpr Index most = 256;

  Address to;
  Address from;
  Index count;
  Index to_stride;
  Index from_stride;
};

/// Visits every line of `region` along `axis`. Lines come together where they share cache lines.
template <class Visit>
void for_each_lines(const Region& region, std::size_t axis, const Placement& to,
                    const Placement& from, const Visit& visit) {
  CopyNest nest = copy_nest(to.data, from.data, 0);
  for (std::size_t a = 0; a != region.rank; ++a) {
    if (a != axis) nest.add({region.extent[a], {to.stride[a], from.stride[a]}});
  }
  nest.simplify();
  CopyNest::Loop across{1, {0, 0}};
  if (nest.depth != 0 && (region.extent[axis] == 1 ||
                          nest.loops[nest.depth - 1].stride[0] < magnitude(to.stride[axis]))) {
    across = nest.loops[--nest.depth];
  }
  for_each_point(nest.active(), 2, nest.data, [&](const CopyNest::Addresses& at) {
    for (Index first = 0; first < across.extent; first += Lines::most) {
      visit(Lines{advance(at[0], first, across.stride[0]), advance(at[1], first, across.stride[1]),
                  std::min(Lines::most, across.extent - first), across.stride[0],
                  across.stride[1]});
    }
  });
}

}  // namespace pleat::detail
