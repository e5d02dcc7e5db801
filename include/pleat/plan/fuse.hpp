#pragma once

// Fusing an elementwise function with its arguments: their terms go under it, and their operands
// and scalars end to end. An argument that would make the kernel too large is cut first.

#include <boost/hana/concat.hpp>
#include <pleat/plan/cut.hpp>

namespace pleat::detail {

inline constexpr std::size_t most_nodes = 160;

/// Each order of derivative reads more.
template <class Trace>
inline constexpr std::size_t most_operands_under =
    max_operands - added_by_derivative * static_cast<std::size_t>(least(Trace::order, 6));

template <class Term, class Trace>
inline constexpr bool is_too_large =
    Term::operands > most_operands_under<Trace> || Term::nodes > most_nodes;

/// Each operand of a term has a kernel for its cotangent. Where those kernels would all repeat the
/// same steps, as far as a function whose argument reads several, the argument is better a stage.
template <class Fn, class F>
inline constexpr bool fans_out =
    F::Trace::depth > 0 && !OneOf<Fn, fn::Add, fn::Subtract, fn::Cast> &&
    Inexact<typename F::value_type> && std::popcount(traced_operands<typename F::Reads>) > 1;

/// Derivatives have no seams. A costly argument beside others is a stage, which keeps its own
/// sizes, and whose values the gradient reuses.
template <class Term, class Argument>
inline constexpr bool stands_alone =
    may_repay_stage<Argument> && Term::operands > Argument::operands;

/// An argument of `Term`, as its kernel takes it.
template <class Term, class Fn, bool MakesRoom, class F>
decltype(auto) admitted(F&& formula) {
  using Plain = std::remove_cvref_t<F>;
  if constexpr (MakesRoom && (Plain::Term::operands > 1 || Plain::Term::nodes > 8)) {
    return cut_keeping<OneOperand>(formula);
  } else if constexpr (fans_out<Fn, Plain> ||
                       (Plain::Trace::depth > 0 && stands_alone<Term, typename Plain::Term>)) {
    return cut(formula);
  } else {
    return std::forward<F>(formula);
  }
}

/// Returns where the next part goes.
template <class All, std::size_t Bytes, bool UsesHeap>
std::size_t append_scalars(All& all, std::size_t used, const Scalars<Bytes, UsesHeap>& part) {
  if constexpr (Bytes != 0) std::memcpy(all.bytes.data() + used, part.bytes.data(), Bytes);
  if constexpr (UsesHeap) all.owner = both_owners(all.owner, part.owner);
  return used + Bytes;
}

template <std::size_t... Sizes, bool... OnHeap>
auto concat_scalars(const Scalars<Sizes, OnHeap>&... parts) {
  Scalars<(Sizes + ...), (OnHeap || ...)> all{};
  std::size_t used = 0;
  ((used = append_scalars(all, used, parts)), ...);
  return all;
}

template <class First, class... Rest>
auto concat_operands(First&& first, Rest&&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return std::remove_cvref_t<First>(std::forward<First>(first));
  } else if constexpr (sizeof...(Rest) == 1) {
    return hana::concat(std::forward<First>(first), std::forward<Rest>(rest)...);
  } else {
    return hana::concat(std::forward<First>(first),
                        detail::concat_operands(std::forward<Rest>(rest)...));
  }
}

/// The state of a function that has none.
inline constexpr Scalars<0, false> no_state{};

template <class F>
auto state_of(F callable) {
  Scalars<State<F>::bytes, !State<F>::is_copied> state;
  if constexpr (!State<F>::is_copied) {
    state.owner = std::make_shared<const F>(std::move(callable));
    state.bytes = std::bit_cast<decltype(state.bytes)>(state.owner.get());
  } else if constexpr (State<F>::bytes != 0) {
    std::memcpy(state.bytes.data(), static_cast<const void*>(&callable), sizeof(F));
  }
  return state;
}

template <class Fn, class T, class Known, std::size_t N, class FnState, class... Fs>
auto graft(const Shape<N>& sizes, const FnState& state, Fs&&... arguments) {
  using Reads = decltype(detail::concat_operands(std::forward<Fs>(arguments).operands...));
  auto scalars = detail::concat_scalars(arguments.scalars..., state);
  return FormulaWith<Apply<Fn, T, TermOf<Fs>...>, N, Known, TallyOf<(TallyIn<Fs>::counts + ...)>,
                     Reads>(sizes, std::move(scalars),
                            detail::concat_operands(std::forward<Fs>(arguments).operands...));
}

/// Arithmetic on scalars gives a scalar. `(x * 2) * 3` stays, as `x * 6` may round otherwise, and
/// so do the maths functions, whose last bits differ between targets.
template <class Fn, class... Terms>
inline constexpr bool folds_scalars =
    (is_literal<Terms> && ...) && !fn::FromUser<Fn> && std::derived_from<Fn, fn::Vectorized> &&
    !std::same_as<Fn, fn::Erf>;

/// `Fn` of formulas that broadcast to `sizes`.
template <class Fn, class T, class Known, std::size_t N, class FnState, class... Fs>
auto fuse(const Shape<N>& sizes, const FnState& state, Fs&&... arguments) {
  using Term = Apply<Fn, T, TermOf<Fs>...>;
  using Trace = Innermost<typename std::remove_cvref_t<Fs>::Trace...>;
  // A fold must still see a product, so a function of one argument has more leeway.
  constexpr bool makes_room =
      sizeof...(Fs) > 1 ? is_too_large<Term, Trace> : Term::nodes > 2 * most_nodes;
  if constexpr (folds_scalars<Fn, TermOf<Fs>...>) {
    const auto scalars = detail::concat_scalars(arguments.scalars...);
    const T value = baseline::value_of<Numbered<Term>>(scalars.bytes.data());
    return Formula<Literal<T>, N, Known, NoOperands>(sizes, literal_of(value).scalars, {});
  } else if constexpr (makes_room || Trace::depth > 0) {
    return detail::graft<Fn, T, Known>(
        sizes, state, detail::admitted<Term, Fn, makes_room>(std::forward<Fs>(arguments))...);
  } else {
    return detail::graft<Fn, T, Known>(sizes, state, std::forward<Fs>(arguments)...);
  }
}

}  // namespace pleat::detail
