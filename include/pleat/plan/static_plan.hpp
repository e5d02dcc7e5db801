#pragma once

// What the planner knows from an expression's type alone.

#include <pleat/plan/constant_nest.hpp>

namespace pleat {
namespace detail {

struct Counts {
  std::size_t operands = 0;
  std::size_t reductions = 0;
  std::size_t kernels = 0;
  std::size_t loop_axes = 0;

  friend constexpr Counts operator+(const Counts& a, const Counts& b) {
    return {a.operands + b.operands, a.reductions + b.reductions, a.kernels + b.kernels,
            a.loop_axes > b.loop_axes ? a.loop_axes : b.loop_axes};
  }
};

template <class E>
constexpr Counts count_value();

template <class... Leaves>
constexpr Counts count_reads(std::type_identity<hana::basic_tuple<Leaves...>>) {
  return (count_value<typename Leaves::Tree>() + ... + Counts{});
}

template <class... Inputs>
constexpr Counts count_inputs(std::type_identity<hana::basic_tuple<Inputs...>>) {
  return (count_value<Inputs>() + ... + Counts{});
}

template <class E>
using LeavesOf = std::type_identity<decltype(push_moves(std::declval<const E&>(), Moves<0>{}))>;

/// The divisor of a mean over windows is a fact of geometry, not a part of the computation.
template <class E>
concept CountsWindows =
    requires(PrimitiveOf<E> merge) { merge.axes.size(); } && ConstantNode<InputOf<E>>;

/// The work that it takes for a kernel to read `E` as one operand.
template <class E>
constexpr Counts count_value() {
  if constexpr (!TreeNode<E>) {
    return {.operands = 1};
  } else if constexpr (!StageNode<E>) {
    return Counts{0, 0, is_read<TermOf<E>> ? 0U : 1U, E::rank} + count_reads(LeavesOf<E>{});
  } else if constexpr (ContractionNode<E>) {
    using Factors = decltype(split_factors(std::declval<const InputOf<E>&>(), Moves<0>{}));
    return Counts{0, 1, 1, InputOf<E>::rank} + count_reads(std::type_identity<Factors>{});
  } else if constexpr (CountsWindows<E>) {
    return {};
  } else if constexpr (requires { typename PrimitiveOf<E>::Fn; }) {
    return Counts{0, 1, 1, InputOf<E>::rank} + count_reads(LeavesOf<InputOf<E>>{});
  } else {
    constexpr bool locates =
        OneOf<PrimitiveOf<E>, op::Locate<fn::Maximum>, op::Locate<fn::Minimum>>;
    constexpr bool computes = locates || OneOf<PrimitiveOf<E>, op::Scan, op::Scatter>;
    return Counts{0, locates ? 1U : 0U, computes ? 1U : 0U, E::rank} +
           count_inputs(std::type_identity<decltype(E::children)>{});
  }
}

}  // namespace detail

/// Counts cover the whole expression, repeats included. A `Lazy` counts as one operand.
template <Expression E>
struct static_plan {
 private:
  static constexpr detail::Counts counts =
      detail::count_value<detail::TreeOf<E>>() + detail::Counts{.loop_axes = detail::rank_of<E>};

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
  static constexpr bool inlined = detail::inlines_when_dense<detail::TreeOf<E>>();
};

}  // namespace pleat
