#pragma once

// Passes that simplify each node as it is made. Its inputs are simplified already.

#include <pleat/kernel/compiled.hpp>
#include <pleat/plan/fuse.hpp>

namespace pleat::detail {

template <class E>
concept SelectNode = TreeNode<E> && is_select<PrimitiveOf<E>>;

template <class E>
concept PermutationNode = SelectNode<E> && PrimitiveOf<E>::facts.permutes;

/// A selection of a selection is one selection.
struct ComposeMoves {
  template <class E>
  static constexpr bool applies = requires { requires SelectNode<E> && SelectNode<InputOf<E>>; };

  template <class E>
  auto operator()(E outer) const {
    using Inner = InputOf<E>;
    constexpr std::size_t rank = InputOf<Inner>::rank;
    Inner& inner = input_of(outer);
    const op::Select<rank> both{
        compose(Move{outer.shape, outer.op.source}, Move{inner.shape, inner.op.source}).source};
    if constexpr (WithFacts<PrimitiveOf<E>>) {
      return plain_node<ValueOf<E>>(op::Known<op::Select<rank>, facts<E>()>{both, {}}, outer.shape,
                                    input_of(std::move(inner)));
    } else {
      return plain_node<ValueOf<E>>(both, outer.shape, input_of(std::move(inner)));
    }
  }

 private:
  template <class E>
  static constexpr auto facts() {
    constexpr auto& outer = PrimitiveOf<E>::facts;
    KnownMove<E::rank, InputOf<InputOf<E>>::rank> both{outer.extents};
    if constexpr (WithFacts<PrimitiveOf<InputOf<E>>>) {
      constexpr auto& inner = PrimitiveOf<InputOf<E>>::facts;
      if (!outer.has_origins || !inner.has_origins) return both;
      both.source =
          compose(Move{outer.extents, outer.source}, Move{inner.extents, inner.source}).source;
      both.has_steps = both.has_origins = true;
      both.permutes = outer.permutes && inner.permutes;
    }
    return both;
  }
};

/// A constant permutation that leaves each axis in its place, as two transposes make, is nothing.
struct DropIdentity {
  template <class E>
  static constexpr bool applies = requires {
    requires PermutationNode<E>;
    requires PrimitiveOf<E>::facts.source == keep_axes<E::rank>(Shape<E::rank>{}).source;
  };

  template <class E>
  InputOf<E> operator()(E node) const {
    return input_of(std::move(node));
  }
};

template <class Op, class Inputs>
inline constexpr bool folds_scalars = false;
template <class Op, ConstantNode Input>
  requires MoveOp<Op> && (!WithFacts<Op>)
inline constexpr bool folds_scalars<Op, hana::basic_tuple<Input>> = true;
// The last bits of the maths functions differ between targets, so those are left to the kernel.
template <std::derived_from<fn::Vectorized> Fn, ConstantNode... Inputs>
inline constexpr bool folds_scalars<op::Pointwise<Fn>, hana::basic_tuple<Inputs...>> =
    !std::same_as<Fn, fn::Erf>;

/// Arithmetic and moves on scalars give a scalar. `(x * 2) * 3` stays, as `x * 6` may round
/// otherwise.
struct FoldScalars {
  template <class E>
  static constexpr bool applies =
      requires { requires folds_scalars<PrimitiveOf<E>, decltype(E::children)>; };

  template <class E>
  auto operator()(const E& node) const {
    if constexpr (MoveNode<E>) {
      return constant_node(input_of(node).op.value, node.shape);
    } else {
      return constant_node(baseline::value_of(number_operands<0>(node)), node.shape);
    }
  }
};

template <class... Passes>
struct Rewriter {
  template <class E>
  static constexpr bool applies = (Passes::template applies<E> || ...);

  template <class E>
  auto operator()(E node) const {
    const auto next = []<class Tree, class Pass>(Tree tree, [[maybe_unused]] Pass pass) {
      if constexpr (Pass::template applies<Tree>) {
        return pass(std::move(tree));
      } else {
        return tree;
      }
    };
    return hana::fold_left(hana::basic_tuple<Passes...>{}, std::move(node), next);
  }
};

using Rewrite = Rewriter<ComposeMoves, DropIdentity, FoldScalars>;

}  // namespace pleat::detail
