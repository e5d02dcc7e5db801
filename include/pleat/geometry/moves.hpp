#pragma once

// The shape rule of each move that selects elements. Ranks are checked by the callers.

#include <pleat/geometry/affine.hpp>
#include <pleat/geometry/broadcast.hpp>

namespace pleat::detail {

/// `target` must be a valid expansion of `sizes`.
template <std::size_t N, std::size_t M>
constexpr Move<N, M> broadcast_move(const Shape<M>& sizes, const Shape<N>& target) {
  Move<N, M> move{target, {}};
  for (std::size_t axis = 0; axis != M; ++axis) {
    if (sizes[axis] == target[N - M + axis]) move.source[axis] = along(N - M + axis);
  }
  return move;
}

/// `count` elements of one axis, from `origin` in steps of `step`.
template <std::size_t N>
constexpr Move<N, N> range_move(const Shape<N>& sizes, std::size_t axis, Index origin, Index count,
                                Index step = 1) {
  auto move = keep_axes<N>(sizes);
  move.sizes[axis] = count;
  move.source[axis] = along(axis, origin, step);
  return move;
}

/// The box of the given sizes that starts at `origin`.
template <std::size_t N>
constexpr Move<N, N> box_move(const Shape<N>& origin, const Shape<N>& sizes) {
  auto move = keep_axes<N>(sizes);
  for (std::size_t axis = 0; axis != N; ++axis) move.source[axis].origin = origin[axis];
  return move;
}

template <std::size_t N>
constexpr Move<N, N> narrow_move(const Shape<N>& sizes, Index dim, Index start, Index length) {
  const std::size_t axis = wrap_axis("narrow", dim, N);
  const Index extent = sizes[axis];
  require_at_least("narrow", "length", length, 0);
  const Index first = start < 0 ? start + extent : start;
  if (first < 0 || first > extent || length > extent - first) {
    fail("narrow", {"start ", start, " and length ", length, " leave dim ", axis, " of ", sizes});
  }
  return range_move(sizes, axis, first, length);
}

template <std::size_t N>
constexpr Move<N, N> slice_move(const Shape<N>& sizes, Index dim, Index start, Index stop,
                                Index step) {
  const std::size_t axis = wrap_axis("slice", dim, N);
  require_at_least("slice", "step", step, 1);
  const auto clamped = [extent = sizes[axis]](Index index) {
    if (index >= 0) return index < extent ? index : extent;
    return index + extent < 0 ? 0 : index + extent;
  };
  const Index span = clamped(stop) - clamped(start);
  return range_move(sizes, axis, clamped(start), span > 0 ? ceil_div(span, step) : 0, step);
}

template <std::size_t N>
constexpr Move<N - 1, N> select_move(const Shape<N>& sizes, Index dim, Index index) {
  const std::size_t axis = wrap_axis("select", dim, N);
  auto move = drop_axes<N - 1>(sizes, axis_bit(axis));
  move.source[axis] = fixed_at(wrap_index("select", index, sizes, axis));
  return move;
}

template <std::size_t N>
constexpr Move<N - 1, N> squeeze_move(const Shape<N>& sizes, Index dim) {
  const std::size_t axis = wrap_axis("squeeze", dim, N);
  if (sizes[axis] != 1) fail("squeeze", {"dim ", axis, " of ", sizes, " does not have extent 1"});
  return drop_axes<N - 1>(sizes, axis_bit(axis));
}

template <std::size_t N>
constexpr Move<N + 1, N> unsqueeze_move(const Shape<N>& sizes, Index dim) {
  return keep_axes<N + 1>(sizes, wrap_axis("unsqueeze", dim, N + 1), 1);
}

template <std::size_t N>
constexpr Move<N, N> permute_move(const Shape<N>& sizes, const Shape<N>& dims) {
  wrap_axes("permute", dims, N);
  Move<N, N> move{};
  for (std::size_t place = 0; place != N; ++place) {
    const std::size_t axis = wrap_axis("permute", dims[place], N);
    move.source[axis] = along(place);
    move.sizes[place] = sizes[axis];
  }
  return move;
}

template <std::size_t N>
constexpr Move<N, N> transpose_move(const Shape<N>& sizes, Index dim0, Index dim1) {
  const std::size_t a = wrap_axis("transpose", dim0, N);
  const std::size_t b = wrap_axis("transpose", dim1, N);
  auto move = keep_axes<N>(sizes);
  if constexpr (N > 0) {
    std::swap(move.sizes[a], move.sizes[b]);
    std::swap(move.source[a], move.source[b]);
  }
  return move;
}

template <std::size_t N>
constexpr Move<N, N> movedim_move(const Shape<N>& sizes, Index source, Index destination) {
  const std::size_t from = wrap_axis("movedim", source, N);
  const std::size_t to = wrap_axis("movedim", destination, N);
  Shape<N> dims{};
  for (std::size_t place = 0, next = 0; place != N; ++place) {
    if (place != to && next == from) ++next;
    dims[place] = static_cast<Index>(place == to ? from : next++);
  }
  return permute_move(sizes, dims);
}

template <std::size_t N>
constexpr Move<N, N> flip_move(const Shape<N>& sizes, Index dim) {
  const std::size_t axis = wrap_axis("flip", dim, N);
  if constexpr (N == 0) {
    return {};
  } else {
    return range_move(sizes, axis, sizes[axis] - 1, sizes[axis], -1);
  }
}

template <std::size_t N>
constexpr Move<N - 1, N> diagonal_move(const Shape<N>& sizes, Index offset, Index dim0,
                                       Index dim1) {
  const std::size_t a = wrap_axis("diagonal", dim0, N);
  const std::size_t b = wrap_axis("diagonal", dim1, N);
  if (a == b) fail("diagonal", {"dims ", dim0, " and ", dim1, " are the same axis"});
  auto move = drop_axes<N - 1>(sizes, axis_bit(a) | axis_bit(b));
  if (offset <= -sizes[a] || offset >= sizes[b]) {
    move.sizes[N - 2] = 0;
    return move;
  }
  move.source[a] = along(N - 2, offset < 0 ? -offset : 0);
  move.source[b] = along(N - 2, offset > 0 ? offset : 0);
  const Index rows = sizes[a] - move.source[a].origin;
  const Index columns = sizes[b] - move.source[b].origin;
  move.sizes[N - 2] = rows < columns ? rows : columns;
  return move;
}

/// `target` with its -1, if it has one, replaced so that it holds as many elements as `sizes`.
template <std::size_t M>
constexpr Shape<M> infer_extent(const char* operation, Extents sizes, const Shape<M>& target) {
  Shape<M> result = target;
  Index* unknown = nullptr;
  for (Index& extent : result) {
    if (extent != -1) continue;
    if (unknown != nullptr) fail(operation, {"sizes ", target, " have more than one -1"});
    unknown = &extent;
    extent = 1;
  }
  check_sizes(operation, result);
  const Index count = volume(sizes);
  const Index known = volume(result);
  if (unknown != nullptr) {
    if (known == 0) fail(operation, {"the -1 in sizes ", target, " could be any extent"});
    *unknown = count / known;
  }
  if (volume(result) != count) {
    fail(operation, {"sizes ", target, " do not hold the ", count, " elements of ", sizes});
  }
  return result;
}

}  // namespace pleat::detail
