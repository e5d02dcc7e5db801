#pragma once

// Shapes of which the compiler knows some extents, and the formulas that carry them. The other
// extents are `dynamic`.

#include <pleat/constants/constant.hpp>
#include <pleat/expr/formula.hpp>

namespace pleat::detail {

constexpr std::size_t count_known(Extents extents) {
  std::size_t count = 0;
  for (const Index extent : extents) count += extent == dynamic ? 0 : 1;
  return count;
}

constexpr bool all_known(Extents extents) { return count_known(extents) == extents.size(); }

constexpr Index known_volume(Extents extents) {
  return all_known(extents) ? volume(extents) : dynamic;
}

/// Whether an array of these known extents has a byte count that fits, whatever its elements.
constexpr bool is_modest(Extents extents) {
  Index bytes = 16;
  for (const Index extent : extents) {
    if (extent != 0 && __builtin_mul_overflow(bytes, extent, &bytes)) return false;
  }
  return true;
}

constexpr bool may_be_equal(Index a, Index b) { return a == b || a == dynamic || b == dynamic; }

constexpr bool may_be_equal(Extents a, Extents b) {
  for (std::size_t axis = 0; axis != a.size() && axis != b.size(); ++axis) {
    if (!may_be_equal(a[axis], b[axis])) return false;
  }
  return a.size() == b.size();
}

/// The extents that a list of arguments gives.
template <class... Is>
inline constexpr Shape<sizeof...(Is)> known_sizes{known_value<Is>.value...};

template <class... Is>
constexpr Shape<sizeof...(Is)> checked_sizes() {
  constexpr bool valid = !((known_value<Is> < 0) || ...);
  static_assert(valid, "pleat: a constant size is negative");
  return valid ? known_sizes<Is...> : filled<sizeof...(Is)>(dynamic);
}

template <class F>
concept KnowsExtents = WithFacts<typename std::remove_cvref_t<F>::Known>;

template <class F>
inline constexpr Shape<rank_of<F>> extents_of = filled<rank_of<F>>(dynamic);
template <KnowsExtents F>
inline constexpr Shape<rank_of<F>> extents_of<F> = std::remove_cvref_t<F>::Known::facts;

/// A formula that knows no extent compiles none of the work on constants.
template <auto Known>
using FactsOf = std::conditional_t<Known.empty() || count_known(Known) != 0, Facts<Known>, NoFacts>;

/// The same formula, with extents that have been checked to be these.
template <auto Known, class F>
auto with_extents(F formula) {
  return FormulaWith<TermOf<F>, F::rank, FactsOf<Known>, TallyIn<F>, typename F::Reads>(
      formula.shape, std::move(formula.scalars), std::move(formula.operands));
}

/// The same formula, with the extents that `Model` knows, if it knows any.
template <class Model, class F>
F with_extents_of(F formula) {
  return formula;
}

template <KnowsExtents Model, class F>
auto with_extents_of(F formula) {
  return detail::with_extents<extents_of<Model>>(std::move(formula));
}

}  // namespace pleat::detail
