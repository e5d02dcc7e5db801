#pragma once

// Every lazy expression is a formula: the arithmetic of one kernel, and the operands that it reads.
// Moves are already in the operands, and each earlier stage is one of them.

#include <boost/hana/basic_tuple.hpp>
#include <pleat/expr/expression.hpp>
#include <pleat/expr/operands.hpp>
#include <pleat/expr/tally.hpp>
#include <pleat/kernel/term.hpp>

namespace pleat::detail {
namespace types {

struct NoFacts {};

/// What the compiler knows: a formula's extents, or an array's `KnownLayout`.
template <auto Value>
struct Facts {
  static constexpr auto facts = Value;
};

/// The values of a term's literals, and the state of the user's callables.
template <std::size_t Bytes, bool UsesHeap>
struct Scalars {
  const Owner* kept() const { return nullptr; }

  std::array<std::byte, Bytes> bytes;
};

template <std::size_t Bytes>
struct Scalars<Bytes, true> {
  const Owner* kept() const { return &owner; }

  std::array<std::byte, Bytes> bytes;
  Owner owner;
};

template <class TheTerm, std::size_t N, class TheKnown, class TheTally, class... Operands>
struct Formula : ExpressionBase<Formula<TheTerm, N, TheKnown, TheTally, Operands...>> {
  static_assert(N <= max_rank, "pleat: an expression has at most 12 axes");

  using Term = TheTerm;
  using Known = TheKnown;
  using Tally = TheTally;
  using Trace = Innermost<typename Operands::Trace...>;
  using Values = Scalars<Term::scalar_bytes, Term::uses_heap>;
  using Reads = hana::basic_tuple<Operands...>;
  using value_type = typename Term::value_type;
  static constexpr std::size_t rank = N;

  Formula(const Shape<N>& extents, Values values, Reads&& reads)
      : shape(extents), scalars(std::move(values)), operands(std::move(reads)) {}

  // Assigning to a temporary, as in `a.reshape(...) = b`, would silently write nothing. The
  // `identity` of an array needs no advice, and is simply not assignable.
  template <class X>
    requires(!is_read<Term> || !std::same_as<Known, NoFacts> ||
             (std::same_as<Operands, Upstream<Untraced>> && ...))
  Formula& operator=(const X& /*value*/) && {
    static_assert(sizeof(X) == 0,
                  "pleat: a lazy expression cannot be written; use view instead of reshape, or "
                  "borrow for a FixedTensor");
    return *this;
  }
  Formula& operator=(const Formula&) & = default;
  Formula& operator=(Formula&&) & = default;
  Formula(const Formula&) = default;
  Formula(Formula&&) = default;
  ~Formula() = default;

  const Shape<N>& sizes() const { return shape; }

  Shape<N> shape;
  Values scalars;
  Reads operands;
};

}  // namespace types

template <class T>
concept WithFacts = requires { T::facts; };

template <class F>
using TermOf = typename std::remove_cvref_t<F>::Term;
template <class F>
using TallyIn = typename std::remove_cvref_t<F>::Tally;

template <class Term, std::size_t N, class Known, class Tally, class Reads>
struct FormulaReading;
template <class Term, std::size_t N, class Known, class Tally, class... Operands>
struct FormulaReading<Term, N, Known, Tally, hana::basic_tuple<Operands...>>
    : std::type_identity<Formula<Term, N, Known, Tally, Operands...>> {};

/// The formula whose operands are the tuple `Reads`.
template <class Term, std::size_t N, class Known, class Tally, class Reads>
using FormulaWith = typename FormulaReading<Term, N, Known, Tally, Reads>::type;

template <class T, class Known = NoFacts, class Tally = OneOperand, std::size_t N, class Operand>
Formula<Read<T>, N, Known, Tally, Operand> read_of(const Shape<N>& sizes, Operand operand) {
  return {sizes, {}, hana::basic_tuple<Operand>(std::move(operand))};
}

/// The formula that reads `node`, which has `N` axes.
template <class T, std::size_t N, class Trace, class Tally = OneOperand>
Formula<Read<T>, N, NoFacts, Tally, Upstream<Trace>> read_node(Handle node) {
  const Shape<N> sizes = take<N>(sizes_of(node));
  return {sizes, {}, hana::basic_tuple<Upstream<Trace>>(Upstream<Trace>{std::move(node)})};
}

template <class T, std::size_t N = 0>
Formula<Literal<T>, N, NoFacts, NoOperands> literal_of(T value, const Shape<N>& sizes = {}) {
  return {sizes, {std::bit_cast<std::array<std::byte, sizeof(T)>>(value)}, {}};
}

/// The counts of a formula together with its own kernel.
template <class F>
inline constexpr Counts counts_of =
    TallyIn<F>::counts + Counts{0, 0, is_read<TermOf<F>> ? 0U : 1U, rank_of<F>};

}  // namespace pleat::detail
