#pragma once

// The shape rule of a reduction. It only copies extents, so `dynamic` passes through it.

#include <pleat/geometry/axes.hpp>

namespace pleat::detail {

struct ReducedAxes {
  AxisSet axes;
  /// The number of elements behind each result, or `dynamic`.
  Index count;
};

/// With no `dims`, all axes are reduced. They stay, with extent 1, if `result` has room for them.
constexpr ReducedAxes reduce_sizes(const char* operation, Extents sizes, Extents dims,
                                   std::span<Index> result) {
  ReducedAxes reduced{first_axes(sizes.size()), 1};
  if (!dims.empty()) reduced.axes &= wrap_axes(operation, dims, sizes.size());
  for (std::size_t axis = 0, place = 0; axis != sizes.size(); ++axis) {
    if (!contains(reduced.axes, axis)) {
      result[place++] = sizes[axis];
      continue;
    }
    const bool is_known = reduced.count != dynamic && sizes[axis] != dynamic;
    reduced.count = is_known ? reduced.count * sizes[axis] : dynamic;
    if (result.size() == sizes.size()) result[place++] = 1;
  }
  return reduced;
}

/// The same, compiled once.
ReducedAxes run_reduce_sizes(const char* operation, Extents sizes, Extents dims,
                             std::span<Index> result);

/// The leading axes of a factor of `matmul`.
constexpr std::size_t batch_rank(std::size_t rank) { return rank < 2 ? 0 : rank - 2; }

void check_matmul(Extents a, Extents b);

/// `sizes` with extent 1 on `axes`.
template <class Sizes>
constexpr Sizes collapse(Sizes sizes, AxisSet axes) {
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    if (contains(axes, axis)) sizes[axis] = 1;
  }
  return sizes;
}

}  // namespace pleat::detail
