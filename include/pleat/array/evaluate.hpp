#pragma once

// From an expression to the scheduler, with the checks of an assignment.

#include <pleat/plan/build.hpp>
#include <pleat/plan/inlined.hpp>

namespace pleat::detail {

template <Argument X>
constexpr auto element_of() {
  if constexpr (Scalar<X>) {
    return std::remove_cvref_t<X>{};
  } else {
    return ValueOf<X>{};
  }
}

/// Each misuse gives one message, and the caller then compiles nothing more.
template <class X>
constexpr bool check_untraced() {
  if constexpr (Expression<X>) {
    static_assert(!Traced<X>,
                  "pleat: computing a differentiated value (eval, map, Lazy, an assignment or an "
                  "element) would lose its gradient");
    return !Traced<X>;
  } else {
    return true;
  }
}

template <class T, class X>
constexpr bool check_conversion() {
  using From = decltype(element_of<X>());
  constexpr bool keeps_imaginary = Complex<T> || !Complex<From>;
  constexpr bool keeps_fraction = Inexact<T> || !Floating<From>;
  static_assert(keeps_imaginary, "pleat: a complex value needs real() or cast<T>() to become real");
  static_assert(keeps_fraction, "pleat: a floating value needs cast<T>() to become an integer");
  return keeps_imaginary && keeps_fraction && check_untraced<X>();
}

template <class T, std::size_t N, class X>
constexpr bool check_assignable() {
  if constexpr (Expression<X>) {
    static_assert(rank_of<X> <= N, "pleat: the value has more axes than the destination");
    return rank_of<X> <= N && check_conversion<T, X>();
  } else {
    return check_conversion<T, X>();
  }
}

template <std::size_t M, std::size_t N>
void check_broadcast(const Shape<M>& sizes, const Shape<N>& destination) {
  if (!broadcasts_to(sizes, destination)) {
    fail("assign",
         {"a value of sizes ", sizes, " does not broadcast to the destination's ", destination});
  }
}

template <class T, class X>
using TreeAs = std::remove_cvref_t<decltype(as<T>(std::declval<const X&>()))>;

/// The layout with which an assignment of `Tree` may inline into memory of which `Known` is known:
/// that one, or else the tree's own extents in row-major order.
template <auto Known, class Tree>
constexpr auto inlining_layout() {
  if constexpr (!Known.has_strides && Tree::rank == Known.extents.size() && Tree::has_facts) {
    return row_major_layout(tree_extents<Tree>);
  } else {
    return Known;
  }
}

template <std::size_t N, class T>
bool has_layout(const Strided<T, N>& memory, const KnownLayout<N>& layout) {
  for (std::size_t axis = 0; axis != N; ++axis) {
    if (layout.extents[axis] != 1 && memory.strides[axis] != layout.strides[axis]) return false;
  }
  return memory.shape == layout.extents;
}

template <class T, std::size_t N, class X>
void assign_to(const Strided<T, N>& destination, const X& value) {
  if constexpr (check_assignable<T, N, X>()) {
    using Tree = TreeAs<T, X>;
    const auto& tree = as<T>(value);
    constexpr auto layout = inlining_layout<KnownLayout<N>{}, Tree>();
    if constexpr (inlines_at<layout, Tree>()) {
      if (has_layout(destination, layout))
        return assign_inlined<layout>(const_cast<T*>(destination.data), tree);
    }
    check_broadcast(tree.sizes(), destination.shape);
    assign_fused(memory_of(destination), table_of(tree, destination.shape).fused());
  }
}

template <auto Layout, class T, class X>
constexpr bool check_known_assignable() {
  if constexpr (check_assignable<T, Layout.extents.size(), X>()) {
    constexpr bool fits = may_broadcast_to(tree_extents<TreeAs<T, X>>, Layout.extents);
    static_assert(fits,
                  "pleat: the constant extents of the value do not broadcast to the destination's");
    return fits;
  } else {
    return false;
  }
}

/// For a destination whose type knows `Layout`. `leaf` gives its memory if a plan needs it.
template <auto Layout, class T, class X, class Leaf>
[[gnu::always_inline]] inline void assign_to_known(T* data, const X& value, const Leaf& leaf) {
  if constexpr (!check_known_assignable<Layout, T, X>()) {
  } else if constexpr (inlines_at<Layout, TreeAs<T, X>>()) {
    assign_inlined<Layout>(data, as<T>(value));
  } else {
    assign_to(leaf(), value);
  }
}

template <class T, std::size_t N, class E>
void read_box(const Strided<T, N>& destination, const E& tree, const Shape<N>& origin) {
  read_fused(memory_of(destination), table_of(tree, tree.sizes()).fused(), origin);
}

template <class E>
ValueOf<E> read_element(const E& tree, const Shape<E::rank>& index) {
  ValueOf<E> value{};
  if constexpr (E::rank == 0 && inlines_when_dense<E>()) {
    assign_inlined<row_major_layout(Shape<0>{})>(&value, tree);
    return value;
  }
  read_box(Strided<ValueOf<E>, E::rank>(&value, filled<E::rank>(1), {}, nullptr), tree, index);
  return value;
}

/// The checked coordinates of `e(indices...)`.
template <std::size_t N, IndexArgument... Is>
Shape<N> element_index(const Shape<N>& sizes, Is... indices) {
  static_assert(sizeof...(Is) == N, "pleat: an element needs one index for each axis");
  Shape<N> index{};
  if constexpr (sizeof...(Is) == N) {
    index = {AnyInteger(indices)...};
    for (std::size_t axis = 0; axis != N; ++axis)
      index[axis] = wrap_index("element", index[axis], sizes, axis);
  }
  return index;
}

}  // namespace pleat::detail
