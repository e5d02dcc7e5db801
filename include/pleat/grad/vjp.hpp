#pragma once

#include <pleat/grad/backward.hpp>
#include <tuple>

namespace pleat {
namespace detail {

template <class Trace, std::size_t... Is, class F, class... Xs>
auto call_traced(std::index_sequence<Is...>, F& function, const Xs&... xs) {
  return pleat::identity(
      function(plain_node<ValueOf<Xs>>(op::Variable<Trace, Is>{}, xs.sizes(), tree_of(xs))...));
}

/// The sum of the contributions to input number `Input`; `total` starts as `nullptr`.
template <std::size_t Input, class Total, class First, class... Rest>
auto add_uses(const Total& total, const First& first, const Rest&... rest) {
  const auto next = [&] {
    if constexpr (First::input != Input) {
      return total;
    } else if constexpr (std::is_null_pointer_v<Total>) {
      return first.gradient;
    } else {
      return total + first.gradient;
    }
  }();
  if constexpr (sizeof...(Rest) == 0) {
    return next;
  } else {
    return add_uses<Input>(next, rest...);
  }
}

template <std::size_t Input, class Trace, class X, class... Uses>
auto gradient_of(const X& x, Pending<Trace>& pending, const hana::basic_tuple<Uses...>& uses) {
  using T = ValueOf<X>;
  [[maybe_unused]] const auto added_to = [&uses](const auto& start) {
    return hana::unpack(uses,
                        [&start](const Uses&... each) { return add_uses<Input>(start, each...); });
  };
  if constexpr ((std::same_as<Uses, ThroughBox> || ...)) {
    return added_to(pending.template gradient<T>(Input, x.sizes()));
  } else if constexpr (((Uses::input == Input) || ...)) {
    return added_to(nullptr);
  } else {
    return constant_node(T{}, x.sizes());
  }
}

template <class First, class... Rest>
auto one_or_tuple(First first, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return std::tuple{std::move(first), std::move(rest)...};
  }
}

template <class Trace, class Y, class G>
auto uses_of_inputs(const Y& y, const G& cotangent, Pending<Trace>& pending) {
  static_assert(Y::rank == G::rank,
                "pleat: the cotangent needs the rank of the function's result; grad needs a result "
                "of rank 0");
  if constexpr (Y::rank == G::rank) {
    if (y.sizes() != cotangent.sizes()) {
      fail(gradient_name,
           {"the cotangent has sizes ", cotangent.sizes(), ", but the result has ", y.sizes()});
    }
    return Backward<Trace>(pending).down(y, pleat::cast<ValueOf<Y>>(cotangent));
  } else {
    return hana::basic_tuple<>{};
  }
}

template <class Enclosing, std::size_t... Is, class F, class G, class... Xs>
auto differentiate(std::index_sequence<Is...> inputs, F& function, const G& cotangent,
                   const Xs&... xs) {
  if constexpr (is_clash<Enclosing>) {
    // Only the type is wanted: it tells the `vjp` further out to try again.
    return one_or_tuple(
        plain_node<ValueOf<Xs>>(op::Detach<Enclosing>{}, xs.sizes(), tree_of(xs))...);
  } else {
    using Own = Trace<F, Enclosing>;
    using Found = typename decltype(call_traced<Own>(inputs, function, xs...))::Trace;
    if constexpr (is_clash<Found>) {
      // The function captures a value of another differentiation, so this one lies inside that.
      return differentiate<typename Found::template Resolved<Own>>(inputs, function, cotangent,
                                                                   xs...);
    } else {
      const auto y = call_traced<Own>(inputs, function, xs...);
      Pending<Own> pending(sizeof...(Xs));
      const auto uses = uses_of_inputs(y, cotangent, pending);
      pending.pull_all();
      return one_or_tuple(gradient_of<Is>(xs, pending, uses)...);
    }
  }
}

}  // namespace detail

/// The lazy gradient of `sum(function(xs...) * cotangent)`: one expression, or a tuple for several
/// inputs.
template <class F, detail::Argument G, Expression... Xs>
  requires(sizeof...(Xs) > 0)
auto vjp(F function, const G& cotangent, const Xs&... xs) {
  static_assert((detail::Inexact<detail::ValueOf<Xs>> && ...),
                "pleat: only floating and complex inputs have gradients");
  const auto& g = detail::as<decltype(detail::element_of<G>())>(cotangent);
  using Enclosing = typename detail::Innermost<typename std::remove_cvref_t<decltype(g)>::Trace,
                                               typename detail::TreeOf<Xs>::Trace...>::type;
  return detail::differentiate<Enclosing>(std::index_sequence_for<Xs...>{}, function, g, xs...);
}

/// The lazy gradient of a function whose result has rank 0.
template <class F, Expression... Xs>
  requires(sizeof...(Xs) > 0)
auto grad(F function, const Xs&... xs) {
  return pleat::vjp(std::move(function), 1.0F, xs...);
}

/// The same values, which every differentiation takes for constants.
template <Expression E>
auto detach(E&& e) {
  return detail::detached(detail::tree_of(std::forward<E>(e)));
}

}  // namespace pleat
