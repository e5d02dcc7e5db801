#pragma once

// From an expression to the scheduler, with the checks of an assignment.

#include <pleat/array/elementwise.hpp>
#include <pleat/constants/inlined.hpp>

namespace pleat::detail {

template <class X>
struct ElementOf : std::type_identity<X> {};
template <Expression E>
struct ElementOf<E> : std::type_identity<ValueOf<E>> {};

/// Each misuse gives one message, and the caller then compiles nothing more.
template <class X>
constexpr bool check_untraced() {
  if constexpr (Expression<X>) {
    static_assert(!Traced<X>,
                  "pleat: computing a differentiated value (eval, map, an assignment or an "
                  "element) would lose its gradient, and so would Lazy(e); use lazy(e)");
    return !Traced<X>;
  } else {
    return true;
  }
}

template <class T, class X>
constexpr bool check_conversion() {
  using From = typename ElementOf<X>::type;
  constexpr bool keeps_imaginary = Complex<T> || !Complex<From>;
  constexpr bool keeps_fraction = Inexact<T> || !Floating<From>;
  static_assert(keeps_imaginary, "pleat: a complex value needs real() or cast<T>() to become real");
  static_assert(keeps_fraction, "pleat: a floating value needs cast<T>() to become an integer");
  return keeps_imaginary && keeps_fraction;
}

template <class T, std::size_t N, class X>
constexpr bool check_assignable() {
  if constexpr (Expression<X>) {
    static_assert(rank_of<X> <= N, "pleat: the value has more axes than the destination");
    return rank_of<X> <= N && check_conversion<T, X>() && check_untraced<X>();
  } else {
    return check_conversion<T, X>();
  }
}

/// The layout with which an assignment of `F` may inline into memory of which `Known` is known:
/// that one, or else the formula's own extents in row-major order.
template <auto Known, class F>
constexpr auto inlining_layout() {
  if constexpr (!Known.has_strides && F::rank == Known.extents.size() && KnowsExtents<F>) {
    return row_major_layout(extents_of<F>);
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
    using F = FormulaAs<T, X>;
    const F& formula = detail::as<T>(detail::storable<T>("assign", value));
    if constexpr (Small<F> && F::rank == N) {
      constexpr auto layout = row_major_layout(extents_of<F>);
      if (has_layout(destination, layout))
        return detail::assign_inlined<layout>(const_cast<T*>(destination.data), formula);
    }
    const OperandRefs<typename F::Reads> operands(formula.operands);
    assign_formula(destination.memory(),
                   detail::ref_of(formula, planned_arithmetic<TermOf<F>>, operands.all()));
  }
}

template <auto Layout, class T, class X>
constexpr bool check_known_assignable() {
  if constexpr (check_assignable<T, Layout.extents.size(), X>()) {
    constexpr bool fits = may_broadcast_to(extents_of<FormulaAs<T, X>>, Layout.extents);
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
  } else if constexpr (inlines_at<Layout, FormulaAs<T, X>>()) {
    detail::assign_inlined<Layout>(data, detail::as<T>(detail::storable<T>("assign", value)));
  } else {
    detail::assign_to(leaf(), value);
  }
}

/// The output points into `destination`.
template <class T, std::size_t N, class X>
Output output_of(const Strided<T, N>& destination, const X& value) {
  return {destination.memory(), &destination.owner,
          final_node_of(detail::as<T>(detail::storable<T>("assign", value)))};
}

template <class F>
ValueOf<F> read_element(const F& formula, const Shape<F::rank>& index) {
  ValueOf<F> value{};
  if constexpr (F::rank == 0 && Small<F>) {
    detail::assign_inlined<row_major_layout(Shape<F::rank>{})>(&value, formula);
  } else {
    const OperandRefs<typename F::Reads> operands(formula.operands);
    read_formula(&value, detail::ref_of(formula, planned_arithmetic<TermOf<F>>, operands.all()),
                 index);
  }
  return value;
}

/// `wrap_index`, for a loop: its only call never returns, so the sizes stay in registers.
[[gnu::always_inline]] inline Index checked_coordinate(Index index, Extents sizes,
                                                       std::size_t axis) {
  const auto is_within = [extent = static_cast<std::uint64_t>(sizes[axis])](std::uint64_t i) {
    return i < extent;
  };
  if (is_within(static_cast<std::uint64_t>(index))) [[likely]]
    return index;
  const Index from_end = wrapping_mul_add(index, 1, sizes[axis]);
  if (!is_within(static_cast<std::uint64_t>(from_end))) refuse_index(index, sizes, axis);
  return from_end;
}

/// Whether each index is in [0, size). A loop along the last axis then takes one branch.
template <std::size_t N>
[[gnu::always_inline]] inline bool lies_within(const Shape<N>& index, const Shape<N>& sizes) {
  if constexpr (N == 0) {
    return true;
  } else {
    auto bound = static_cast<std::uint64_t>(sizes[N - 1]);
#pragma GCC unroll 12
    for (std::size_t axis = 0; axis != N - 1; ++axis) {
      const auto extent = static_cast<std::uint64_t>(sizes[axis]);
      bound &= -static_cast<std::uint64_t>(static_cast<std::uint64_t>(index[axis]) < extent);
    }
    return static_cast<std::uint64_t>(index[N - 1]) < bound;
  }
}

/// The checked coordinates of `e(indices...)`.
template <std::size_t N, IndexArgument... Is>
[[gnu::always_inline]] inline Shape<N> element_index(const Shape<N>& sizes, Is... indices) {
  static_assert(sizeof...(Is) == N, "pleat: an element needs one index for each axis");
  if constexpr (sizeof...(Is) == N) {
    const Shape<N> given{AnyInteger(indices)...};
    if (lies_within(given, sizes)) [[likely]]
      return given;
    [[maybe_unused]] std::size_t axis = 0;
    return {checked_coordinate(AnyInteger(indices), sizes, axis++)...};
  } else {
    return {};
  }
}

}  // namespace pleat::detail
