#pragma once

// The planner's two passes over a tree. `push_moves` carries every move down through the
// elementwise nodes, and lists the leaves; `number_operands` keeps the arithmetic between them.

#include <boost/hana/append.hpp>
#include <boost/hana/flatten.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/length.hpp>
#include <boost/hana/transform.hpp>
#include <pleat/expr/node.hpp>
#include <pleat/kernel/term.hpp>
#include <pleat/plan/table.hpp>

namespace pleat::detail {

template <class E>
concept MoveNode = TreeNode<E> && MoveOp<PrimitiveOf<E>>;
template <class E>
concept MarkerNode = TreeNode<E> && is_marker<PrimitiveOf<E>>;
template <class E>
concept PointwiseNode = TreeNode<E> && PointwiseOp<PrimitiveOf<E>>;
template <class E>
concept ConstantNode = TreeNode<E> && ConstantOp<PrimitiveOf<E>>;
template <class E>
concept StageNode = TreeNode<E> && std::derived_from<PrimitiveOf<E>, StageOp>;

template <std::size_t Depth>
using Moves = std::array<MoveRef, Depth>;

/// A subtree that a kernel reads, under the moves between it and the kernel's root.
template <class Leaf, std::size_t Depth>
struct Placed {
  using Tree = Leaf;

  const Leaf* leaf;
  Moves<Depth> moves;
};

/// Appends the move that `node` makes. That of an elementwise node is the broadcast to its sizes,
/// which a reshape above it must see.
template <class E, std::size_t Depth>
Moves<Depth + 1> descend(const Moves<Depth>& above, const E& node) {
  Moves<Depth + 1> moves;
  for (std::size_t i = 0; i != Depth; ++i) moves[i] = above[i];
  if constexpr (AffineOp<PrimitiveOf<E>>) {
    moves[Depth] = {MoveRef::Kind::affine, node.shape, node.op.source};
  } else {
    moves[Depth] = {
        MoveNode<E> ? MoveRef::Kind::reshape : MoveRef::Kind::broadcast, node.shape, {}};
  }
  return moves;
}

template <bool UnderMove = false, class E, std::size_t Depth>
auto push_moves(const E& node, const Moves<Depth>& above) {
  if constexpr (MoveNode<E>) {
    return push_moves<true>(input_of(node), descend(above, node));
  } else if constexpr (MarkerNode<E>) {
    return push_moves<UnderMove>(input_of(node), above);
  } else if constexpr (ConstantNode<E>) {
    return hana::basic_tuple<>{};
  } else if constexpr (PointwiseNode<E> && UnderMove) {
    return push_moves(node, descend(above, node));
  } else if constexpr (PointwiseNode<E>) {
    return hana::flatten(hana::transform(
        node.children, [&above](const auto& child) { return push_moves(child, above); }));
  } else {
    return hana::make_basic_tuple(Placed<E, Depth>{&node, above});
  }
}

template <std::size_t First, class E>
auto number_operands(const E& node);

/// The terms of some children, whose operands are numbered from `First`.
template <std::size_t First>
struct NumberNext {
  template <class... Terms, class Child>
  auto operator()(const hana::basic_tuple<Terms...>& done, const Child& child) const {
    return hana::append(done, number_operands<(First + ... + Terms::operands)>(child));
  }
};

template <class T, class Fn, class... Terms>
auto apply_term(const Fn& fn, const hana::basic_tuple<Terms...>& arguments) {
  if constexpr (fn::is_map<Fn>) {
    return Apply<Call<decltype(fn.function)>, T, Terms...>{{&fn.function}, arguments};
  } else if constexpr (requires { fn.operation; }) {
    return Apply<VectorCall<decltype(fn.operation)>, T, Terms...>{{{}, &fn.operation}, arguments};
  } else {
    return Apply<Fn, T, Terms...>{fn, arguments};
  }
}

template <std::size_t First, class E>
auto number_operands(const E& node) {
  if constexpr (MoveNode<E> || MarkerNode<E>) {
    return number_operands<First>(input_of(node));
  } else if constexpr (ConstantNode<E>) {
    return Literal<ValueOf<E>>::of(node.op.value);
  } else if constexpr (PointwiseNode<E>) {
    return apply_term<ValueOf<E>>(
        node.op.fn, hana::fold_left(node.children, hana::basic_tuple<>{}, NumberNext<First>{}));
  } else {
    return Read<First, ValueOf<E>>{};
  }
}

template <class E>
using TermOf = decltype(number_operands<0>(std::declval<const E&>()));

/// Whether a tree is a product of two floating arrays, perhaps under moves.
template <class E>
constexpr bool is_product() {
  if constexpr (MoveNode<E> || MarkerNode<E>) {
    return is_product<InputOf<E>>();
  } else if constexpr (!PointwiseNode<E> || !std::floating_point<ValueOf<E>>) {
    return false;
  } else if constexpr (std::same_as<PrimitiveOf<E>, op::Pointwise<fn::Multiply>>) {
    return InputOf<E, 0>::leaf_count != 0 && InputOf<E, 1>::leaf_count != 0;
  } else {
    return false;
  }
}

/// A sum of products is a contraction, which reads each factor many times. So its moves stop at
/// the factors, and any arithmetic inside one is computed apart.
template <class E>
concept ContractionNode =
    StageNode<E> && std::same_as<typename PrimitiveOf<E>::Fn, fn::Add> && is_product<InputOf<E>>();

template <class E, std::size_t Depth>
auto place_factor(const E& node, const Moves<Depth>& above) {
  if constexpr (MoveNode<E>) {
    return place_factor(input_of(node), descend(above, node));
  } else if constexpr (MarkerNode<E>) {
    return place_factor(input_of(node), above);
  } else {
    return Placed<E, Depth>{&node, above};
  }
}

template <class E, std::size_t Depth>
auto split_factors(const E& node, const Moves<Depth>& above) {
  if constexpr (MoveNode<E>) {
    return split_factors(input_of(node), descend(above, node));
  } else if constexpr (MarkerNode<E>) {
    return split_factors(input_of(node), above);
  } else {
    const auto moves = descend(above, node);
    return hana::transform(node.children,
                           [&moves](const auto& factor) { return place_factor(factor, moves); });
  }
}

}  // namespace pleat::detail
