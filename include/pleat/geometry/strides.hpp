#pragma once

// Layouts of memory. Strides here count elements.

#include <pleat/geometry/axes.hpp>

namespace pleat {
namespace detail {

constexpr void set_row_major(Extents sizes, std::span<Index> strides) {
  Index stride = 1;
  for (std::size_t axis = sizes.size(); axis-- != 0;) {
    strides[axis] = stride;
    if (sizes[axis] > 1) stride *= sizes[axis];
  }
}

template <std::size_t N>
constexpr Shape<N> row_major_strides(const Shape<N>& sizes) {
  Shape<N> strides{};
  set_row_major(sizes, strides);
  return strides;
}

/// The element count of row-major memory, and 0 for any other.
constexpr Index dense_count(Extents sizes, const Index* strides) {
  Index count = 1;
  for (std::size_t axis = sizes.size(); axis-- != 0; count *= sizes[axis]) {
    if (strides[axis] != count && sizes[axis] != 1) return 0;
  }
  return count;
}

constexpr bool is_row_major(Extents sizes, Extents strides) {
  return dense_count(sizes, strides.data()) == volume(sizes);
}

/// The offsets that a layout reaches lie in `[first, end)`.
struct Reach {
  Index first = 0;
  Index end = 0;
};

constexpr Reach reach_of(const char* operation, Extents sizes, Extents strides,
                         Index element_bytes) {
  check_sizes(operation, sizes, element_bytes);
  if (volume(sizes) == 0) return {};
  WideIndex first = 0;
  WideIndex end = 1;
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    (strides[axis] < 0 ? first : end) += WideIndex{sizes[axis] - 1} * strides[axis];
    if (end - first > max_index / element_bytes) {
      fail(operation, {"sizes ", sizes, " with strides ", strides, " overflow 64 bits"});
    }
  }
  return {static_cast<Index>(first), static_cast<Index>(end)};
}

/// Finds strides that show the same memory with sizes `target`, if there are any. Axes that are
/// dense among themselves form a run, and no axis of `target` may straddle two runs.
constexpr bool view_strides(Extents sizes, Extents strides, Extents target,
                            std::span<Index> result) {
  std::size_t axis = sizes.size();
  Index stride = sizes.empty() ? 1 : strides.back();
  Index left_in_run = 1;
  for (std::size_t out = target.size(); out-- != 0;) {
    if (left_in_run == 1 && target[out] != 1) {
      while (sizes[axis - 1] == 1) --axis;
      stride = strides[axis - 1];
      for (; axis != 0; left_in_run *= sizes[--axis]) {
        if (sizes[axis - 1] != 1 && strides[axis - 1] != WideIndex{stride} * left_in_run) break;
      }
    }
    if (left_in_run % target[out] != 0) return false;
    result[out] = stride;
    left_in_run /= target[out];
    stride = wrapping_mul_add(stride, target[out], 0);
  }
  return true;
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

}  // namespace detail

/// Strides without gaps or overlap that order the axes in memory as `strides` does.
template <std::size_t N = 0>
constexpr Shape<N> infer_dense_strides(const Shape<N>& sizes, const Shape<N>& strides) {
  detail::check_sizes("infer_dense_strides", sizes);
  std::array<std::size_t, N> inner_first{};
  for (std::size_t place = 0; place != N; ++place) inner_first[place] = N - 1 - place;

  // An insertion sort that steps over the pairs with no order, so stride-0 axes keep their place.
  for (std::size_t next = 0; next != N; ++next) {
    for (std::size_t place = next, rival = next; rival-- != 0;) {
      const std::size_t mine = inner_first[place];
      const std::size_t theirs = inner_first[rival];
      if (strides[mine] == 0 || strides[theirs] == 0) continue;
      if (strides[theirs] < strides[mine]) break;
      if (strides[theirs] > strides[mine] || sizes[theirs] > sizes[mine]) {
        std::swap(inner_first[place], inner_first[rival]);
        place = rival;
      }
    }
  }

  Shape<N> dense{};
  Index stride = 1;
  for (const std::size_t axis : inner_first) {
    dense[axis] = stride;
    if (sizes[axis] > 1) stride *= sizes[axis];
  }
  return dense;
}

template <std::size_t N>
constexpr Shape<N> infer_dense_strides(const detail::BracedList<N>& sizes,
                                       const detail::BracedList<N>& strides) {
  return infer_dense_strides(detail::to_shape(sizes), detail::to_shape(strides));
}

}  // namespace pleat
