#pragma once

// What is known of a reduction whose axes are constants.

#include <pleat/constants/extents.hpp>
#include <pleat/geometry/reduction.hpp>

namespace pleat::detail {

/// A reduction from rank `N` to rank `M`.
template <std::size_t N, std::size_t M>
struct KnownFold {
  ReducedAxes reduced{};
  Shape<M> extents{};
  /// With `keepdim`.
  Shape<N> kept{};
};

template <std::size_t M, auto Input, auto Dims>
struct FoldAtCompileTime {
  constexpr auto operator()() const {
    KnownFold<Input.size(), M> fold;
    fold.reduced = reduce_sizes("", Input, Dims, fold.extents);
    fold.kept = collapse(Input, fold.reduced.axes);
    return fold;
  }
};

/// `Facts` of a `KnownFold`. Bad axes give one message, and no facts.
template <std::size_t M, auto Input, auto Dims>
auto known_fold() {
  using Rule = FoldAtCompileTime<M, Input, Dims>;
  static_assert(succeeds<Rule>,
                "pleat: the constant axes of a reduction must be different axes of the expression");
  if constexpr (succeeds<Rule>) {
    return Facts<Rule{}()>{};
  } else {
    return NoFacts{};
  }
}

}  // namespace pleat::detail
