#pragma once

// The cotangent of one operand of a numbered term, as a term.
//
//   by x of Sin(Multiply(x, w))  ->  Multiply(Multiply(g, Cos(Multiply(x, w))), w)

#include <pleat/core/promotion.hpp>
#include <pleat/plan/elementary_derivatives.hpp>
#include <pleat/plan/number.hpp>

namespace pleat::detail {
namespace symbolic {

/// A cotangent that is zero, and one that passes through a function without a rule.
struct Zero {};
struct Missing {};

template <class A, class B>
auto sum_of(A a, B b) {
  if constexpr (std::same_as<A, Missing> || std::same_as<B, Zero>) {
    return a;
  } else if constexpr (std::same_as<B, Missing> || std::same_as<A, Zero>) {
    return b;
  } else {
    return a + b;
  }
}

struct Sum {
  auto operator()(auto a, auto b) const { return symbolic::sum_of(a, b); }
};

/// Short floats are differentiated as `float`.
template <class A>
using Widened = As<std::conditional_t<ShortFloating<TypeOf<A>>, float, TypeOf<A>>, A>;

template <std::size_t I, class G, class Y, class T>
G pull_to(Read<T, I> /*operand*/, G g, Y /*y*/) {
  return g;
}

/// `g` is the cotangent of the term, and `y` its value.
template <std::size_t I, class G, class Y, class Fn, class T, class... Arguments>
auto pull_to(Apply<Fn, T, Arguments...> term, G g, Y y);

template <std::size_t I, std::size_t K, class Fn, class Argument, class... Values>
auto pull_through(Values... values) {
  if constexpr (((Argument::reads >> I) & 1U) == 0 || !Inexact<TypeOf<Argument>> || Flat<Fn>) {
    return Zero{};
  } else if constexpr (fn::FromUser<Fn>) {
    return Missing{};
  } else {
    const auto g = as<AccumulatorOf<TypeOf<Argument>>>(symbolic::derivative<K>(Fn{}, values...));
    return symbolic::pull_to<I>(Argument{}, g, Argument{});
  }
}

template <std::size_t I, class G, class Y, class Fn, class T, class... Arguments, std::size_t... Ks>
auto pull_through_each(Apply<Fn, T, Arguments...> /*term*/, std::index_sequence<Ks...> /*each*/) {
  using Parts = hana::basic_tuple<decltype(symbolic::pull_through<I, Ks, Fn, Arguments>(
      G{}, Widened<Y>{}, Widened<Arguments>{}...))...>;
  return hana::fold_left(Parts{}, Zero{}, Sum{});
}

template <std::size_t I, class G, class Y, class Fn, class T, class... Arguments>
auto pull_to(Apply<Fn, T, Arguments...> term, G /*g*/, Y /*y*/) {
  return symbolic::pull_through_each<I, G, Y>(term, std::index_sequence_for<Arguments...>{});
}

}  // namespace symbolic

/// The operands that come before the term's own in a cotangent: `g`, and the term's value.
inline constexpr std::size_t added_by_derivative = 2;

template <std::size_t I, class Term, class T = typename Term::value_type>
using CotangentOf = decltype(symbolic::pull_to<I + added_by_derivative>(
    typename Renumber<Shift<added_by_derivative>, Term>::type{}, Read<AccumulatorOf<T>, 0>{},
    Read<T, 1>{}));

}  // namespace pleat::detail
