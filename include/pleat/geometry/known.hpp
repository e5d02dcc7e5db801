#pragma once

// Shapes of which the compiler knows some extents. The others are `dynamic`.

#include <pleat/geometry/affine.hpp>
#include <pleat/geometry/strides.hpp>

namespace pleat::detail {

constexpr bool all_known(Extents extents) {
  for (const Index extent : extents) {
    if (extent == dynamic) return false;
  }
  return true;
}

constexpr Index known_volume(Extents extents) {
  return all_known(extents) ? volume(extents) : dynamic;
}

/// Whether an array of these known extents has a byte count that fits, whatever its elements.
constexpr bool is_modest(Extents extents) {
  Index bytes = 16;
  for (const Index extent : extents) {
    if (extent != 0 && __builtin_mul_overflow(bytes, extent, &bytes)) return false;
  }
  return true;
}

constexpr bool may_be_equal(Index a, Index b) { return a == b || a == dynamic || b == dynamic; }

constexpr bool may_be_equal(Extents a, Extents b) {
  for (std::size_t axis = 0; axis != a.size() && axis != b.size(); ++axis) {
    if (!may_be_equal(a[axis], b[axis])) return false;
  }
  return a.size() == b.size();
}

/// The extents that a list of arguments gives.
template <class... Is>
inline constexpr Shape<sizeof...(Is)> known_sizes{known_value<Is>.value_or(dynamic)...};

template <class... Is>
constexpr Shape<sizeof...(Is)> checked_sizes() {
  constexpr bool valid = ((known_value<Is>.value_or(0) >= 0) && ...);
  static_assert(valid, "pleat: a constant size is negative");
  return valid ? known_sizes<Is...> : filled<sizeof...(Is)>(dynamic);
}

/// Extents that a rule has derived, unless it found that no sizes could be right.
template <std::size_t N>
struct Derived {
  Shape<N> extents = filled<N>(dynamic);
  bool valid = true;
};

template <std::size_t N>
inline constexpr Derived<N> refused{.valid = false};

template <std::size_t N>
constexpr Derived<N> known_broadcast(std::initializer_list<Extents> shapes) {
  Shape<N> result = filled<N>(1);
  for (const Extents shape : shapes) {
    for (std::size_t axis = 0; axis != shape.size(); ++axis) {
      Index& extent = result[N - shape.size() + axis];
      if (shape[axis] == 1) continue;
      if (extent != 1 && !may_be_equal(extent, shape[axis])) return refused<N>;
      if (extent == 1 || extent == dynamic) extent = shape[axis];
    }
  }
  return {result};
}

constexpr bool may_broadcast_to(Extents extents, Extents target) {
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    const Index wanted = target[target.size() - extents.size() + axis];
    if (extents[axis] != 1 && !may_be_equal(extents[axis], wanted)) return false;
  }
  return true;
}

template <std::size_t N>
struct KnownLayout {
  Shape<N> extents = filled<N>(dynamic);
  Shape<N> strides{};
  /// Set only for memory whose extents are all known.
  bool has_strides = false;
};

template <std::size_t N>
constexpr KnownLayout<N> row_major_layout(const Shape<N>& extents) {
  if (!all_known(extents)) return {extents};
  return {extents, row_major_strides(extents), true};
}

/// A move to rank `N` from rank `M`.
template <std::size_t N, std::size_t M>
struct KnownMove {
  Shape<N> extents = filled<N>(dynamic);
  std::array<Coordinate, M> source{};
  /// Which parts of `source` are known.
  bool has_steps = false;
  bool has_origins = false;
  /// It only reorders whole axes.
  bool permutes = false;
  bool valid = true;
};

template <std::size_t N, std::size_t M>
constexpr KnownLayout<N> moved_layout(const KnownLayout<M>& layout, const KnownMove<N, M>& move) {
  KnownLayout<N> result{
      move.extents, {}, layout.has_strides && move.has_steps && all_known(move.extents)};
  if (result.has_strides) move_strides(move.source, layout.strides, result.strides);
  return result;
}

template <std::size_t N, std::size_t M>
constexpr KnownLayout<N> viewed_layout(const KnownLayout<M>& layout, const Shape<N>& extents) {
  Shape<N> strides{};
  const bool has_strides = layout.has_strides && known_volume(extents) > 0 &&
                           view_strides(layout.extents, layout.strides, extents, strides);
  return {extents, has_strides ? strides : Shape<N>{}, has_strides};
}

/// Row-major strides for the results of a reduction, with 0 on its axes.
template <std::size_t N>
constexpr Shape<N> folded_strides(const Shape<N>& extents, AxisSet axes) {
  Shape<N> strides{};
  Index stride = 1;
  for (std::size_t axis = N; axis-- != 0;) {
    if (!contains(axes, axis)) strides[axis] = std::exchange(stride, stride * extents[axis]);
  }
  return strides;
}

/// A reduction to rank `N`.
template <std::size_t N>
struct KnownFold {
  Shape<N> extents;
  AxisSet axes;
  /// The elements behind each result, or `dynamic`.
  Index taps;
};

}  // namespace pleat::detail
