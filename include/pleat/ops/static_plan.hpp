#pragma once

// What the planner knows from an expression's type alone.

#include <pleat/array/access.hpp>
#include <pleat/constants/nest.hpp>

namespace pleat {

/// Counts cover the whole expression, repeats included. A `Lazy` counts as one operand.
template <Expression E>
struct static_plan {
 private:
  static constexpr detail::Counts counts = detail::counts_of<detail::FormulaOf<E>>;

 public:
  /// Reads of memory.
  static constexpr std::size_t operands = counts.operands;
  /// Reductions and merges of windows.
  static constexpr std::size_t reductions = counts.reductions;
  /// Loops that do arithmetic. An expression that only moves data has one, its copy.
  static constexpr std::size_t kernels = counts.kernels == 0 ? 1 : counts.kernels;
  /// The depth of the deepest loop nest, before loops are merged or split.
  static constexpr std::size_t loop_axes = counts.loop_axes;
  static constexpr Shape<detail::rank_of<E>> extents = detail::known_extents<E>;
  /// An assignment to a `FixedTensor`, or to contiguous memory of the same sizes, is planned at
  /// compile time.
  static constexpr bool inlined = detail::Small<detail::FormulaOf<E>>;
};

}  // namespace pleat
