#pragma once

// What the library sees of `Tensor`, `View`, `FixedTensor` and `Lazy`, and programs do not.

#include <pleat/expr/node.hpp>

namespace pleat::detail {

struct Access {
  template <class E>
  static decltype(auto) leaf(const E& array) {
    return array.leaf();
  }

  template <class E>
  static auto bounds(const E& array) {
    return array.bounds();
  }
};

/// What the type of an array tells of its memory: a `KnownLayout`, or `NoFacts`.
template <class Array>
inline constexpr auto layout_in_type = NoFacts{};

template <class E>
concept HasLayout = requires { layout_in_type<std::remove_cvref_t<E>>.extents; };

template <class Array>
inline constexpr bool is_fixed_tensor = false;

template <class E>
concept FixedArray = is_fixed_tensor<std::remove_cvref_t<E>>;

/// The tree of an expression. Each array wraps one leaf.
template <Expression E>
decltype(auto) tree_of(E&& e) {
  using Plain = std::remove_cvref_t<E>;
  if constexpr (requires { typename Plain::Trace; }) {
    return std::forward<E>(e);
  } else if constexpr (FixedArray<E>) {
    return Held<ValueOf<E>, layout_in_type<Plain>>(e.data());
  } else if constexpr (HasLayout<E>) {
    return plain_node<ValueOf<E>>(op::Fixed<layout_in_type<Plain>>{}, e.sizes(), Access::leaf(e));
  } else {
    return Access::leaf(e);
  }
}

template <class E>
using TreeOf = std::remove_cvref_t<decltype(tree_of(std::declval<E>()))>;

template <class E>
concept Traced = TreeOf<E>::Trace::depth > 0;

}  // namespace pleat::detail
