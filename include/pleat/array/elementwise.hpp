#pragma once

// Broadcasting, promotion and casts: what comes before the planner fuses an elementwise function.

#include <pleat/array/access.hpp>
#include <pleat/constants/shapes.hpp>
#include <pleat/core/fitting.hpp>
#include <pleat/geometry/broadcast.hpp>
#include <pleat/plan/fuse.hpp>

namespace pleat::detail {

template <std::size_t N, std::size_t M>
constexpr bool leaves_alone(const Shape<N>& sizes, const Shape<M>& other) {
  if constexpr (M == N) {
    for (std::size_t axis = 0; axis != N; ++axis) {
      if (sizes[axis] != other[axis]) return false;
    }
  }
  return M == N || M == 0;
}

/// Without `Grows`, the result's elements are no larger than those of some argument with axes.
template <bool Grows, std::size_t M, std::size_t... Ms>
Shape<highest<M, Ms...>> broadcast_shape(const char* operation, Index element_bytes,
                                         const Shape<M>& first, const Shape<Ms>&... rest) {
  if constexpr (!Grows && M == highest<M, Ms...>) {
    if ((leaves_alone(first, rest) && ...)) return first;
  }
  Shape<highest<M, Ms...>> sizes;
  broadcast_sizes(operation, sizes, element_bytes, {first, rest...});
  return sizes;
}

/// `state` is that of the user's callable, if `Fn` has one.
template <class Fn, class T, class FnState, class... Fs>
auto pointwise(const FnState& state, Fs&&... formulas) {
  constexpr bool grows = sizeof(T) > highest<sizeof(ValueOf<Fs>)...>;
  if constexpr ((KnowsExtents<Fs> || ...)) {
    constexpr auto known = known_broadcast<highest<rank_of<Fs>...>>({extents_of<Fs>...});
    static_assert(known.valid, "pleat: the constant extents of these operands do not broadcast");
    auto sizes = known.extents;
    if constexpr (!(all_known(extents_of<Fs>) && ...) || !is_modest(known.extents))
      sizes = broadcast_shape<grows>(Fn::name, bytes_of<T>, formulas.shape...);
    return detail::fuse<Fn, T, FactsOf<known.extents>>(sizes, state, std::forward<Fs>(formulas)...);
  } else {
    return detail::fuse<Fn, T, NoFacts>(
        broadcast_shape<grows>(Fn::name, bytes_of<T>, formulas.shape...), state,
        std::forward<Fs>(formulas)...);
  }
}

/// An expression or a scalar as a formula of `T`s.
template <class T, Argument X>
decltype(auto) as(X&& x) {
  if constexpr (Scalar<X>) {
    return literal_of(convert_value<T, std::remove_cvref_t<X>>(x));
  } else if constexpr (std::same_as<ValueOf<X>, T>) {
    return detail::formula_of(std::forward<X>(x));
  } else {
    return detail::pointwise<fn::Cast, T>(no_state, detail::formula_of(std::forward<X>(x)));
  }
}

/// For an argument whose own value may become an element of `T`: a scalar is `fitted`.
template <class T, Argument X>
[[gnu::always_inline]] inline decltype(auto) storable(const char* operation, X&& x,
                                                      Fit harmless = Fit::within) {
  if constexpr (Scalar<X>) {
    return fitted<T, std::remove_cvref_t<X>>(operation, x, harmless);
  } else {
    return std::forward<X>(x);
  }
}

template <class T, class X>
using FormulaAs = std::remove_cvref_t<decltype(detail::as<T>(std::declval<const X&>()))>;

template <class X>
struct VoteOf : std::type_identity<ScalarVote<X>> {};
template <Expression E>
struct VoteOf<E>
    : std::type_identity<Vote<ValueOf<E>, rank_of<E> == 0 ? Say::rank_zero : Say::array>> {};

/// The element type in which PyTorch would combine these.
template <class... Xs>
using Common = typename decltype((typename VoteOf<std::remove_cvref_t<Xs>>::type{} + ...))::type;

/// Gives an operand the trace `To`. With `Hides`, no gradient passes through it.
template <class To, bool Hides>
struct Retrace {
  template <class Operand>
  auto operator()(const Operand& operand) const {
    if constexpr (Operand::Trace::order == 0 && Operand::Trace::depth == 0) {
      return operand;
    } else {
      return Upstream<To>{Hides ? nodes::detach(operand.node) : operand.node};
    }
  }
};

/// The same values, which every differentiation takes for constants.
template <class F>
auto detached(F&& formula) {
  using Plain = std::remove_cvref_t<F>;
  if constexpr (std::same_as<typename Plain::Trace, Untraced>) {
    return Plain(std::forward<F>(formula));
  } else {
    return detail::with_operands<typename Plain::Known>(formula, formula.shape,
                                                        Retrace<Untraced, true>{});
  }
}

}  // namespace pleat::detail
