#pragma once

// From an expression to the scheduler, with the checks of an assignment.

#include <pleat/plan/build.hpp>
#include <pleat/plan/run.hpp>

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

/// Calls `run(destination, table)` for the assignment of `value`.
template <class T, std::size_t N, class X, class Run>
auto with_assignment(const Strided<T, N>& destination, const X& value, Run run) {
  const auto& tree = as<T>(value);
  if (!broadcasts_to(tree.sizes(), destination.shape)) {
    fail("assign", {"a value of sizes ", tree.sizes(), " does not broadcast to the destination's ",
                    destination.shape});
  }
  return run(memory_of(destination), table_of(tree, destination.shape).fused());
}

template <class T, std::size_t N, class X>
void assign_to(const Strided<T, N>& destination, const X& value) {
  if constexpr (check_assignable<T, N, X>()) with_assignment(destination, value, assign_fused);
}

template <class T, std::size_t N, class E>
void read_box(const Strided<T, N>& destination, const E& tree, const Shape<N>& origin) {
  read_fused(memory_of(destination), table_of(tree, tree.sizes()).fused(), origin);
}

template <class E>
ValueOf<E> read_element(const E& tree, const Shape<E::rank>& index) {
  ValueOf<E> value{};
  read_box(Strided<ValueOf<E>, E::rank>(&value, filled<E::rank>(1), {}, nullptr), tree, index);
  return value;
}

/// The checked coordinates of `e(indices...)`.
template <std::size_t N, std::integral... Is>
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
