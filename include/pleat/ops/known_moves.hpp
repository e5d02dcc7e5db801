#pragma once

// The strided moves again, for a call with a constant argument or on constant extents.

#include <pleat/geometry/known_moves.hpp>
#include <pleat/ops/moves.hpp>

namespace pleat {
namespace detail {

/// The plain overload reports an expression with fewer than `Least` axes.
template <std::size_t Least, class E, class... Arguments>
concept KnownCall = rank_of<E> >= Least && (HasFacts<E> || (GivenConstant<Arguments> || ...));

/// `move` is the move that `Known` describes.
template <auto Known, class E, std::size_t N, std::size_t M>
auto moved_knowing(const char* operation, E&& e, const Move<N, M>& move) {
  using Op = op::Known<op::Select<M>, Known>;
  if constexpr (InMemory<E>) {
    return with_layout<moved_layout(known_layout<E>(), Known)>(moved(operation, e, move));
  } else if constexpr (all_known(Known.extents) && is_modest(Known.extents)) {
    return checked_node<ValueOf<E>>(Op{{move.source}, {}}, move.sizes, tree_of(std::forward<E>(e)));
  } else {
    return make_node<ValueOf<E>>(operation, Op{{move.source}, {}}, move.sizes,
                                 tree_of(std::forward<E>(e)));
  }
}

template <class Rule, auto Known, class E, class... Arguments>
auto moved_by_rule(const char* operation, E&& e, Arguments... arguments) {
  if constexpr (all_known(known_extents<E>) && (IndexConstant<Arguments> && ...) && Known.valid) {
    constexpr auto move = Rule::of(known_extents<E>, *known_value<Arguments>...);
    return moved_knowing<Known>(operation, std::forward<E>(e), move);
  } else {
    const auto move = Rule::of(e.sizes(), AnyInteger(arguments).value...);
    return moved_knowing<Known>(operation, std::forward<E>(e), move);
  }
}

}  // namespace detail

template <Expression E, detail::IndexArgument Dim, detail::IndexArgument Start,
          detail::IndexArgument Length>
  requires detail::KnownCall<1, E, Dim, Start, Length>
auto narrow(E&& e, Dim dim, Start start, Length length) {
  constexpr auto known =
      detail::known_move<detail::rule::Narrow, detail::known_extents<E>, Dim, Start, Length>;
  static_assert(
      known.valid,
      "pleat: narrow needs an axis of the expression, and a start and a length within it");
  return detail::moved_by_rule<detail::rule::Narrow, known>("narrow", std::forward<E>(e), dim,
                                                            start, length);
}

template <Expression E, detail::IndexArgument Dim, detail::IndexArgument Position>
  requires detail::KnownCall<1, E, Dim, Position>
auto select(E&& e, Dim dim, Position position) {
  constexpr auto known =
      detail::known_move<detail::rule::Select, detail::known_extents<E>, Dim, Position>;
  static_assert(known.valid,
                "pleat: select needs an axis of the expression, and an index within it");
  return detail::moved_by_rule<detail::rule::Select, known>("select", std::forward<E>(e), dim,
                                                            position);
}

template <Expression E, detail::IndexArgument Dim, detail::IndexArgument Start,
          detail::IndexArgument Stop, detail::IndexArgument Step = detail::Default<1>>
  requires detail::KnownCall<1, E, Dim, Start, Stop, Step>
auto slice(E&& e, Dim dim, Start start, Stop stop, Step step = {}) {
  constexpr auto known =
      detail::known_move<detail::rule::Slice, detail::known_extents<E>, Dim, Start, Stop, Step>;
  static_assert(known.valid, "pleat: slice needs an axis of the expression, and a positive step");
  return detail::moved_by_rule<detail::rule::Slice, known>("slice", std::forward<E>(e), dim, start,
                                                           stop, step);
}

template <Expression E, detail::IndexArgument First, detail::IndexArgument Second>
  requires detail::KnownCall<0, E, First, Second>
auto transpose(E&& e, First first, Second second) {
  constexpr auto known =
      detail::known_move<detail::rule::Transpose, detail::known_extents<E>, First, Second>;
  static_assert(known.valid, "pleat: transpose needs two axes of the expression");
  return detail::moved_by_rule<detail::rule::Transpose, known>("transpose", std::forward<E>(e),
                                                               first, second);
}

template <Expression E, detail::IndexArgument From, detail::IndexArgument To>
  requires detail::KnownCall<0, E, From, To>
auto movedim(E&& e, From from, To to) {
  constexpr auto known =
      detail::known_move<detail::rule::Movedim, detail::known_extents<E>, From, To>;
  static_assert(known.valid, "pleat: movedim needs two axes of the expression");
  return detail::moved_by_rule<detail::rule::Movedim, known>("movedim", std::forward<E>(e), from,
                                                             to);
}

template <Expression E, detail::IndexArgument Dim>
  requires detail::KnownCall<0, E, Dim>
auto flip(E&& e, Dim dim) {
  constexpr auto known = detail::known_move<detail::rule::Flip, detail::known_extents<E>, Dim>;
  static_assert(known.valid, "pleat: flip needs an axis of the expression");
  return detail::moved_by_rule<detail::rule::Flip, known>("flip", std::forward<E>(e), dim);
}

template <Expression E, detail::IndexArgument Dim>
  requires detail::KnownCall<0, E, Dim>
auto unsqueeze(E&& e, Dim dim) {
  constexpr auto known = detail::known_move<detail::rule::Unsqueeze, detail::known_extents<E>, Dim>;
  static_assert(known.valid, "pleat: the axis of unsqueeze is out of range");
  return detail::moved_by_rule<detail::rule::Unsqueeze, known>("unsqueeze", std::forward<E>(e),
                                                               dim);
}

template <Expression E, detail::IndexArgument Dim>
  requires detail::KnownCall<1, E, Dim>
auto squeeze(E&& e, Dim dim) {
  constexpr auto known = detail::known_move<detail::rule::Squeeze, detail::known_extents<E>, Dim>;
  static_assert(known.valid, "pleat: squeeze needs an axis of extent 1");
  return detail::moved_by_rule<detail::rule::Squeeze, known>("squeeze", std::forward<E>(e), dim);
}

template <Expression E, detail::IndexArgument Offset,
          detail::IndexArgument First = detail::Default<0>,
          detail::IndexArgument Second = detail::Default<1>>
  requires detail::KnownCall<2, E, Offset, First, Second>
auto diagonal(E&& e, Offset offset, First first = {}, Second second = {}) {
  constexpr auto known =
      detail::known_move<detail::rule::Diagonal, detail::known_extents<E>, First, Second, Offset>;
  static_assert(known.valid, "pleat: diagonal needs two different axes of the expression");
  return detail::moved_by_rule<detail::rule::Diagonal, known>("diagonal", std::forward<E>(e), first,
                                                              second, offset);
}

template <Expression E, detail::IndexArgument... Dims>
auto permute(E&& e, const detail::IndexTuple<Dims...>& dims) {
  constexpr auto known =
      detail::known_move<detail::rule::Permute, detail::known_extents<E>, Dims...>;
  static_assert(known.valid || sizeof...(Dims) != detail::rank_of<E>,
                "pleat: permute needs each axis of the expression once");
  return boost::hana::unpack(dims, [&](Dims... each) {
    return detail::moved_by_rule<detail::rule::Permute, known>("permute", std::forward<E>(e),
                                                               each...);
  });
}

template <Expression E, detail::IndexArgument... Is>
auto expand(E&& e, const detail::IndexTuple<Is...>& sizes) {
  const auto target = detail::expanded_sizes(e.sizes(), detail::to_shape(sizes));
  if constexpr (sizeof...(Is) >= detail::rank_of<E>) {
    constexpr auto known = detail::known_expansion<sizeof...(Is)>(detail::known_extents<E>,
                                                                  {detail::known_value<Is>...});
    static_assert(known.valid, "pleat: expand can only grow an extent of 1");
    return detail::moved_knowing<known>("expand", std::forward<E>(e),
                                        detail::broadcast_move(e.sizes(), target));
  } else {
    return e;
  }
}

template <Expression E, detail::IndexArgument Dim, detail::IndexArgument Size,
          detail::IndexArgument Step>
  requires detail::KnownCall<1, E, Dim, Size, Step>
auto unfold(E&& e, Dim dim, Size size, Step step) {
  constexpr auto known =
      detail::known_move<detail::rule::Unfold, detail::known_extents<E>, Dim, Size, Step>;
  static_assert(
      known.valid,
      "pleat: unfold needs an axis of the expression, a size that fits it, and a positive step");
  if constexpr (detail::InMemory<E>) {
    return detail::moved_by_rule<detail::rule::Unfold, known>("unfold", e, dim, size, step);
  } else {
    using Slide = detail::op::Slide<detail::rank_of<E>, 1>;
    const detail::WindowAxes<1> axes{
        detail::unfold_axis("unfold", e.sizes(), detail::AnyInteger(dim), detail::AnyInteger(size),
                            detail::AnyInteger(step))};
    const auto move = detail::slide_move(e.sizes(), axes);
    return detail::make_node<detail::ValueOf<E>>(
        "unfold", detail::op::Known<Slide, known>{{move.source, axes}, {}}, move.sizes,
        detail::tree_of(std::forward<E>(e)));
  }
}

}  // namespace pleat
