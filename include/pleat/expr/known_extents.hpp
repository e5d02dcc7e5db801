#pragma once

// The extents of a tree, as far as its type tells them.

#include <pleat/expr/access.hpp>

namespace pleat::detail {

template <class Tree>
constexpr Shape<Tree::rank> find_extents();

template <class Tree>
inline constexpr Shape<Tree::rank> tree_extents = find_extents<Tree>();

template <class E>
inline constexpr Shape<rank_of<E>> known_extents = tree_extents<TreeOf<E>>;

template <class E>
concept HasFacts = Expression<E> && TreeOf<E>::has_facts;

template <std::size_t N, class... Trees>
constexpr Derived<N> broadcast_extents(std::type_identity<hana::basic_tuple<Trees...>> /*inputs*/) {
  return known_broadcast<N>({tree_extents<Trees>...});
}

template <class Tree>
constexpr Shape<Tree::rank> find_extents() {
  if constexpr (!Tree::has_facts) {
    return filled<Tree::rank>(dynamic);
  } else if constexpr (!TreeNode<Tree>) {
    return Tree::facts.extents;
  } else if constexpr (WithFacts<PrimitiveOf<Tree>>) {
    return PrimitiveOf<Tree>::facts.extents;
  } else if constexpr (PointwiseOp<PrimitiveOf<Tree>> || is_marker<PrimitiveOf<Tree>> ||
                       OneOf<PrimitiveOf<Tree>, op::Share, op::Scan>) {
    return broadcast_extents<Tree::rank>(std::type_identity<decltype(Tree::children)>{}).extents;
  } else {
    return filled<Tree::rank>(dynamic);
  }
}

/// The same tree, with extents that have been checked to be these.
template <auto Known, class E>
auto with_extents(E&& tree) {
  using Tree = std::remove_cvref_t<E>;
  if constexpr (tree_extents<Tree> == Known) {
    return Tree(std::forward<E>(tree));
  } else {
    const Shape<Tree::rank> sizes = tree.sizes();
    return plain_node<ValueOf<E>>(op::Fixed<KnownLayout<Tree::rank>{Known}>{}, sizes,
                                  std::forward<E>(tree));
  }
}

}  // namespace pleat::detail
