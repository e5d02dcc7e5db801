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
  std::uint8_t axis = 0;
  std::uint8_t tap_axis = 0;

  friend constexpr bool operator==(const Coordinate&, const Coordinate&) = default;
};

constexpr Coordinate along(std::size_t axis, Index origin = 0, Index step = 1) {
  return {.origin = origin, .step = step, .axis = static_cast<std::uint8_t>(axis)};
}

constexpr Coordinate fixed_at(Index index) { return {.origin = index}; }

/// Makes a result of rank `N` from a source of rank `M`.
template <std::size_t N, std::size_t M>
struct Move {
  Shape<N> sizes;
  std::array<Coordinate, M> source;
};

/// Gives the result the source's own axes, except that those from `gap` on are `shift` later.
template <std::size_t N, std::size_t M>
constexpr Move<N, M> keep_axes(const Shape<M>& sizes, std::size_t gap = M, std::size_t shift = 0) {
  Move<N, M> move{filled<N>(1), {}};
  for (std::size_t axis = 0; axis != M; ++axis) {
    const std::size_t place = axis < gap ? axis : axis + shift;
    move.source[axis] = along(place);
    move.sizes[place] = sizes[axis];
  }
  return move;
}

/// Gives the result the source's axes in order, less `dropped`, which read index 0.
template <std::size_t N, std::size_t M>
constexpr Move<N, M> drop_axes(const Shape<M>& sizes, AxisSet dropped) {
  Move<N, M> move{filled<N>(1), {}};
  for (std::size_t axis = 0, place = 0; axis != M; ++axis) {
    if (contains(dropped, axis)) continue;
    move.source[axis] = along(place);
    move.sizes[place++] = sizes[axis];
  }
  return move;
}

/// `inner` and then `outer` as one move. Neither may have tap steps.
template <std::size_t N, std::size_t M, std::size_t L>
constexpr Move<N, L> compose(const Move<N, M>& outer, const Move<M, L>& inner) {
  Move<N, L> move{outer.sizes, inner.source};
  if constexpr (M > 0) {
    for (Coordinate& coordinate : move.source) {
      const Coordinate& through = outer.source[coordinate.axis];
      coordinate =
          along(through.axis, wrapping_mul_add(coordinate.step, through.origin, coordinate.origin),
                wrapping_mul_add(coordinate.step, through.step, 0));
    }
  }
  return move;
}

/// Adds the strides of the moved memory to `result`, and returns the offset of its first element.
constexpr Index move_strides(std::span<const Coordinate> source, Extents strides,
                             std::span<Index> result) {
  Index offset = 0;
  for (std::size_t axis = 0; axis != source.size(); ++axis) {
    const Coordinate& c = source[axis];
    offset = wrapping_mul_add(c.origin, strides[axis], offset);
    if (c.step != 0) result[c.axis] = wrapping_mul_add(c.step, strides[axis], result[c.axis]);
    if (c.tap_step != 0) {
      result[c.tap_axis] = wrapping_mul_add(c.tap_step, strides[axis], result[c.tap_axis]);
    }
  }
  return offset;
}

}  // namespace pleat::detail
