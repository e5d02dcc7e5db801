#pragma once

#include <pleat/ops/moves.hpp>

namespace pleat {
namespace detail {

template <std::size_t M>
Shape<M> inferred(const char* operation, Extents sizes, Shape<M> target) {
  infer_extent(operation, sizes, target);
  return target;
}

/// The sizes of a reshape whose result has the extents `Known`. If they and `e`'s are all known,
/// nothing is left to check.
template <auto Known, class E, class Sizes>
Shape<Known.size()> inferred_knowing(const char* operation, const E& e, const Sizes& sizes) {
  if constexpr (all_known(Known) && all_known(known_extents<E>)) {
    return Known;
  } else {
    return inferred(operation, e.sizes(), to_shape(sizes));
  }
}

template <std::size_t N, std::size_t M>
Shape<N + M - 1> unflattened(const Shape<N>& sizes, Index dim, const Shape<M>& parts) {
  static_assert(N >= 1 && M >= 1, "pleat: unflatten needs an axis, and at least one size");
  const std::size_t axis = wrap_axis("unflatten", dim, N);
  return spliced(sizes, static_cast<Index>(axis),
                 inferred("unflatten", Extents(sizes).subspan(axis, 1), parts));
}

}  // namespace detail

/// Always lazy. One size may be -1.
template <Expression E, std::size_t M = 0>
auto reshape(E&& e, const Shape<M>& sizes) {
  const Shape<M> target = detail::inferred("reshape", e.sizes(), sizes);
  return detail::push_reshape("reshape", detail::formula_of(e), target);
}

template <Expression E, std::size_t M>
auto reshape(E&& e, const detail::BracedList<M>& sizes) {
  return pleat::reshape(std::forward<E>(e), detail::to_shape(sizes));
}

template <Expression E, detail::IndexArgument... Is>
auto reshape(E&& e, const detail::IndexTuple<Is...>& sizes) {
  constexpr auto known = detail::reshaped_extents<detail::known_extents<E>, Is...>();
  return detail::push_known_reshape<known>("reshape", detail::formula_of(e),
                                           detail::inferred_knowing<known>("reshape", e, sizes));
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
    return detail::push_reshape("flatten", detail::formula_of(e), Shape<1>{1});
  } else {
    constexpr auto flattened = [=](detail::Extents sizes) {
      return detail::concat(detail::take<first>(sizes),
                            Shape<1>{detail::known_volume(sizes.subspan(first, last - first + 1))},
                            detail::take<rank - last - 1>(sizes, last + 1));
    };
    const auto target = flattened(e.sizes());
    return detail::push_known_reshape<flattened(detail::known_extents<E>)>(
        "flatten", detail::formula_of(e), target);
  }
}

/// The same memory with other sizes, where strides can express that.
template <Expression E, std::size_t M = 0>
auto view(E&& e, const Shape<M>& sizes) {
  static_assert(detail::InMemory<E> || detail::Traced<E>,
                "pleat: view needs a Tensor or a View; reshape takes any expression");
  if constexpr (detail::InMemory<E>) {
    detail::Strided<detail::ValueOf<E>, M> memory{
        e.data(), sizes, {}, detail::Access::leaf(e).owner};
    detail::infer_view(e.sizes(), e.strides(), memory.shape, memory.strides);
    return detail::view_like(e, std::move(memory));
  } else {
    return pleat::reshape(std::forward<E>(e), sizes);
  }
}

template <Expression E, std::size_t M>
auto view(E&& e, const detail::BracedList<M>& sizes) {
  return pleat::view(std::forward<E>(e), detail::to_shape(sizes));
}

template <Expression E, detail::IndexArgument... Is>
auto view(E&& e, const detail::IndexTuple<Is...>& sizes) {
  constexpr auto before = detail::known_layout<E>();
  constexpr auto after =
      detail::viewed_layout(before, detail::reshaped_extents<detail::known_extents<E>, Is...>());
  static_assert(
      after.has_strides || !before.has_strides || detail::known_volume(after.extents) <= 0,
      "pleat: no strides give this view of constant extents; use reshape");
  return detail::with_layout<after>(pleat::view(std::forward<E>(e), detail::to_shape(sizes)));
}

/// Splits one axis into several. One size may be -1.
template <Expression E, std::size_t M>
auto unflatten(E&& e, detail::AnyInteger dim, const Shape<M>& sizes) {
  const auto target = detail::unflattened(e.sizes(), dim, sizes);
  if constexpr (detail::InMemory<E>) {
    return pleat::view(std::forward<E>(e), target);
  } else {
    return detail::push_reshape("unflatten", detail::formula_of(e), target);
  }
}

template <Expression E, std::size_t M>
auto unflatten(E&& e, detail::AnyInteger dim, const detail::BracedList<M>& sizes) {
  return pleat::unflatten(std::forward<E>(e), dim, detail::to_shape(sizes));
}

template <Expression E, detail::IndexArgument Dim, detail::IndexArgument... Is>
auto unflatten(E&& e, Dim dim, const detail::IndexTuple<Is...>& sizes) {
  constexpr auto& before = detail::known_extents<E>;
  constexpr auto axis = detail::known_axis<Dim, detail::rank_of<E>>();
  constexpr auto parts = detail::known_reshape<sizeof...(Is)>(
      Index(detail::extent_along(before, axis)), {detail::known_value<Is>...});
  static_assert(parts.valid, "pleat: the constant sizes of unflatten do not make up the axis");
  constexpr auto after = detail::viewed_layout(detail::known_layout<E>(),
                                               detail::spliced(before, axis, parts.extents));
  if constexpr (detail::InMemory<E>) {
    return detail::with_layout<after>(pleat::unflatten(e, dim, detail::to_shape(sizes)));
  } else {
    return detail::push_known_reshape<after.extents>(
        "unflatten", detail::formula_of(e),
        detail::unflattened(e.sizes(), detail::AnyInteger(dim), detail::to_shape(sizes)));
  }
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
        e, detail::Strided<T, M>{e.data() + (reach.end == 0 ? 0 : offset.value), sizes, strides,
                                 detail::Access::leaf(e).owner});
  } else {
    return e;
  }
}

template <Expression E, std::size_t M>
auto as_strided(E&& e, const detail::BracedList<M>& sizes, const detail::Matching<M>& strides,
                detail::AnyInteger offset = 0) {
  return pleat::as_strided(std::forward<E>(e), detail::to_shape(sizes), strides, offset);
}

template <Expression E, detail::IndexArgument... Is>
auto as_strided(E&& e, const detail::IndexTuple<Is...>& sizes,
                const detail::Matching<sizeof...(Is)>& strides, detail::AnyInteger offset = 0) {
  return detail::with_layout<detail::KnownLayout<sizeof...(Is)>{detail::checked_sizes<Is...>()}>(
      pleat::as_strided(std::forward<E>(e), detail::to_shape(sizes), strides, offset));
}

}  // namespace pleat
