#pragma once

// `vjp` calls the function on variables, and `src/grad/` walks the graph that it returns.

#include <pleat/array/evaluate.hpp>
#include <pleat/ops/moves.hpp>
#include <pleat/ops/stage.hpp>
#include <tuple>

namespace pleat {
namespace detail {

template <class X>
struct EachInput : std::type_identity<X> {};
template <class R>
  requires ExpressionRange<const R>
struct EachInput<R> : std::type_identity<PartOf<const R>> {};

/// A `Lazy` alone makes no differentiation a nested one.
template <class Trace>
using Visible = std::conditional_t<Trace::depth == 0, Untraced, Trace>;

/// `make(e)` of an expression, or a vector of that for a range.
template <class X, class Make>
auto for_each_input(const X& x, const Make& make) {
  if constexpr (Expression<X>) {
    return make(x);
  } else {
    std::vector<decltype(make(*std::ranges::begin(x)))> all;
    all.reserve(static_cast<std::size_t>(std::ranges::distance(x)));
    for (const auto& e : x) all.push_back(make(e));
    return all;
  }
}

template <class Own>
struct MakeVariable {
  Differentiation& differentiation;

  template <class E>
  auto operator()(const E& x) const {
    using T = ValueOf<E>;
    return with_extents_of<FormulaOf<E>>(
        read_node<T, E::rank, Own>(differentiation.add_variable(node_as<T>(x))));
  }
};

template <class Enclosing>
struct TakeGradient {
  Differentiation& differentiation;

  template <class E>
  auto operator()(const E& /*x*/) const {
    using T = ValueOf<E>;
    auto gradient = with_extents_of<FormulaOf<E>>(
        read_node<AccumulatorOf<T>, E::rank, Enclosing>(differentiation.next_gradient()));
    return FormulaAs<T, decltype(gradient)>(detail::as<T>(std::move(gradient)));
  }
};

/// Braces keep the variables in the order of the inputs.
template <class Own, class F, class... Xs>
auto call_traced(Differentiation& differentiation, F& function, const Xs&... xs) {
  const MakeVariable<Own> make{differentiation};
  std::tuple<decltype(for_each_input(xs, make))...> variables{for_each_input(xs, make)...};
  using Result = decltype(std::apply(function, std::move(variables)));
  constexpr bool is_lazy = Expression<Result>;
  static_assert(is_lazy, "pleat: the function must return an expression; drop item()");
  if constexpr (is_lazy) {
    return pleat::identity(std::apply(function, std::move(variables)));
  } else {
    return detail::as<float>(std::conditional_t<is_lazy, Result, float>{});
  }
}

template <class Enclosing, class Value, class... Xs>
auto value_and_gradients(Differentiation& differentiation, Value value, const Xs&... xs) {
  const TakeGradient<Enclosing> take{differentiation};
  return std::tuple<Value, decltype(for_each_input(xs, take))...>{std::move(value),
                                                                  for_each_input(xs, take)...};
}

/// A tuple of the function's value and each gradient.
template <class Enclosing, class F, class G, class... Xs>
auto differentiate(F& function, const G& cotangent, const Xs&... xs) {
  using Own = std::conditional_t<is_clash<Enclosing>, Enclosing, Trace<F, Enclosing>>;
  using Y = decltype(call_traced<Own>(std::declval<Differentiation&>(), function, xs...));
  using Found = typename Y::Trace;
  if constexpr (is_clash<Found> && !is_clash<Enclosing>) {
    // The function captures a value of another differentiation, so this one lies inside that. If
    // that is still a clash, the result's type tells the `vjp` further out to try again.
    return differentiate<decltype(resolve_clash<Own>(Found{}))>(function, cotangent, xs...);
  } else {
    static_assert(Y::rank == G::rank,
                  "pleat: the cotangent needs the rank of the function's result; grad needs a "
                  "result of rank 0");
    using T = ValueOf<Y>;
    using ValueTrace = std::conditional_t<std::same_as<Found, Own>, Enclosing,
                                          Innermost<Enclosing, Visible<Found>>>;
    Differentiation differentiation;
    const Handle y = node_of(call_traced<Own>(differentiation, function, xs...));
    differentiation.pull_back(y, node_as<AccumulatorOf<T>>(cotangent));
    return value_and_gradients<Enclosing>(differentiation, read_node<T, Y::rank, ValueTrace>(y),
                                          xs...);
  }
}

template <class F, class G, class... Xs>
auto value_and_vjp(F& function, const G& cotangent, const Xs&... xs) {
  static_assert((Inexact<ValueOf<typename EachInput<Xs>::type>> && ...),
                "pleat: only floating and complex inputs have gradients");
  const auto& g = detail::as<typename ElementOf<G>::type>(cotangent);
  using Enclosing =
      Visible<Innermost<TraceOf<decltype(g)>, TraceOf<typename EachInput<Xs>::type>...>>;
  return differentiate<Enclosing>(function, g, xs...);
}

struct DropValue {
  template <class Value, class First, class... Rest>
  auto operator()(Value&& /*value*/, First first, Rest... rest) const {
    if constexpr (sizeof...(Rest) == 0) {
      return first;
    } else {
      return std::tuple{std::move(first), std::move(rest)...};
    }
  }
};

namespace types {

struct ValueAndGrad {
  template <class F, Expressions... Xs>
    requires(sizeof...(Xs) > 0)
  auto operator()(F function, const Xs&... xs) const {
    return detail::value_and_vjp(function, 1.0F, xs...);
  }
};

}  // namespace types
}  // namespace detail

/// The lazy gradient of `sum(function(xs...) * cotangent)`: one expression, or a tuple for several
/// inputs. The gradient of a range of expressions is a `std::vector` of them.
template <class F, detail::Argument G, detail::Expressions... Xs>
  requires(sizeof...(Xs) > 0)
auto vjp(F function, const G& cotangent, const Xs&... xs) {
  return std::apply(detail::DropValue{}, detail::value_and_vjp(function, cotangent, xs...));
}

/// The lazy gradient of a function whose result has rank 0.
template <class F, detail::Expressions... Xs>
  requires(sizeof...(Xs) > 0)
auto grad(F function, const Xs&... xs) {
  return pleat::vjp(std::move(function), 1.0F, xs...);
}

/// A tuple of the value of such a function, and then the gradient of each input.
inline constexpr detail::ValueAndGrad value_and_grad;

/// The same values, which every differentiation takes for constants.
template <Expression E>
auto detach(E&& e) {
  return detail::detached(detail::formula_of(std::forward<E>(e)));
}

}  // namespace pleat
