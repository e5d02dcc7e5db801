#pragma once

// Constants for the operations that reshape, join, pad, scan and generate.

#include <pleat/array/tensor.hpp>
#include <pleat/ops/generators.hpp>
#include <pleat/ops/join.hpp>
#include <pleat/ops/known_moves.hpp>
#include <pleat/ops/pad.hpp>
#include <pleat/ops/reductions.hpp>

namespace pleat {
namespace detail {

/// The axis that a constant `Dim` names. A bad one gives this message, and no axis.
template <class Dim, std::size_t Rank>
constexpr std::optional<std::size_t> known_axis() {
  constexpr Index dim = known_value<Dim>.value_or(0);
  constexpr bool valid = Rank == 0 || (dim >= -Index{Rank} && dim < Index{Rank});
  static_assert(valid, "pleat: the constant axis is out of range");
  if (!valid || Rank == 0 || !IndexConstant<Dim>) return {};
  return wrap_axis("", dim, Rank);
}

template <class E, class... Is>
constexpr Shape<sizeof...(Is)> reshaped_extents() {
  constexpr auto known =
      known_reshape<sizeof...(Is)>(known_volume(known_extents<E>), {known_value<Is>...});
  static_assert(known.valid,
                "pleat: the constant sizes do not hold the elements of the expression");
  return known.extents;
}

/// `extents` with `parts` in the place of one axis, if that is known.
template <std::size_t N, std::size_t M>
constexpr Shape<N + M - 1> spliced(const Shape<N>& extents, std::optional<std::size_t> axis,
                                   const Shape<M>& parts) {
  auto result = filled<N + M - 1>(dynamic);
  for (std::size_t a = 0; axis && a != result.size(); ++a)
    result[a] = a < *axis ? extents[a] : a < *axis + M ? parts[a - *axis] : extents[a + 1 - M];
  return result;
}

/// With no `axis`, the parts are stacked, and so must agree everywhere.
template <std::size_t N>
constexpr Derived<N> known_join(std::optional<std::size_t> axis,
                                std::initializer_list<Extents> parts) {
  Derived<N> result;
  if (axis) result.extents[*axis] = 0;
  for (const Extents part : parts) {
    for (std::size_t a = 0; a != N && part.size() == N; ++a) {
      Index& extent = result.extents[a];
      if (a == axis) {
        extent = extent == dynamic || part[a] == dynamic ? dynamic : extent + part[a];
      } else if (!may_be_equal(extent, part[a])) {
        return refused<N>;
      } else if (extent == dynamic) {
        extent = part[a];
      }
    }
  }
  return result;
}

}  // namespace detail

/// The same view or expression, whose type now knows these extents. They are checked here.
template <Index... Sizes, Expression E>
auto fixed(E&& e) {
  constexpr std::size_t rank = detail::rank_of<E>;
  constexpr Shape<rank> given = detail::exactly<rank>(Shape<sizeof...(Sizes)>{Sizes...});
  constexpr bool are_extents = ((Sizes >= dynamic) && ...);
  static_assert(are_extents, "pleat: each extent of fixed must be at least 0, or dynamic");
  constexpr auto both = detail::known_join<rank>({}, {given, detail::known_extents<E>});
  static_assert(both.valid,
                "pleat: the extents of fixed differ from the expression's constant ones");
  if (!detail::may_be_equal(e.sizes(), given))
    detail::fail("fixed", {"sizes ", e.sizes(), " are not ", given, ", where -1 is dynamic"});
  constexpr auto layout = [&] {
    if constexpr (!are_extents || detail::known_layout<E>().has_strides) {
      return detail::known_layout<E>();
    } else if constexpr (std::same_as<std::remove_cvref_t<E>, Tensor<detail::ValueOf<E>, rank>>) {
      return detail::row_major_layout(both.extents);
    } else {
      return detail::KnownLayout<rank>{both.extents};
    }
  }();
  return detail::with_layout<layout>(std::forward<E>(e));
}

template <Expression E, detail::IndexArgument... Is>
auto reshape(E&& e, const detail::IndexTuple<Is...>& sizes) {
  return detail::with_extents<detail::reshaped_extents<E, Is...>()>(
      pleat::reshape(std::forward<E>(e), detail::to_shape(sizes)));
}

template <Expression E, detail::IndexArgument... Is>
auto view(E&& e, const detail::IndexTuple<Is...>& sizes) {
  constexpr auto before = detail::known_layout<E>();
  constexpr auto after = detail::viewed_layout(before, detail::reshaped_extents<E, Is...>());
  static_assert(
      after.has_strides || !before.has_strides || detail::known_volume(after.extents) <= 0,
      "pleat: no strides give this view of constant extents; use reshape");
  return detail::with_layout<after>(pleat::view(std::forward<E>(e), detail::to_shape(sizes)));
}

template <Expression E, detail::IndexArgument Dim, detail::IndexArgument... Is>
auto unflatten(E&& e, Dim dim, const detail::IndexTuple<Is...>& sizes) {
  constexpr auto& before = detail::known_extents<E>;
  constexpr auto axis = detail::known_axis<Dim, detail::rank_of<E>>();
  constexpr auto parts = detail::known_reshape<sizeof...(Is)>(axis ? before[*axis] : dynamic,
                                                              {detail::known_value<Is>...});
  static_assert(parts.valid, "pleat: the constant sizes of unflatten do not make up the axis");
  constexpr auto after = detail::viewed_layout(detail::known_layout<E>(),
                                               detail::spliced(before, axis, parts.extents));
  return detail::with_layout<after>(
      pleat::unflatten(std::forward<E>(e), dim, detail::to_shape(sizes)));
}

template <Expression E, detail::IndexArgument... Is>
auto as_strided(E&& e, const detail::IndexTuple<Is...>& sizes,
                const detail::Matching<sizeof...(Is)>& strides, detail::AnyInteger offset = 0) {
  return detail::with_layout<detail::KnownLayout<sizeof...(Is)>{detail::checked_sizes<Is...>()}>(
      pleat::as_strided(std::forward<E>(e), detail::to_shape(sizes), strides, offset));
}

template <detail::IndexConstant Dim, Expression First, Expression... Rest>
auto cat(Dim dim, First&& first, Rest&&... rest) {
  constexpr auto axis = detail::known_axis<Dim, detail::rank_of<First>>();
  constexpr auto known = detail::known_join<detail::rank_of<First>>(
      axis, {detail::known_extents<First>, detail::known_extents<Rest>...});
  static_assert(known.valid || !axis,
                "pleat: the constant extents of the parts differ off the axis of cat");
  return detail::with_extents<known.extents>(detail::joined(
      "cat", detail::AnyInteger(dim), std::forward<First>(first), std::forward<Rest>(rest)...));
}

template <detail::IndexConstant Dim, Expression First, Expression... Rest>
auto stack(Dim dim, const First& first, const Rest&... rest) {
  return pleat::cat(dim, pleat::unsqueeze(first, dim), pleat::unsqueeze(rest, dim)...);
}

template <Expression E, detail::IndexConstant Dim, detail::IndexArgument Before,
          detail::IndexArgument After, detail::PadMode Mode = int>
auto pad(E&& e, Dim dim, Before before, After after, Mode mode = 0) {
  constexpr auto& extents = detail::known_extents<E>;
  constexpr auto axis = detail::known_axis<Dim, detail::rank_of<E>>();
  constexpr bool knows = axis && extents[*axis] != dynamic && detail::IndexConstant<Before> &&
                         detail::IndexConstant<After>;
  constexpr Index padded =
      knows ? extents[*axis] + *detail::known_value<Before> + *detail::known_value<After> : dynamic;
  static_assert(!knows || padded >= 0, "pleat: pad crops more than the axis holds");
  return detail::with_extents<detail::spliced(extents, axis,
                                              Shape<1>{padded < 0 ? dynamic : padded})>(
      pleat::pad(std::forward<E>(e), detail::AnyInteger(dim), detail::AnyInteger(before),
                 detail::AnyInteger(after), mode));
}

template <Expression E, detail::IndexArgument Shift, detail::IndexArgument Dim>
  requires detail::KnownCall<1, E, Dim>
auto roll(E&& e, Shift shift, Dim dim) {
  detail::known_axis<Dim, detail::rank_of<E>>();
  return detail::with_extents<detail::known_extents<E>>(
      pleat::roll(std::forward<E>(e), detail::AnyInteger(shift), detail::AnyInteger(dim)));
}

template <Expression E, detail::IndexConstant Dim>
auto cumsum(E&& e, Dim dim) {
  detail::known_axis<Dim, detail::rank_of<E>>();
  return pleat::cumsum(std::forward<E>(e), detail::AnyInteger(dim));
}

template <Element T, detail::IndexArgument... Is>
auto full(const detail::IndexTuple<Is...>& sizes, T value) {
  return detail::with_extents<detail::checked_sizes<Is...>()>(full(detail::to_shape(sizes), value));
}

template <Element T = float, detail::IndexArgument... Is>
auto zeros(const detail::IndexTuple<Is...>& sizes) {
  return full(sizes, T(0));
}

template <Element T = float, detail::IndexArgument... Is>
auto ones(const detail::IndexTuple<Is...>& sizes) {
  return full(sizes, T(1));
}

template <Element T = Index, detail::IndexConstant Count>
auto arange(Count count) {
  return detail::with_extents<detail::checked_sizes<Count>()>(arange<T>(detail::AnyInteger(count)));
}

}  // namespace pleat
