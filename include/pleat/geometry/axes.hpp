#pragma once

// Axis numbers, indices and element counts, with their checks.

#include <pleat/core/index_list.hpp>

namespace pleat {
namespace detail {

/// Bit `a` stands for axis `a`.
using AxisSet = std::uint32_t;

constexpr AxisSet axis_bit(std::size_t axis) { return AxisSet{1} << axis; }
constexpr AxisSet first_axes(std::size_t count) { return axis_bit(count) - 1; }
constexpr bool contains(AxisSet set, std::size_t axis) { return (set & axis_bit(axis)) != 0; }

/// Counts a negative axis from the end. Rank 0 takes 0 and -1.
constexpr std::size_t wrap_axis(const char* operation, Index dim, std::size_t rank) {
  const Index count = rank == 0 ? 1 : static_cast<Index>(rank);
  if (dim < -count || dim >= count) {
    fail(operation, {"dim ", dim, " is out of range [", -count, ", ", count - 1, "]"});
  }
  return static_cast<std::size_t>(dim < 0 ? dim + count : dim);
}

constexpr AxisSet wrap_axes(const char* operation, Extents dims, std::size_t rank) {
  AxisSet set = 0;
  for (const Index dim : dims) {
    const std::size_t axis = wrap_axis(operation, dim, rank);
    if (contains(set, axis)) fail(operation, {"dims ", dims, " name dim ", axis, " twice"});
    set |= axis_bit(axis);
  }
  return set;
}

/// An extent as the integer of a rule: an `Index`, or a `Maybe`, which knows nothing of `dynamic`.
template <class I>
constexpr I extent_as(Index extent) {
  if constexpr (std::same_as<I, Index>) {
    return extent;
  } else {
    return extent == dynamic ? I() : I(extent);
  }
}

template <class I = Index>
constexpr I wrap_index(const char* operation, std::type_identity_t<I> index, Extents sizes,
                       std::size_t axis) {
  const I extent = extent_as<I>(sizes[axis]);
  if (index < I(0) - extent || index >= extent) {
    fail(operation, {"index ", index, " is out of range for dim ", axis, " of ", sizes});
  }
  return index < 0 ? index + extent : index;
}

[[noreturn]] void refuse_index(Index index, Extents sizes, std::size_t axis);

/// The element count of a shape that `check_sizes` has passed.
constexpr Index volume(Extents sizes) {
  Index count = 1;
  for (const Index extent : sizes) count *= extent;
  return count;
}

/// The product of the nonzero extents must fit too, so that no stride of an empty array overflows.
constexpr void check_sizes(const char* operation, Extents sizes, Index element_bytes = 1) {
  Index bytes = element_bytes;
  for (const Index extent : sizes) {
    if (extent < 0) fail(operation, {"sizes ", sizes, " have a negative extent"});
    if (extent != 0 && __builtin_mul_overflow(bytes, extent, &bytes)) {
      fail(operation, {"sizes ", sizes, " are too large: their byte count overflows 64 bits"});
    }
  }
}

/// `check_sizes`, compiled once.
void check_array(const char* operation, Extents sizes, Index element_bytes);

}  // namespace detail

/// The coordinates of element number `index` in row-major order.
template <std::size_t N = 0>
constexpr Shape<N> unravel_index(Index index, const Shape<N>& sizes) {
  detail::check_sizes("unravel_index", sizes);
  const Index count = detail::volume(sizes);
  if (index < -count || index >= count) {
    detail::fail("unravel_index", {"index ", index, " is out of range for sizes ", sizes});
  }
  if (index < 0) index += count;
  Shape<N> coordinates{};
  for (std::size_t axis = N; axis-- != 0; index /= sizes[axis]) {
    coordinates[axis] = index % sizes[axis];
  }
  return coordinates;
}

template <std::size_t N>
constexpr Shape<N> unravel_index(Index index, const detail::BracedList<N>& sizes) {
  return unravel_index(index, detail::to_shape(sizes));
}

}  // namespace pleat
