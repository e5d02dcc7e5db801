#pragma once

// The tree that an expression is.

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <pleat/expr/leaves.hpp>

namespace pleat::detail {

template <class Op, class... Children>
struct TraceOfNode : Innermost<typename Children::Trace...> {};
template <class Trace, std::size_t Input, class Child>
struct TraceOfNode<op::Variable<Trace, Input>, Child> : std::type_identity<Trace> {};
template <class Trace, class Child>
struct TraceOfNode<op::Detach<Trace>, Child> : std::type_identity<Trace> {};

template <class Op, class T, std::size_t N, class... Children>
struct Node : ExpressionBase<Node<Op, T, N, Children...>> {
  static_assert(N <= max_rank, "pleat: an expression has at most 12 axes");

  using value_type = T;
  using Primitive = Op;
  using Trace = typename TraceOfNode<Op, Children...>::type;
  static constexpr std::size_t rank = N;
  /// The leaves that are read through a pointer, and all nodes; both count repeats.
  static constexpr std::size_t leaf_count =
      (Children::leaf_count + ... + 0) == 0 && std::derived_from<Op, StageOp>
          ? 1
          : (Children::leaf_count + ... + 0);
  /// Some constant lies in the tree. Without one, none of the work on constants is compiled.
  static constexpr bool has_facts = (Children::has_facts || ... || WithFacts<Op>);
  static constexpr std::size_t node_count = (Children::node_count + ... + 1);

  // By reference, since GCC remarks on every call that passes a struct with a complex member.
  template <class Given, class... Inputs>
  Node(Given&& primitive, const Shape<N>& extents, Inputs&&... inputs)
      : op(std::forward<Given>(primitive)),
        shape(extents),
        children(std::forward<Inputs>(inputs)...) {}

  // Assigning to a temporary, as in `a.reshape(...) = b`, would silently write nothing.
  template <class X>
  Node& operator=(const X& /*value*/) && {
    static_assert(sizeof(X) == 0,
                  "pleat: a lazy expression cannot be written; use view instead of reshape, or "
                  "borrow for a FixedTensor");
    return *this;
  }
  Node& operator=(const Node&) & = default;
  Node& operator=(Node&&) & = default;
  Node(const Node&) = default;
  Node(Node&&) = default;
  ~Node() = default;

  const Shape<N>& sizes() const { return shape; }

  Op op;
  Shape<N> shape;
  hana::basic_tuple<Children...> children;
};

template <class T, class Op, std::size_t N, class... Inputs>
auto plain_node(Op&& op, const Shape<N>& sizes, Inputs&&... inputs) {
  return Node<std::remove_cvref_t<Op>, T, N, std::remove_cvref_t<Inputs>...>(
      std::forward<Op>(op), sizes, std::forward<Inputs>(inputs)...);
}

template <class T, std::size_t N = 0>
auto constant_node(T value, const Shape<N>& sizes = {}) {
  return plain_node<T>(op::Constant<T>{value}, sizes);
}

template <class E>
concept TreeNode = requires { typename std::remove_cvref_t<E>::Primitive; };

template <TreeNode E>
using PrimitiveOf = typename std::remove_cvref_t<E>::Primitive;

template <TreeNode E>
decltype(auto) input_of(E&& node) {
  return hana::at_c<0>(std::forward<E>(node).children);
}

template <TreeNode E, std::size_t I = 0>
using InputOf = std::remove_cvref_t<decltype(hana::at_c<I>(std::declval<E>().children))>;

}  // namespace pleat::detail
