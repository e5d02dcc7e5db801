#pragma once

// What the words that end a kernel have in common.

#include <pleat/array/elementwise.hpp>
#include <pleat/constants/nest.hpp>

namespace pleat::detail {

/// The node of an expression's values as `T`s.
template <class T, class E>
Handle node_as(const E& e) {
  return node_of(detail::as<T>(e));
}

/// The formula that reads `node`, a stage of rank `N` over `Inputs` as `T`s. `Own` is what the
/// stage adds to their counts.
template <class T, std::size_t N, Counts Own, class... Inputs>
auto read_stage(Handle node) {
  return read_node<T, N, Innermost<TraceOf<Inputs>...>,
                   TallyOf<(counts_of<FormulaAs<T, Inputs>> + ... + Own)>>(std::move(node));
}

/// Of a stage that only moves elements, in a nest of `N` loops.
template <std::size_t N>
inline constexpr Counts moving{.loop_axes = N};

/// Of a stage that works along the lines of `E`.
template <class E>
inline constexpr Counts along_lines{0, 0, 1, E::rank};

/// For a value that several kernels read. One operand is as cheap to read again as a buffer is.
template <class F>
auto shared(F formula) {
  if constexpr (is_read<TermOf<F>>) {
    return formula;
  } else if constexpr (Small<F>) {
    return detail::nested<TallyOf<counts_of<F>>, void, 0, extents_of<F>>(std::move(formula));
  } else {
    return cut(formula);
  }
}

/// Folds `axes` of a formula of an accumulator type. The result takes any `sizes` that hold it.
template <class Fn, class F, std::size_t N>
auto reduced(const char* operation, const F& formula, AxisSet axes, const Shape<N>& sizes) {
  return read_node<ValueOf<F>, N, typename F::Trace, TallyOf<fold_counts<Fn, F>>>(
      nodes::reduce(operation, node_of<Fn>(formula), fold_kind<Fn>, axes, sizes));
}

}  // namespace pleat::detail
