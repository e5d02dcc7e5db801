#pragma once

// The user's order of loops and vector axis, for the nests that write the destination.

#include <algorithm>

#include "loops/nest.hpp"

namespace pleat::detail {

struct Steering {
  /// The destination's elements start from `lowest` to `highest`.
  Address lowest = 0;
  Address highest = 0;
  /// The magnitudes of its strides, with 0 for an axis of extent 1.
  Axes stride{};
  /// Each axis's place from the outermost loop; all 0 for no order.
  Axes place{};
  std::size_t vector_axis = 0;

  bool applies_to(const Nest& nest) const {
    return lowest <= nest.data[0] && nest.data[0] <= highest;
  }

  /// A loop may be a part of an axis, or step over some of its elements.
  std::size_t axis_of(const Loop& output) const {
    const auto fit = [&](Index step) { return step <= output.stride[0] ? step : 0; };
    return static_cast<std::size_t>(std::ranges::max_element(stride, {}, fit) - stride.begin());
  }

  /// Reorders the outputs of a nest that is ordered but not merged.
  void reorder(Nest& nest) const {
    for (std::size_t next = 1; next < nest.depth && !is_tap(nest.loops[next]); ++next) {
      for (std::size_t i = next;
           i != 0 && place[axis_of(nest.loops[i])] < place[axis_of(nest.loops[i - 1])]; --i) {
        std::swap(nest.loops[i], nest.loops[i - 1]);
      }
    }
  }

  /// The innermost loop of the vector axis, or `nest.depth` if the nest has none.
  std::size_t vector_loop(const Nest& nest) const {
    for (std::size_t i = nest.depth; i-- != 0;) {
      if (!is_tap(nest.loops[i]) && axis_of(nest.loops[i]) == vector_axis) return i;
    }
    return nest.depth;
  }
};

}  // namespace pleat::detail
