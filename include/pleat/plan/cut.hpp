#pragma once

// Ending a kernel: a formula becomes a node, and its reader's type forgets it.

#include <boost/hana/at.hpp>
#include <pleat/expr/formula.hpp>
#include <pleat/plan/compile.hpp>

namespace pleat::detail {

template <class Operand>
concept Referable = requires(const Operand& operand) { operand.ref(); };

/// The operands of a formula, as `src/` sees them. It points into the formula.
template <class Reads>
class OperandRefs;

template <class... Operands>
class OperandRefs<hana::basic_tuple<Operands...>> {
 public:
  explicit OperandRefs(const hana::basic_tuple<Operands...>& operands)
      : OperandRefs(operands, std::index_sequence_for<Operands...>{}) {}
  OperandRefs(const OperandRefs&) = delete;
  OperandRefs& operator=(const OperandRefs&) = delete;
  ~OperandRefs() = default;

  std::span<const OperandRef> all() const { return refs_; }

 private:
  template <std::size_t... Ks>
  OperandRefs([[maybe_unused]] const hana::basic_tuple<Operands...>& operands,
              std::index_sequence<Ks...> /*each*/)
      : refs_{ref_of<Ks>(hana::at_c<Ks>(operands))...} {}

  template <std::size_t K, class Operand>
  OperandRef ref_of(const Operand& operand) {
    if constexpr (Referable<Operand>) {
      return operand.ref();
    } else {
      return {&(made_[K] = operand.loose().node)};
    }
  }

  /// The nodes of operands that are stages in the type alone.
  std::array<Handle, (Referable<Operands> && ...) ? 0 : sizeof...(Operands)> made_;
  std::array<OperandRef, sizeof...(Operands)> refs_;
};

template <class F>
FormulaRef ref_of(const F& formula, const Arithmetic* arithmetic,
                  std::span<const OperandRef> operands) {
  return {arithmetic, formula.scalars.bytes, formula.scalars.kept(), operands, formula.shape};
}

/// A bit for each operand that a differentiation may reach.
template <class Reads>
inline constexpr std::uint32_t traced_operands = 0;
template <class First, class... Rest>
inline constexpr std::uint32_t traced_operands<hana::basic_tuple<First, Rest...>> =
    (First::Trace::order > 0 ? 1U : 0U) | traced_operands<hana::basic_tuple<Rest...>> << 1U;

template <class F>
using DerivativesFor = Derivatives<F::Trace::order, traced_operands<typename F::Reads>>;

/// A sum of products may be a contraction, which reads each factor many times. So any arithmetic in
/// a factor is a kernel of its own.
template <class Fn, class Term>
struct Factors {
  static constexpr bool split = false;
};

template <std::floating_point T, class A, class B>
struct Factors<fn::Add, Apply<fn::Multiply, T, A, B>> {
  static constexpr bool split = A::operands != 0 && B::operands != 0;
  static constexpr std::size_t kernels = (is_read<A> ? 0 : 1) + (is_read<B> ? 0 : 1);
  using Left = A;
  using Right = B;
};

template <class Term, class Wanted, std::size_t First, std::size_t Offset>
Handle factor_node(FormulaRef whole) {
  constexpr std::uint32_t by = (Wanted::by >> First) & ((1U << Term::operands) - 1);
  using Own = std::conditional_t<by == 0, NoDerivatives, Derivatives<Wanted::order, by>>;
  whole.arithmetic = planned_arithmetic<Term, Own>;
  whole.scalars = whole.scalars.subspan(Offset, Term::scalar_bytes);
  whole.operands = whole.operands.subspan(First, Term::operands);
  return nodes::factor(whole);
}

/// Where the sizes show that it is none, a cheap factor is better computed in the fold.
template <class T, class Left, class Right>
constexpr FusedProduct fused_product() {
  constexpr auto is_cheap = [](auto factor) { return factor.cost <= 4 && factor.operands <= 2; };
  constexpr bool left = !is_read<Left> && is_cheap(Left{});
  constexpr bool right = !is_read<Right> && is_cheap(Right{});
  if constexpr (left || right) {
    using Term = Apply<fn::Multiply, T, std::conditional_t<left, Left, Read<T>>,
                       std::conditional_t<right, Right, Read<T>>>;
    return {&kernel_of<Numbered<Term>, fn::Add>, (left ? 1U : 0U) | (right ? 2U : 0U)};
  } else {
    return {};
  }
}

/// The node of `formula`. If a fold with `Fn` reads it, they share a kernel.
template <class Fn = void, class Wanted = void, class F>
Handle node_of(const F& formula) {
  using Term = typename F::Term;
  using T = typename F::value_type;
  using Own = std::conditional_t<std::is_void_v<Wanted>, DerivativesFor<F>, Wanted>;
  using Parts = Factors<Fn, Term>;
  const OperandRefs<typename F::Reads> operands(formula.operands);
  if constexpr (is_literal<Term>) {
    return nodes::constant(element_type<T>, formula.scalars.bytes.data(), formula.shape);
  } else if constexpr (Parts::split) {
    using Left = typename Parts::Left;
    const FormulaRef whole = ref_of(formula, nullptr, operands.all());
    using Right = typename Parts::Right;
    FusedProduct fused;
    if constexpr (F::Trace::depth == 0) fused = fused_product<T, Left, Right>();
    return nodes::product(*arithmetic_of<Product<T>>, factor_node<Left, Own, 0, 0>(whole),
                          factor_node<Right, Own, Left::operands, Left::scalar_bytes>(whole),
                          formula.shape, fused);
  } else {
    return nodes::map(ref_of(formula, planned_arithmetic<Term, Own, Fn>, operands.all()));
  }
}

/// For a node that is only computed, and so needs no derivatives.
template <class F>
Handle final_node_of(const F& formula) {
  return node_of<void, NoDerivatives>(formula);
}

/// The counts of a fold with `Fn` that reads `F`.
template <class Fn, class F>
inline constexpr Counts fold_counts = [] {
  Counts own{0, 1, 1, rank_of<F>};
  if constexpr (Factors<Fn, TermOf<F>>::split) own.kernels += Factors<Fn, TermOf<F>>::kernels;
  return TallyIn<F>::counts + own;
}();

/// The same values, as one operand. `Tally` is what the type remembers of them.
template <class Tally, class F>
auto cut_keeping(const F& formula) {
  return read_of<typename F::value_type, typename F::Known, Tally>(
      formula.shape, Upstream<typename F::Trace>{node_of(formula)});
}

template <class F>
auto cut(const F& formula) {
  return cut_keeping<TallyOf<counts_of<F>>>(formula);
}

}  // namespace pleat::detail
