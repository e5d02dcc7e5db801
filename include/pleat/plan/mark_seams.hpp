#pragma once

// Marking the seams of a term: the subterms that a kernel might compute more than once. Only the
// run can tell whether it would, as two values of one type may differ.
//
//   y * erf(y)      ->  [y] * [erf([y])]     the second `y` may be the first
//   x * rsqrt(var)  ->  x * [rsqrt(var)]     the root may be one value a row

#include <pleat/plan/number.hpp>

namespace pleat::detail {

/// Less arithmetic than this is quicker to repeat than to pass on.
inline constexpr std::size_t least_shared_cost = 3;

template <class Sub, class Term>
inline constexpr std::size_t occurrences = 0;
template <class Sub, class Fn, class T, class... Arguments>
inline constexpr std::size_t occurrences<Sub, Apply<Fn, T, Arguments...>> =
    std::same_as<Sub, Apply<Fn, T, Arguments...>> ? 1 : (occurrences<Sub, Arguments> + ...);

template <class Sub, class Root, std::size_t Cost>
constexpr bool recurs() {
  if constexpr (Cost >= least_shared_cost && 2 * Sub::operands <= Root::operands) {
    return occurrences<Sub, Root> > 1;
  } else {
    return false;
  }
}

/// The arithmetic of a subterm that no seam within it covers.
struct Uncovered {
  std::size_t cost = 0;
  bool is_heavy = false;

  constexpr bool is_worth_a_stage(std::size_t operands) const {
    return is_heavy || cost >= least_heavy_cost + 2 * operands;
  }

  friend constexpr Uncovered operator+(Uncovered a, Uncovered b) {
    return {a.cost + b.cost, a.is_heavy || b.is_heavy};
  }
};

/// Whether a whole term could repay a stage of its own. Each operand that it joins is a load.
template <class Term>
inline constexpr bool may_repay_stage =
    Term::operands != 0 && Term::cost + 1 >= least_heavy_cost + Term::operands;

template <class Root, class Term>
struct Marking {
  using type = Term;
  static constexpr Uncovered uncovered{};
};

/// An argument of a function that reads `Operands` in all.
template <class Root, std::size_t Operands, class Argument>
struct MarkedArgument {
  using Inner = Marking<Root, Argument>;
  static constexpr bool is_twin = recurs<Argument, Root, Inner::uncovered.cost>();
  /// Its sizes may be less than its reader's only if that reads more. A call of the user's may
  /// cost anything, so other kernels get to share it too.
  static constexpr bool may_stand_alone =
      Inner::uncovered.is_worth_a_stage(Argument::operands) &&
      (Operands > Argument::operands || Argument::scalar_function != nullptr);
  static constexpr bool is_seam = Argument::operands != 0 && (is_twin || may_stand_alone);

  using type =
      std::conditional_t<is_seam, Marked<Argument, typename Inner::type>, typename Inner::type>;
  static constexpr Uncovered uncovered = is_seam ? Uncovered{} : Inner::uncovered;
};

template <class Root, class Fn, class T, class... Arguments>
struct Marking<Root, Apply<Fn, T, Arguments...>> {
  using Term = Apply<Fn, T, Arguments...>;
  using type = Apply<Fn, T, typename MarkedArgument<Root, Term::operands, Arguments>::type...>;
  static constexpr Uncovered uncovered =
      (MarkedArgument<Root, Term::operands, Arguments>::uncovered + ... +
       Uncovered{Term::own_cost, Term::own_cost >= least_heavy_cost});
};

template <class Term>
auto mark_seams(Term term) {
  if constexpr (Term::cost <= 2 * least_shared_cost) {
    return term;
  } else {
    using WithSeams = typename Marking<Term, Term>::type;
    return std::conditional_t<WithSeams::seams <= max_seams, WithSeams, Term>{};
  }
}

/// The term that a kernel is compiled from.
template <class Term>
using Planned = Numbered<decltype(detail::mark_seams(Term{}))>;

}  // namespace pleat::detail
