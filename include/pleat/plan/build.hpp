#pragma once

// Making nodes. Nodes hold their inputs by value, so `y = y + a / y` doubles the tree at each step;
// past a limit the inputs are boxed, and then shared.

#include <pleat/core/promotion.hpp>
#include <pleat/expr/known_extents.hpp>
#include <pleat/geometry/moves.hpp>
#include <pleat/plan/box.hpp>
#include <pleat/plan/rewrite.hpp>

namespace pleat::detail {

inline constexpr std::size_t max_nodes = 160;

template <class X>
concept Scalar = Element<std::remove_cvref_t<X>>;

template <class X>
concept Argument = Expression<X> || Scalar<X>;

/// Expressions and scalars, with at least one expression.
template <class... Xs>
concept Arguments = (Argument<Xs> && ...) && (Expression<Xs> || ...);

template <class E>
decltype(auto) box_unless_small(E&& tree) {
  using Tree = std::remove_cvref_t<E>;
  if constexpr (Tree::leaf_count <= 1 && Tree::node_count <= 8) {
    return std::forward<E>(tree);
  } else {
    return with_extents<tree_extents<Tree>>(box(std::forward<E>(tree)));
  }
}

/// `sizes` have been checked.
template <class T, class Op, std::size_t N, class... Inputs>
auto checked_node(Op&& op, const Shape<N>& sizes, Inputs&&... inputs) {
  constexpr std::size_t leaves = (std::remove_cvref_t<Inputs>::leaf_count + ... + 0);
  constexpr std::size_t nodes = (std::remove_cvref_t<Inputs>::node_count + ... + 0);
  // A fold must still see a product, so a node with one input has more leeway.
  if constexpr (sizeof...(Inputs) > 1 ? leaves > max_operands || nodes > max_nodes
                                      : nodes > 2 * max_nodes) {
    const Shape<N> kept = sizes;
    return plain_node<T>(std::forward<Op>(op), kept,
                         box_unless_small(std::forward<Inputs>(inputs))...);
  } else if constexpr (Rewrite::applies<
                           Node<std::remove_cvref_t<Op>, T, N, std::remove_cvref_t<Inputs>...>>) {
    return Rewrite{}(plain_node<T>(std::forward<Op>(op), sizes, std::forward<Inputs>(inputs)...));
  } else {
    return plain_node<T>(std::forward<Op>(op), sizes, std::forward<Inputs>(inputs)...);
  }
}

template <class T, class Op, std::size_t N, class... Inputs>
auto make_node(const char* operation, Op&& op, const Shape<N>& sizes, Inputs&&... inputs) {
  check_sizes(operation, sizes, bytes_of<T>);
  return checked_node<T>(std::forward<Op>(op), sizes, std::forward<Inputs>(inputs)...);
}

/// Whether the types alone give the sizes of a broadcast, so that nothing is left to check.
template <std::size_t N, class... Trees>
constexpr bool settles_broadcast() {
  if constexpr ((Trees::has_facts || ...)) {
    constexpr Derived<N> known = known_broadcast<N>({tree_extents<Trees>...});
    static_assert(known.valid, "pleat: the constant extents of these operands do not broadcast");
    return known.valid && (all_known(tree_extents<Trees>) && ...) && is_modest(known.extents);
  } else {
    return false;
  }
}

template <class T, class Fn, class... Trees>
auto pointwise(Fn fn, Trees&&... trees) {
  constexpr std::size_t rank = highest_rank<rank_of<Trees>...>;
  if constexpr (settles_broadcast<rank, std::remove_cvref_t<Trees>...>()) {
    constexpr Shape<rank> sizes = known_broadcast<rank>({known_extents<Trees>...}).extents;
    return checked_node<T>(op::Pointwise<Fn>{std::move(fn)}, sizes, std::forward<Trees>(trees)...);
  } else {
    auto sizes = filled<rank>(1);
    // The general form is slower, and is called only for its message.
    if (!(broadcast_into(sizes, trees.sizes()) && ...))
      broadcast_sizes<rank>(Fn::name, {trees.sizes()...});
    return make_node<T>(Fn::name, op::Pointwise<Fn>{std::move(fn)}, sizes,
                        std::forward<Trees>(trees)...);
  }
}

/// An expression or a scalar as a tree of `T`s.
template <class T, Argument X>
decltype(auto) as(X&& x) {
  if constexpr (Scalar<X>) {
    return constant_node(convert_value<T, std::remove_cvref_t<X>>(x));
  } else if constexpr (std::same_as<ValueOf<X>, T>) {
    return tree_of(std::forward<X>(x));
  } else {
    return pointwise<T>(fn::Cast{}, tree_of(std::forward<X>(x)));
  }
}

template <Argument X>
constexpr auto vote() {
  if constexpr (Scalar<X>) {
    return ScalarVote<std::remove_cvref_t<X>>{};
  } else {
    return Vote<ValueOf<X>, rank_of<X> == 0 ? Say::rank_zero : Say::array>{};
  }
}

/// The element type in which PyTorch would combine these.
template <class... Xs>
using Common = typename decltype((vote<Xs>() + ...))::type;

/// A selection from a tree. Memory takes it into its strides.
template <class E, std::size_t N, std::size_t M>
auto selected(const char* operation, E&& tree, const Move<N, M>& move) {
  using Tree = std::remove_cvref_t<E>;
  using T = ValueOf<Tree>;
  if constexpr (is_strided<Tree>) {
    static_assert(N <= max_rank, "pleat: an expression has at most 12 axes");
    check_sizes(operation, move.sizes, bytes_of<T>);
    Shape<N> strides{};
    const Index offset = move_strides(move.source, tree.strides, strides);
    return Strided<T, N>(volume(move.sizes) == 0 ? tree.data : tree.data + offset, move.sizes,
                         strides, std::forward<E>(tree).owner);
  } else {
    return make_node<T>(operation, op::Select<M>{move.source}, move.sizes, std::forward<E>(tree));
  }
}

/// Windows over a tree that is already padded.
template <class E, std::size_t K>
auto slid(const char* operation, E&& tree, const WindowAxes<K>& axes) {
  const auto move = slide_move(tree.sizes(), axes);
  if constexpr (is_strided<std::remove_cvref_t<E>>) {
    return selected(operation, std::forward<E>(tree), move);
  } else {
    return make_node<ValueOf<E>>(operation, op::Slide<rank_of<E>, K>{move.source, axes}, move.sizes,
                                 std::forward<E>(tree));
  }
}

/// `sizes` must hold as many elements as the tree.
template <class E, std::size_t N>
auto reshaped(const char* operation, E&& tree, const Shape<N>& sizes) {
  if constexpr (requires { requires std::same_as<PrimitiveOf<E>, op::Reshape>; }) {
    return make_node<ValueOf<E>>(operation, op::Reshape{}, sizes, input_of(std::forward<E>(tree)));
  } else {
    return make_node<ValueOf<E>>(operation, op::Reshape{}, sizes, std::forward<E>(tree));
  }
}

/// The adjoint of the selection `source` from an array of `sizes`, with `fill` in the other cells.
template <class E, std::size_t N>
auto embedded(const char* operation, E&& tree, const std::array<Coordinate, N>& source,
              const Shape<N>& sizes, ValueOf<E> fill = {}) {
  return make_node<ValueOf<E>>(operation, op::Embed<ValueOf<E>, N>{{}, source, fill}, sizes,
                               std::forward<E>(tree));
}

/// Folds `axes` of a tree of an accumulator type. The result takes any `sizes` that hold it.
template <class Fn, class E, std::size_t N>
auto reduced(const char* operation, E&& tree, AxisSet axes, const Shape<N>& sizes) {
  return make_node<ValueOf<E>>(operation, op::Reduce<Fn>{{}, axes}, sizes, std::forward<E>(tree));
}

/// For a value that several kernels read.
template <class E>
auto shared(E&& tree, bool whole = false) {
  const auto sizes = tree.sizes();
  return plain_node<ValueOf<E>>(op::Share{{}, whole}, sizes, std::forward<E>(tree));
}

/// The tree as a value of `Trace`: differentiations inside that one take it for a constant.
template <class Trace = Untraced, class E>
auto detached(E&& tree) {
  if constexpr (std::remove_cvref_t<E>::Trace::depth <= Trace::depth) {
    return std::remove_cvref_t<E>(std::forward<E>(tree));
  } else {
    const auto sizes = tree.sizes();
    return plain_node<ValueOf<E>>(op::Detach<Trace>{}, sizes, std::forward<E>(tree));
  }
}

}  // namespace pleat::detail
