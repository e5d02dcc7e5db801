#pragma once

// Every strided move is an affine map from the result's coordinates to the source's.

#include <pleat/geometry/axes.hpp>

namespace pleat::detail {

/// One source coordinate: `origin + step * i[axis] + tap_step * i[tap_axis]`. Only a window has a
/// tap step. A step of 0 means that the term is absent.
struct Coordinate {
  Index origin = 0;
  Index step = 0;
  Index tap_step = 0;
  std::uint32_t axis = 0;
  std::uint32_t tap_axis = 0;
};

using Coordinates = std::span<const Coordinate>;

constexpr Coordinate along(std::size_t axis, Index origin = 0, Index step = 1) {
  return {.origin = origin, .step = step, .axis = static_cast<std::uint32_t>(axis)};
}

constexpr Coordinate fixed_at(Index index) { return {.origin = index}; }

/// A move of any ranks, to be read.
struct MoveRef {
  Extents sizes;
  Coordinates source;
};

/// A move of any ranks, to be written by a rule. It starts as zeros.
struct MoveSlots {
  std::span<Index> sizes;
  std::span<Coordinate> source;
};

/// Makes a result of rank `N` from a source of rank `M`.
template <std::size_t N, std::size_t M>
struct Move {
  Shape<N> sizes{};
  std::array<Coordinate, M> source{};

  constexpr MoveRef ref() const { return {sizes, source}; }
  constexpr MoveSlots slots() { return {sizes, source}; }
};

/// Gives the result the source's own axes, except that those from `gap` on are one later.
constexpr void keep_axes(MoveSlots move, Extents sizes, std::size_t gap = max_rank) {
  for (Index& extent : move.sizes) extent = 1;
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    const std::size_t place = axis < gap ? axis : axis + 1;
    move.source[axis] = along(place);
    move.sizes[place] = sizes[axis];
  }
}

/// Gives the result the source's axes in order, less `dropped`, which read index 0.
constexpr void drop_axes(MoveSlots move, Extents sizes, AxisSet dropped) {
  for (std::size_t axis = 0, place = 0; axis != sizes.size(); ++axis) {
    if (contains(dropped, axis)) continue;
    move.source[axis] = along(place);
    move.sizes[place++] = sizes[axis];
  }
}

/// `count` elements of one axis, from `origin` in steps of `step`.
constexpr void take_range(MoveSlots move, Extents sizes, std::size_t axis, Index origin,
                          Index count, Index step = 1) {
  keep_axes(move, sizes);
  move.sizes[axis] = count;
  move.source[axis] = along(axis, origin, step);
}

/// The box of the given sizes that starts at `origin`.
constexpr void take_box(MoveSlots move, Extents origin, Extents sizes) {
  keep_axes(move, sizes);
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) move.source[axis].origin = origin[axis];
}

/// Repeats the source to the sizes that `move` already has.
constexpr void repeat_axes(MoveSlots move, Extents sizes) {
  const std::size_t lead = move.sizes.size() - sizes.size();
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    if (sizes[axis] == move.sizes[lead + axis]) move.source[axis] = along(lead + axis);
  }
}

/// Adds the strides of the moved memory to `result`, and returns the offset of its first element.
/// Memory with fewer strides than `source` has coordinates is broadcast.
constexpr Index move_strides(Coordinates source, Extents strides, std::span<Index> result) {
  Index offset = 0;
  for (std::size_t axis = 0; axis != strides.size(); ++axis) {
    const Coordinate& c = source[source.size() - strides.size() + axis];
    offset = wrapping_mul_add(c.origin, strides[axis], offset);
    if (c.step != 0) result[c.axis] = wrapping_mul_add(c.step, strides[axis], result[c.axis]);
    if (c.tap_step != 0) {
      result[c.tap_axis] = wrapping_mul_add(c.tap_step, strides[axis], result[c.tap_axis]);
    }
  }
  return offset;
}

}  // namespace pleat::detail
