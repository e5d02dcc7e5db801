#pragma once

#include <pleat/ops/moves.hpp>

namespace pleat {

/// Always lazy. One size may be -1.
template <Expression E, std::size_t M = 0>
auto reshape(E&& e, const Shape<M>& sizes) {
  const Shape<M> target = detail::infer_extent("reshape", e.sizes(), sizes);
  return detail::reshaped("reshape", detail::tree_of(std::forward<E>(e)), target);
}

template <Expression E, std::size_t M>
auto reshape(E&& e, const detail::BracedList<M>& sizes) {
  return pleat::reshape(std::forward<E>(e), detail::to_shape(sizes));
}

/// Makes one axis of those from `First` to `Last`, both included.
template <Index First = 0, Index Last = -1, Expression E>
auto flatten(E&& e) {
  constexpr Index rank = detail::rank_of<E> == 0 ? 1 : detail::rank_of<E>;
  constexpr Index first = First < 0 ? First + rank : First;
  constexpr Index last = Last < 0 ? Last + rank : Last;
  constexpr bool valid = 0 <= first && first <= last && last < rank;
  static_assert(
      valid, "pleat: flatten needs two axes of the expression, the first no later than the last");
  if constexpr (!valid || detail::rank_of<E> == 0) {
    return detail::reshaped("flatten", detail::tree_of(std::forward<E>(e)), Shape<1>{1});
  } else {
    constexpr auto flattened = [=](detail::Extents sizes) {
      return detail::concat(detail::take<first>(sizes),
                            Shape<1>{detail::known_volume(sizes.subspan(first, last - first + 1))},
                            detail::take<rank - last - 1>(sizes, last + 1));
    };
    const auto target = flattened(e.sizes());
    return detail::with_extents<flattened(detail::known_extents<E>)>(
        detail::reshaped("flatten", detail::tree_of(std::forward<E>(e)), target));
  }
}

/// The same memory with other sizes, where strides can express that.
template <Expression E, std::size_t M = 0>
auto view(E&& e, const Shape<M>& sizes) {
  static_assert(detail::InMemory<E> || detail::Traced<E>,
                "pleat: view needs a Tensor or a View; reshape takes any expression");
  if constexpr (detail::InMemory<E>) {
    const Shape<M> target = detail::infer_extent("view", e.sizes(), sizes);
    Shape<M> strides = detail::row_major_strides(target);
    if (detail::volume(target) != 0 &&
        !detail::view_strides(e.sizes(), e.strides(), target, strides)) {
      detail::fail("view", {"sizes ", target, " cannot be a view of sizes ", e.sizes(),
                            " with strides ", e.strides(), "; use reshape"});
    }
    return detail::view_like(e, detail::Strided<detail::ValueOf<E>, M>(
                                    e.data(), target, strides, detail::Access::leaf(e).owner));
  } else {
    return pleat::reshape(std::forward<E>(e), sizes);
  }
}

template <Expression E, std::size_t M>
auto view(E&& e, const detail::BracedList<M>& sizes) {
  return pleat::view(std::forward<E>(e), detail::to_shape(sizes));
}

/// Splits one axis into several. One size may be -1.
template <Expression E, std::size_t M>
auto unflatten(E&& e, detail::AnyInteger dim, const Shape<M>& sizes) {
  constexpr std::size_t rank = detail::rank_of<E>;
  static_assert(rank >= 1 && M >= 1, "pleat: unflatten needs an axis, and at least one size");
  const std::size_t axis = detail::wrap_axis("unflatten", dim, rank);
  const Shape<M> parts =
      detail::infer_extent("unflatten", detail::Extents(e.sizes()).subspan(axis, 1), sizes);
  Shape<rank + M - 1> target{};
  for (std::size_t a = 0; a != target.size(); ++a) {
    target[a] = a < axis ? e.sizes()[a] : a < axis + M ? parts[a - axis] : e.sizes()[a + 1 - M];
  }
  if constexpr (detail::InMemory<E>) {
    return pleat::view(std::forward<E>(e), target);
  } else {
    return detail::reshaped("unflatten", detail::tree_of(std::forward<E>(e)), target);
  }
}

template <Expression E, std::size_t M>
auto unflatten(E&& e, detail::AnyInteger dim, const detail::BracedList<M>& sizes) {
  return pleat::unflatten(std::forward<E>(e), dim, detail::to_shape(sizes));
}

/// Any layout within the buffer that `e` owns or the span that it borrows. `offset` counts from
/// `data()`.
template <Expression E, std::size_t M = 0>
auto as_strided(E&& e, const Shape<M>& sizes, const detail::Matching<M>& steps,
                detail::AnyInteger offset = 0) {
  static_assert(detail::InMemory<E>, "pleat: as_strided needs a Tensor or a View");
  if constexpr (detail::InMemory<E>) {
    using T = detail::ValueOf<E>;
    const Shape<M>& strides = steps.values;
    const detail::Reach reach = detail::reach_of("as_strided", sizes, strides, detail::bytes_of<T>);
    const Index before = e.data() - detail::Access::bounds(e).first;
    const Index after = detail::Access::bounds(e).end - e.data();
    if (reach.end != 0 && (offset < -before - reach.first || offset > after - reach.end)) {
      detail::fail("as_strided",
                   {"sizes ", sizes, ", strides ", strides, " and offset ", offset.value,
                    " leave the memory, whose offsets are [", -before, ", ", after, ")"});
    }
    return detail::view_like(
        e, detail::Strided<T, M>(e.data() + (reach.end == 0 ? 0 : offset.value), sizes, strides,
                                 detail::Access::leaf(e).owner));
  } else {
    return e;
  }
}

template <Expression E, std::size_t M>
auto as_strided(E&& e, const detail::BracedList<M>& sizes, const detail::Matching<M>& strides,
                detail::AnyInteger offset = 0) {
  return pleat::as_strided(std::forward<E>(e), detail::to_shape(sizes), strides, offset);
}

}  // namespace pleat
