#pragma once

// Seeing into an assignment, and steering it. Each call takes one destination and one value, or a
// `std::tuple` of each, as `std::tie` makes, for several outputs in one pass.

#include <pleat/array/fixed_tensor.hpp>
#include <pleat/array/tensor.hpp>
#include <tuple>

namespace pleat {
namespace detail {

template <class D, class X>
inline constexpr bool are_outputs = Destination<D> && Argument<X>;
template <Destination First, Destination... Rest, Argument... Xs>
inline constexpr bool are_outputs<std::tuple<First, Rest...>, std::tuple<Xs...>> = true;

template <class D, class X>
concept Assignable = are_outputs<std::remove_cvref_t<D>, X>;

template <class T, std::size_t N>
struct Assignment {
  Output output() const { return {destination.memory(), &destination.owner, value}; }

  Strided<T, N> destination;
  Handle value;
};

template <class T, std::size_t N>
Assignment(Strided<T, N>, Handle) -> Assignment<T, N>;

/// The outputs point into `all`.
template <class... Assignments>
auto outputs_of(const std::tuple<Assignments...>& all) {
  return std::apply([](const Assignments&... each) { return std::array{each.output()...}; }, all);
}

/// With `Writes`, the destination must not be const; with `Outlives`, it is kept.
template <bool Writes, bool Outlives, class D, class X>
auto assignment_of(D& destination, const X& value) {
  using T = ValueOf<D>;
  static_assert(!Writes || !std::is_const_v<std::remove_pointer_t<decltype(destination.data())>>,
                "pleat: cannot write to const elements");
  static_assert(!Outlives || !FixedArray<D>,
                "pleat: a prepared assignment cannot keep a FixedTensor alive; use borrow");
  if constexpr (check_known_assignable<known_layout<D>(), T, X>()) {
    return Assignment{Access::leaf(destination),
                      final_node_of(as<T>(storable<T>("assign", value)))};
  } else {
    return Assignment{Access::leaf(destination), Handle()};
  }
}

template <class Member>
concept OwnsElements =
    !std::is_reference_v<Member> && Destination<Member> &&
    (FixedArray<Member> ||
     std::same_as<std::remove_const_t<Member>, Tensor<ValueOf<Member>, rank_of<Member>>>);

/// A tuple that was made from a `Tensor`, and not by `std::tie`, holds a copy of it.
template <class Tuple>
inline constexpr bool holds_copy = false;
template <class... Members>
inline constexpr bool holds_copy<std::tuple<Members...>> = (OwnsElements<Members> || ...);

template <class D>
constexpr void check_destinations() {
  static_assert(!holds_copy<D>,
                "pleat: this temporary tuple holds a copy of a tensor; use std::tie or "
                "std::forward_as_tuple");
}

template <class D, class X>
inline constexpr auto layout_for = inlining_layout<known_layout<D>(), FormulaAs<ValueOf<D>, X>>();

/// The assignment is planned at compile time, if it has no hints and the destination has
/// `layout_for`.
template <class D, class X>
concept MayInline = Expression<D> && check_known_assignable<known_layout<D>(), ValueOf<D>, X>() &&
                    inlines_at<layout_for<D, X>, FormulaAs<ValueOf<D>, X>>();

template <bool Writes, bool Outlives = false, class D, class X>
auto assignments_of(D& destinations, const X& values) {
  if constexpr (Expression<D>) {
    return std::tuple{assignment_of<Writes, Outlives>(destinations, values)};
  } else {
    constexpr std::size_t count = std::tuple_size_v<std::remove_const_t<D>>;
    constexpr bool match = count == std::tuple_size_v<X>;
    static_assert(match, "pleat: there must be one value for each destination");
    return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      return std::tuple{
          assignment_of<Writes, Outlives>(std::get<Is>(destinations), std::get<Is>(values))...};
    }(std::make_index_sequence<match ? count : 1>{});
  }
}

}  // namespace detail

/// The result is as if every value were computed first. Destinations keep their shapes, and must
/// not overlap one another.
template <class D, class X>
  requires detail::Assignable<D, X>
void assign(D&& destinations, const X& values, const Hints& hints = {}) {
  detail::check_destinations<D>();
  if constexpr (requires { destinations.assign(values, hints); }) {
    destinations.assign(values, hints);
  } else {
    detail::assign_outputs(detail::outputs_of(detail::assignments_of<true>(destinations, values)),
                           hints);
  }
}

/// The plan of `assign(destinations, values, hints)`.
template <class D, class X>
  requires detail::Assignable<D, X>
Explanation explain(const D& destinations, const X& values, const Hints& hints = {}) {
  if constexpr (detail::MayInline<D, X>) {
    constexpr auto layout = detail::layout_for<D, X>;
    if (hints == Hints{} && detail::has_layout(detail::Access::leaf(destinations), layout))
      return detail::explain_inlined<layout, detail::FormulaAs<detail::ValueOf<D>, X>>();
  }
  return detail::explain_outputs(
      detail::outputs_of(detail::assignments_of<false>(destinations, values)), hints);
}

/// The plan of `eval(e)`.
template <Expression E>
Explanation explain(const E& e) {
  if constexpr (detail::Small<detail::FormulaOf<E>>) {
    return detail::explain_inlined<detail::row_major_layout(detail::known_extents<E>),
                                   detail::FormulaOf<E>>();
  } else {
    detail::check_untraced<E>();
    const detail::Strided<detail::ValueOf<E>, E::rank> fresh{
        nullptr, e.sizes(), detail::row_major_strides(e.sizes()), nullptr};
    return detail::explain_outputs(std::array{detail::output_of(fresh, e)}, {});
  }
}

/// Times candidate schedules on memory of its own, and returns the fastest. That is `Hints{}`
/// unless another is clearly faster.
template <class D, class X>
  requires detail::Assignable<D, X>
Hints autotune(const D& destinations, const X& values) {
  if constexpr (detail::MayInline<D, X>) {
    if (detail::has_layout(detail::Access::leaf(destinations), detail::layout_for<D, X>)) return {};
  }
  return detail::tune_outputs(
      detail::outputs_of(detail::assignments_of<false>(destinations, values)));
}

}  // namespace pleat
