#pragma once

#include <pleat/geometry/axes.hpp>

namespace pleat {
namespace detail {

/// Widens `sizes` to the broadcast of itself and `other`, whose rank is no higher.
constexpr bool broadcast_into(std::span<Index> sizes, Extents other) {
  const std::size_t lead = sizes.size() - other.size();
  for (std::size_t axis = 0; axis != other.size(); ++axis) {
    Index& extent = sizes[lead + axis];
    if (extent == 1) extent = other[axis];
    if (extent != other[axis] && other[axis] != 1) return false;
  }
  return true;
}

[[noreturn]] void refuse_broadcast(const char* operation, Extents a, Extents b);

/// Sets `sizes` to the broadcast of `shapes`, and checks that an array of them can exist.
void broadcast_sizes(const char* operation, std::span<Index> sizes, Index element_bytes,
                     std::initializer_list<Extents> shapes);

constexpr bool broadcasts_to(Extents sizes, Extents target) {
  const std::size_t lead = target.size() - sizes.size();
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    if (sizes[axis] != 1 && sizes[axis] != target[lead + axis]) return false;
  }
  return true;
}

/// The sizes of `expand(target)`, where -1 keeps an extent. `I` is as in `moves.hpp`.
template <class I>
constexpr void expand_sizes(Extents sizes, std::span<const I> target, std::span<Index> result) {
  const std::size_t lead = target.size() - sizes.size();
  for (std::size_t axis = 0; axis != target.size(); ++axis) result[axis] = Index(target[axis]);
  for (std::size_t axis = 0; axis != target.size(); ++axis) {
    const I own = extent_as<I>(axis < lead ? 1 : sizes[axis - lead]);
    const I wanted = axis >= lead && target[axis] == -1 ? own : target[axis];
    if (wanted < 0) fail("expand", {"sizes ", Extents(result), " have a negative extent"});
    if (own != 1 && own != wanted) {
      fail("expand",
           {"cannot expand ", sizes, " to sizes ", Extents(result), ": only an extent of 1 grows"});
    }
    result[axis] = Index(own != 1 ? own : wanted);
  }
}

template <std::size_t From, std::size_t To>
constexpr bool check_expansion_ranks() {
  static_assert(To >= From,
                "pleat: expand needs at least as many sizes as the expression has axes");
  return To >= From;
}

}  // namespace detail

/// The shape to which `a` and `b` broadcast.
template <std::size_t N = 0, std::size_t M = 0>
constexpr Shape<detail::highest<N, M>> infer_size(const Shape<N>& a, const Shape<M>& b) {
  detail::check_sizes("infer_size", a);
  detail::check_sizes("infer_size", b);
  auto sizes = detail::filled<detail::highest<N, M>>(1);
  if (!detail::broadcast_into(sizes, a) || !detail::broadcast_into(sizes, b))
    detail::refuse_broadcast("infer_size", a, b);
  return sizes;
}

template <std::size_t N, std::size_t M>
constexpr auto infer_size(const detail::BracedList<N>& a, const detail::BracedList<M>& b) {
  return infer_size(detail::to_shape(a), detail::to_shape(b));
}

template <std::size_t N = 0, std::size_t M = 0>
constexpr bool are_expandable(const Shape<N>& a, const Shape<M>& b) {
  auto sizes = detail::filled<detail::highest<N, M>>(1);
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
  Geometry<M> result{target, {}};
  if constexpr (detail::check_expansion_ranks<N, M>())
    detail::expand_sizes<Index>(sizes, target, result.sizes);
  detail::check_sizes("expand", result.sizes);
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
