#pragma once

// Seeing into an assignment, and steering it. Each call takes one destination and one value, or a
// `std::tuple` of each, as `std::tie` makes, for several outputs in one pass.

#include <pleat/array/fixed_tensor.hpp>
#include <pleat/array/tensor.hpp>

namespace pleat {
namespace detail {

template <class D, class X>
inline constexpr bool are_outputs = Destination<D> && Argument<X>;
template <Destination First, Destination... Rest, Argument... Xs>
inline constexpr bool are_outputs<std::tuple<First, Rest...>, std::tuple<Xs...>> = true;

template <class D, class X>
concept Outputs = are_outputs<std::remove_cvref_t<D>, X>;

/// With `Writes`, the destination must not be const; with `Outlives`, it is kept.
template <bool Writes, bool Outlives, class D, class X>
auto assignment_of(D& destination, const X& value) {
  using T = ValueOf<D>;
  static_assert(!Writes || !std::is_const_v<std::remove_pointer_t<decltype(destination.data())>>,
                "pleat: cannot write to const elements");
  static_assert(!Outlives || !FixedArray<D>,
                "pleat: a prepared assignment cannot keep a FixedTensor alive; use borrow");
  if constexpr (check_known_assignable<known_layout<D>(), T, X>()) {
    return Assignment(Access::leaf(destination), as<T>(value));
  } else {
    return Assignment(Access::leaf(destination), constant_node(T{}));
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

/// The plan of an assignment without hints, if it is made at compile time.
template <class D, class X>
std::optional<Explanation> inlined_plan([[maybe_unused]] const D& destination, const X& /*value*/) {
  if constexpr (Expression<D>) {
    if constexpr (check_known_assignable<known_layout<D>(), ValueOf<D>, X>()) {
      using Tree = TreeAs<ValueOf<D>, X>;
      constexpr auto layout = inlining_layout<known_layout<D>(), Tree>();
      if constexpr (inlines_at<layout, Tree>()) {
        if (has_layout(Access::leaf(destination), layout)) return explain_inlined<layout, Tree>();
      }
    }
  }
  return {};
}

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

/// Stands for the memory that `eval(e)` would take.
template <class E>
auto fresh_assignment(const E& e) {
  check_untraced<E>();
  return Assignment(
      Strided<ValueOf<E>, rank_of<E>>(nullptr, e.sizes(), row_major_strides(e.sizes()), nullptr),
      tree_of(e));
}

template <class Assignments>
Explanation explain_assignments(const Assignments& all, const Hints& hints) {
  return with_outputs(all, [&](const auto& outputs) { return explain_outputs(outputs, hints); });
}

}  // namespace detail

/// The result is as if every value were computed first. Destinations keep their shapes, and must
/// not overlap one another.
template <class D, class X>
  requires detail::Outputs<D, X>
void assign(D&& destinations, const X& values, const Hints& hints = {}) {
  detail::check_destinations<D>();
  if constexpr (requires { destinations.assign(values, hints); }) {
    destinations.assign(values, hints);
  } else {
    detail::with_outputs(detail::assignments_of<true>(destinations, values),
                         [&](const auto& outputs) { detail::assign_outputs(outputs, hints); });
  }
}

/// The plan of `assign(destinations, values, hints)`.
template <class D, class X>
  requires detail::Outputs<D, X>
Explanation explain(const D& destinations, const X& values, const Hints& hints = {}) {
  if (auto plan = detail::inlined_plan(destinations, values); plan && hints == Hints{})
    return *plan;
  return detail::explain_assignments(detail::assignments_of<false>(destinations, values), hints);
}

/// The plan of `eval(e)`.
template <Expression E>
Explanation explain(const E& e) {
  if constexpr (detail::inlines_when_dense<detail::TreeOf<E>>()) {
    return detail::explain_inlined<detail::row_major_layout(detail::known_extents<E>),
                                   detail::TreeOf<E>>();
  } else {
    return detail::explain_assignments(std::tuple{detail::fresh_assignment(e)}, {});
  }
}

/// Times candidate schedules on memory of its own, and returns the fastest. That is `Hints{}`
/// unless another is clearly faster.
template <class D, class X>
  requires detail::Outputs<D, X>
Hints autotune(const D& destinations, const X& values) {
  if (detail::inlined_plan(destinations, values)) return {};
  return detail::with_outputs(detail::assignments_of<false>(destinations, values),
                              [](const auto& outputs) { return detail::tune_outputs(outputs); });
}

}  // namespace pleat
