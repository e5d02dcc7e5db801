#pragma once

#include <pleat/geometry/axes.hpp>

namespace pleat {
namespace detail {

/// Widens `sizes` to the broadcast of itself and `other`, whose rank is no higher.
template <std::size_t N, class Other>
constexpr bool broadcast_into(Shape<N>& sizes, const Other& other) {
  const std::size_t lead = N - other.size();
  for (std::size_t axis = 0; axis != other.size(); ++axis) {
    Index& extent = sizes[lead + axis];
    if (extent == 1) extent = other[axis];
    if (extent != other[axis] && other[axis] != 1) return false;
  }
  return true;
}

template <std::size_t... Ns>
inline constexpr std::size_t highest_rank = [] {
  std::size_t rank = 0;
  ((rank = Ns > rank ? Ns : rank), ...);
  return rank;
}();

template <std::size_t N>
constexpr Shape<N> broadcast_sizes(const char* operation, std::initializer_list<Extents> shapes) {
  Shape<N> sizes = filled<N>(1);
  std::size_t rank = 0;
  for (const Extents shape : shapes) {
    const Shape<N> before = sizes;
    if (!broadcast_into(sizes, shape)) {
      fail(operation, {"sizes ", Extents(before).last(rank), " and ", shape, " do not broadcast"});
    }
    rank = shape.size() > rank ? shape.size() : rank;
  }
  return sizes;
}

constexpr bool broadcasts_to(Extents sizes, Extents target) {
  const std::size_t lead = target.size() - sizes.size();
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    if (sizes[axis] != 1 && sizes[axis] != target[lead + axis]) return false;
  }
  return true;
}

/// `target` with each -1 replaced by the extent that it keeps.
template <std::size_t N, std::size_t M>
constexpr Shape<M> expanded_sizes(const Shape<N>& sizes, Shape<M> target) {
  static_assert(M >= N, "pleat: expand needs at least as many sizes as the expression has axes");
  if constexpr (M >= N) {
    const Shape<M> given = target;
    for (std::size_t axis = 0; axis != N; ++axis) {
      if (target[M - N + axis] == -1) target[M - N + axis] = sizes[axis];
    }
    check_sizes("expand", target);
    if (!broadcasts_to(sizes, target)) {
      fail("expand", {"cannot expand ", sizes, " to sizes ", given, ": only an extent of 1 grows"});
    }
  }
  return target;
}

}  // namespace detail

/// The shape to which `a` and `b` broadcast.
template <std::size_t N = 0, std::size_t M = 0>
constexpr Shape<detail::highest_rank<N, M>> infer_size(const Shape<N>& a, const Shape<M>& b) {
  detail::check_sizes("infer_size", a);
  detail::check_sizes("infer_size", b);
  return detail::broadcast_sizes<detail::highest_rank<N, M>>("infer_size", {a, b});
}

template <std::size_t N, std::size_t M>
constexpr auto infer_size(const detail::BracedList<N>& a, const detail::BracedList<M>& b) {
  return infer_size(detail::to_shape(a), detail::to_shape(b));
}

template <std::size_t N = 0, std::size_t M = 0>
constexpr bool are_expandable(const Shape<N>& a, const Shape<M>& b) {
  auto sizes = detail::filled<detail::highest_rank<N, M>>(1);
  return detail::broadcast_into(sizes, a) && detail::broadcast_into(sizes, b);
}

template <std::size_t N, std::size_t M>
constexpr bool are_expandable(const detail::BracedList<N>& a, const detail::BracedList<M>& b) {
  return are_expandable(detail::to_shape(a), detail::to_shape(b));
}

template <std::size_t N>
struct Geometry {
  Shape<N> sizes;
  Shape<N> strides;
};

/// The sizes and strides of `expand(target)`.
template <std::size_t N = 0, std::size_t M = 0>
constexpr Geometry<M> infer_expand_geometry(const Shape<N>& sizes, const Shape<N>& strides,
                                            const Shape<M>& target) {
  Geometry<M> result{detail::expanded_sizes(sizes, target), {}};
  if constexpr (N > 0 && M >= N) {
    for (std::size_t axis = M; axis-- != 0;) {
      if (axis + N >= M) {
        const std::size_t own = axis + N - M;
        if (sizes[own] == result.sizes[axis]) result.strides[axis] = strides[own];
      } else if (result.sizes[axis] == 1) {
        result.strides[axis] =
            detail::wrapping_mul_add(result.sizes[axis + 1], result.strides[axis + 1], 0);
      }
    }
  }
  return result;
}

template <std::size_t N = 0, std::size_t M>
constexpr Geometry<M> infer_expand_geometry(const Shape<N>& sizes, const Shape<N>& strides,
                                            const detail::BracedList<M>& target) {
  return infer_expand_geometry(sizes, strides, detail::to_shape(target));
}

template <std::size_t N, std::size_t M>
constexpr Geometry<M> infer_expand_geometry(const detail::BracedList<N>& sizes,
                                            const detail::BracedList<N>& strides,
                                            const detail::BracedList<M>& target) {
  return infer_expand_geometry(detail::to_shape(sizes), detail::to_shape(strides), target);
}

}  // namespace pleat
