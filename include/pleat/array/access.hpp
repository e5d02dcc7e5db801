#pragma once

// From the program's arrays and scalars to formulas.

#include <iterator>
#include <pleat/constants/pinned.hpp>
#include <pleat/geometry/slice.hpp>

namespace pleat::detail {

/// What the library sees of `Tensor`, `View`, `FixedTensor` and `Lazy`, and programs do not.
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

template <class X>
concept Scalar = Element<std::remove_cvref_t<X>>;

template <class X>
concept Argument = Expression<X> || Scalar<X>;

/// Expressions and scalars, with at least one expression.
template <class... Xs>
concept Arguments = (Argument<Xs> && ...) && (Expression<Xs> || ...);

template <class R>
concept ExpressionRange = requires(R& range) {
  { std::ranges::begin(range) } -> std::forward_iterator;
  std::ranges::end(range);
  { *std::ranges::begin(range) } -> Expression;
};

/// One, or a range of them.
template <class X>
concept Expressions = Expression<X> || ExpressionRange<const X>;

template <ExpressionRange R>
using PartOf = std::remove_cvref_t<decltype(*std::ranges::begin(std::declval<R&>()))>;

template <class E>
concept IsFormula = requires { typename std::remove_cvref_t<E>::Term; };

template <auto Layout, class Known, class T, std::size_t N>
auto read_pinned(const Strided<T, N>& memory) {
  return read_of<T, Known>(Layout.extents,
                           Pinned<Borrowed<T>, Layout>{{memory.data, memory.owner}});
}

template <IsFormula F>
F&& formula_of(F&& formula) {
  return std::forward<F>(formula);
}

/// An array is one operand.
template <class E>
  requires(!IsFormula<E>)
auto formula_of(const E& array) {
  using T = ValueOf<E>;
  if constexpr (HasLayout<E>) {
    constexpr auto layout = layout_in_type<E>;
    using Known = FactsOf<layout.extents>;
    if constexpr (FixedArray<E>) {
      using Store = Held<T, static_cast<std::size_t>(volume(layout.extents))>;
      return read_of<T, Known>(layout.extents, Pinned<Store, layout>{Store(array.data())});
    } else if constexpr (layout.has_strides) {
      return read_pinned<layout, Known>(Access::leaf(array));
    } else {
      return read_of<T, Known>(array.sizes(), Access::leaf(array));
    }
  } else if constexpr (E::rank == 0 && requires { array.data(); }) {
    return read_pinned<row_major_layout(Shape<E::rank>{}), NoFacts>(Access::leaf(array));
  } else {
    return read_of<T>(array.sizes(), Access::leaf(array));
  }
}

template <class E>
using FormulaOf = std::remove_cvref_t<decltype(detail::formula_of(std::declval<E>()))>;

template <class E>
using TraceOf = typename FormulaOf<E>::Trace;

template <class E>
concept Traced = TraceOf<E>::depth > 0;

template <class E>
concept HasFacts = Expression<E> && KnowsExtents<FormulaOf<E>>;

template <class E>
inline constexpr Shape<rank_of<E>> known_extents = extents_of<FormulaOf<E>>;

}  // namespace pleat::detail
