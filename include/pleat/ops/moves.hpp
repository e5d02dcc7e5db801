#pragma once

// The strided moves. On a `Tensor` or `View` each gives a `View`; on any other expression it is
// lazy. Each integer may be a constant.

#include <pleat/array/view.hpp>
#include <pleat/constants/moves.hpp>

namespace pleat {
namespace detail {

template <Expression E, std::size_t N, std::size_t M>
auto moved(const char* operation, E&& e, const Move<N, M>& move) {
  if constexpr (InMemory<E>) {
    return detail::view_like(e, MoveOperand<N>{operation, e.sizes(), move.ref()}(Access::leaf(e)));
  } else {
    return detail::push_move(operation, detail::formula_of(std::forward<E>(e)), move);
  }
}

/// `move` is the move of which `Known` is known.
template <auto Known, class E, std::size_t N, std::size_t M>
auto moved_knowing(const char* operation, E&& e, const Move<N, M>& move) {
  using Extents = FactsOf<Known.move.sizes>;
  if constexpr (InMemory<E>) {
    constexpr auto layout = moved_layout(known_layout<E>(), Known.move);
    if constexpr (layout.has_strides && is_modest(layout.extents) && volume(layout.extents) != 0) {
      // Without a call, the view can vanish into an inlined assignment.
      Shape<N> strides{};
      const Index offset = move_strides(move.source, known_layout<E>().strides, strides);
      return View<std::remove_pointer_t<decltype(e.data())>, N, Facts<layout>>(
          {e.data() + offset, layout.extents, layout.strides, Access::leaf(e).owner},
          Access::bounds(e));
    } else {
      return detail::with_layout<layout>(detail::moved(operation, e, move));
    }
  } else if constexpr (Known.complete && PinnedFormula<FormulaOf<E>>) {
    constexpr MoveStep<N, M> step{known_extents<E>, Known.move};
    return detail::with_operands<Extents>(detail::formula_of(std::forward<E>(e)), Known.move.sizes,
                                          TakeStep<step>{});
  } else {
    return detail::push_move<Extents>(operation, detail::formula_of(std::forward<E>(e)), move);
  }
}

/// The move of `Rule` to rank `N`, where the expression or an argument tells the compiler of it.
template <class Rule, std::size_t N, class E, class... Arguments>
auto moved_by_known(E&& e, Arguments... arguments) {
  constexpr auto known = known_move<Rule, N, known_extents<E>, Arguments...>;
  auto move = known.complete ? known.move : decltype(known.move){};
  if constexpr (!known.complete)
    Rule::apply(move.slots(), e.sizes(), AnyInteger(arguments).value...);
  return detail::moved_knowing<known>(Rule::name, std::forward<E>(e), move);
}

template <class Rule, Expression E, class... Arguments>
auto moved_by(E&& e, Arguments... arguments) {
  constexpr std::size_t from = rank_of<E>;
  constexpr auto to = static_cast<std::size_t>(Index{from} + Rule::added_axes);
  static_assert(from >= Rule::least_rank, "pleat: the expression has too few axes for this move");
  if constexpr (from < Rule::least_rank) {
    return e;
  } else if constexpr (HasFacts<E> || (GivenConstant<Arguments> || ...)) {
    return detail::moved_by_known<Rule, to>(std::forward<E>(e), arguments...);
  } else {
    Move<to, from> move;
    rule::run<Rule>(move.slots(), e.sizes(), AnyInteger(arguments).value...);
    return detail::moved(Rule::name, std::forward<E>(e), move);
  }
}

/// For a rule that takes one integer for each axis of its result.
template <class Rule, Expression E, std::size_t N>
auto moved_by_list(E&& e, const Shape<N>& list) {
  Move<N, rank_of<E>> move;
  rule::run_list<Rule>(move.slots(), e.sizes(), list);
  return detail::moved(Rule::name, std::forward<E>(e), move);
}

template <class Rule, Expression E, class... Is>
auto moved_by_list(E&& e, const hana::tuple<Is...>& list) {
  return hana::unpack(list, [&](Is... each) {
    return detail::moved_by_known<Rule, sizeof...(Is)>(std::forward<E>(e), each...);
  });
}

}  // namespace detail

/// Repeats axes of extent 1 and adds leading ones. A size of -1 keeps the extent.
template <Expression E, std::size_t M = 0>
auto expand(E&& e, const Shape<M>& sizes) {
  if constexpr (detail::check_expansion_ranks<detail::rank_of<E>, M>()) {
    return detail::moved_by_list<detail::rule::Expand>(std::forward<E>(e), sizes);
  } else {
    return e;
  }
}

template <Expression E, std::size_t M>
auto expand(E&& e, const detail::BracedList<M>& sizes) {
  return pleat::expand(std::forward<E>(e), detail::to_shape(sizes));
}

template <Expression E, detail::IndexArgument... Is>
auto expand(E&& e, const detail::IndexTuple<Is...>& sizes) {
  if constexpr (detail::check_expansion_ranks<detail::rank_of<E>, sizeof...(Is)>()) {
    return detail::moved_by_list<detail::rule::Expand>(std::forward<E>(e), sizes);
  } else {
    return e;
  }
}

template <Expression E, std::size_t M = 0>
auto permute(E&& e, const Shape<M>& dims) {
  return detail::moved_by_list<detail::rule::Permute>(std::forward<E>(e),
                                                      detail::exactly<detail::rank_of<E>>(dims));
}

template <Expression E, std::size_t M>
auto permute(E&& e, const detail::BracedList<M>& dims) {
  return pleat::permute(std::forward<E>(e), detail::to_shape(dims));
}

template <Expression E, detail::IndexArgument... Dims>
auto permute(E&& e, const detail::IndexTuple<Dims...>& dims) {
  if constexpr (sizeof...(Dims) == detail::rank_of<E>) {
    return detail::moved_by_list<detail::rule::Permute>(std::forward<E>(e), dims);
  } else {
    return pleat::permute(std::forward<E>(e), detail::to_shape(dims));
  }
}

template <Expression E, detail::IndexLike Dim, detail::IndexLike Start, detail::IndexLike Length>
auto narrow(E&& e, Dim dim, Start start, Length length) {
  return detail::moved_by<detail::rule::Narrow>(std::forward<E>(e), dim, start, length);
}

template <Expression E, detail::IndexLike Dim, detail::IndexLike Position>
auto select(E&& e, Dim dim, Position index) {
  return detail::moved_by<detail::rule::Select>(std::forward<E>(e), dim, index);
}

/// Python's `start:stop:step`; the bounds are clamped.
template <Expression E, detail::IndexLike Dim, detail::IndexLike Start, detail::IndexLike Stop,
          detail::IndexLike Step = detail::Default<1>>
auto slice(E&& e, Dim dim, Start start, Stop stop, Step step = {}) {
  return detail::moved_by<detail::rule::Slice>(std::forward<E>(e), dim, start, stop, step);
}

template <Expression E, detail::IndexLike First, detail::IndexLike Second>
auto transpose(E&& e, First dim0, Second dim1) {
  return detail::moved_by<detail::rule::Transpose>(std::forward<E>(e), dim0, dim1);
}

template <Expression E, detail::IndexLike From, detail::IndexLike To>
auto movedim(E&& e, From from, To to) {
  return detail::moved_by<detail::rule::Movedim>(std::forward<E>(e), from, to);
}

template <Expression E, detail::IndexLike Dim>
auto flip(E&& e, Dim dim) {
  return detail::moved_by<detail::rule::Flip>(std::forward<E>(e), dim);
}

template <Expression E, detail::IndexLike Dim>
auto unsqueeze(E&& e, Dim dim) {
  return detail::moved_by<detail::rule::Unsqueeze>(std::forward<E>(e), dim);
}

/// Refuses an extent other than 1, since the rank cannot depend on it.
template <Expression E, detail::IndexLike Dim>
auto squeeze(E&& e, Dim dim) {
  return detail::moved_by<detail::rule::Squeeze>(std::forward<E>(e), dim);
}

template <Expression E, detail::IndexLike Offset = detail::Default<0>,
          detail::IndexLike First = detail::Default<0>,
          detail::IndexLike Second = detail::Default<1>>
auto diagonal(E&& e, Offset offset = {}, First dim0 = {}, Second dim1 = {}) {
  return detail::moved_by<detail::rule::Diagonal>(std::forward<E>(e), dim0, dim1, offset);
}

/// Windows of `size` along `dim`, as a new last axis.
template <Expression E, detail::IndexLike Dim, detail::IndexLike Size, detail::IndexLike Step>
auto unfold(E&& e, Dim dim, Size size, Step step) {
  return detail::moved_by<detail::rule::Unfold>(std::forward<E>(e), dim, size, step);
}

/// The same values, as a lazy expression that cannot be written.
template <Expression E>
auto identity(E&& e) {
  return detail::FormulaOf<E>(detail::formula_of(std::forward<E>(e)));
}

}  // namespace pleat
