#pragma once

// Pushing a move through a formula's arithmetic, into its operands. Memory takes it into its
// strides, so the term stays as it is.
//
//   (a + b).transpose(0, 1)  ->  a.transpose(0, 1) + b.transpose(0, 1)

#include <boost/hana/transform.hpp>
#include <pleat/plan/cut.hpp>

namespace pleat::detail {

/// Moves an operand of a formula whose sizes are `from`.
template <std::size_t N>
struct MoveOperand {
  const char* operation;
  Extents from;
  MoveRef move;

  template <class Operand>
  auto operator()(Operand&& operand) const {
    return moved(std::forward<Operand>(operand).loose());
  }

  template <class T, std::size_t M>
  Strided<T, N> moved(Strided<T, M> memory) const {
    Strided<T, N> result{nullptr, take<N>(move.sizes), {}, std::move(memory.owner)};
    result.data =
        static_cast<const T*>(move_memory(operation, memory.memory(), from, move, result.strides));
    return result;
  }

  template <class Trace>
  Upstream<Trace> moved(const Upstream<Trace>& stage) const {
    return {nodes::move(operation, nodes::broadcast(stage.node, from), move)};
  }
};

/// Only the sizes tell whether strides can express a reshape, so memory becomes a node too.
struct ReshapeOperand {
  const char* operation;
  Extents from;
  Extents sizes;

  template <class Operand>
  Upstream<typename Operand::Trace> operator()(const Operand& operand) const {
    const Handle whole = nodes::broadcast(nodes::operand(operand.loose().ref()), from);
    return {nodes::reshape(operation, whole, sizes)};
  }
};

/// `formula` with `sizes`, and with each operand as `change` makes it.
template <class Known = NoFacts, class F, std::size_t N, class Change>
auto with_operands(F&& formula, const Shape<N>& sizes, const Change& change) {
  using Reads = decltype(hana::transform(std::forward<F>(formula).operands, change));
  auto scalars = formula.scalars;
  return FormulaWith<TermOf<F>, N, Known, TallyIn<F>, Reads>(
      sizes, std::move(scalars), hana::transform(std::forward<F>(formula).operands, change));
}

/// A derivative is taken before the move, where each element occurs once.
template <class F>
inline constexpr bool moves_stop_at =
    std::remove_cvref_t<F>::Trace::depth > 0 && !is_read<TermOf<F>>;

template <class Known = NoFacts, class F, std::size_t N, std::size_t M>
auto push_move(const char* operation, F&& formula, const Move<N, M>& move) {
  if constexpr (moves_stop_at<F>) {
    return detail::push_move<Known>(operation, cut(formula), move);
  } else {
    if constexpr (!is_read<TermOf<F>>) check_array(operation, move.sizes, bytes_of<ValueOf<F>>);
    return detail::with_operands<Known>(std::forward<F>(formula), move.sizes,
                                        MoveOperand<N>{operation, formula.shape, move.ref()});
  }
}

/// `sizes` must hold as many elements as the formula.
template <class Known = NoFacts, class F, std::size_t N>
auto push_reshape(const char* operation, const F& formula, const Shape<N>& sizes) {
  if constexpr (moves_stop_at<F>) {
    return detail::push_reshape<Known>(operation, cut(formula), sizes);
  } else {
    if constexpr (!is_read<TermOf<F>>) check_array(operation, sizes, bytes_of<ValueOf<F>>);
    return detail::with_operands<Known>(formula, sizes,
                                        ReshapeOperand{operation, formula.shape, sizes});
  }
}

}  // namespace pleat::detail
