#pragma once

// What is known of where an array's elements lie.

#include <pleat/constants/extents.hpp>
#include <pleat/geometry/strides.hpp>

namespace pleat::detail {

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

/// A move whose extents are all known has known steps too.
template <std::size_t N, std::size_t M, std::size_t L>
constexpr KnownLayout<N> moved_layout(const KnownLayout<L>& layout, const Move<N, M>& move) {
  KnownLayout<N> result{move.sizes, {}, layout.has_strides && all_known(move.sizes)};
  if (result.has_strides) move_strides(move.source, layout.strides, result.strides);
  return spelled_out(result);
}

template <std::size_t N, std::size_t M>
constexpr KnownLayout<N> viewed_layout(const KnownLayout<M>& layout, const Shape<N>& extents) {
  Shape<N> strides{};
  const bool has_strides = layout.has_strides && known_volume(extents) > 0 &&
                           view_strides(layout.extents, layout.strides, extents, strides);
  return {extents, has_strides ? spelled_out(strides) : Shape<N>{}, has_strides};
}

/// The same memory as an operand sees it, with stride 0 wherever it may be repeated.
template <std::size_t N, std::size_t M>
constexpr KnownLayout<N> broadcast_layout(const KnownLayout<M>& layout, const Shape<N>& extents) {
  KnownLayout<N> result{extents, {}, true};
  for (std::size_t axis = 0; axis != M; ++axis)
    result.strides[N - M + axis] = layout.extents[axis] == 1 ? 0 : layout.strides[axis];
  return spelled_out(result);
}

/// A sufficient test: each axis steps over all that the shorter steps reach.
template <std::size_t N>
constexpr bool is_free_of_overlap(const KnownLayout<N>& layout) {
  for (std::size_t axis = 0; axis != N; ++axis) {
    Index reach = 0;
    for (std::size_t other = 0; other != N; ++other) {
      if (other != axis && magnitude(layout.strides[other]) <= magnitude(layout.strides[axis]))
        reach += magnitude(layout.strides[other]) * (layout.extents[other] - 1);
    }
    if (layout.extents[axis] > 1 && magnitude(layout.strides[axis]) <= reach) return false;
  }
  return true;
}

}  // namespace pleat::detail
