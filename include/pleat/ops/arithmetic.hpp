#pragma once

// Operators and choices. Operands broadcast, and their types promote as in PyTorch.

#include <pleat/array/memory.hpp>

namespace pleat {
namespace detail {

/// Converts the arguments to `In`, and applies `Fn` to give `Out`.
template <class Fn, class In, class Out = In, class... Xs>
auto elementwise(Xs&&... xs) {
  return detail::pointwise<Fn, Out>(no_state, detail::as<In>(std::forward<Xs>(xs))...);
}

/// As in PyTorch, a scalar keeps the precision of a `float` beside a shorter type.
template <class Fn, class T, class... Xs>
auto arithmetic(Xs&&... xs) {
  return detail::pointwise<Fn, T>(
      no_state, detail::as<std::conditional_t<Scalar<Xs> && ShortFloating<T>, float, T>>(
                    std::forward<Xs>(xs))...);
}

/// `true` is all ones in a register, so it must become 1 to be ordered.
template <class Fn, class Out = void, class... Xs>
auto ordering(Xs&&... xs) {
  using T = Common<Xs...>;
  static_assert(!Complex<T>, "pleat: complex numbers have no order");
  using Lanes = std::conditional_t<Boolean<T>, std::uint8_t, RealOf<T>>;
  using Given = std::conditional_t<std::is_void_v<Out>, Lanes, Out>;
  auto result = elementwise<Fn, Lanes, Given>(std::forward<Xs>(xs)...);
  if constexpr (std::is_void_v<Out> && Boolean<T>) {
    return as<bool>(std::move(result));
  } else {
    return result;
  }
}

/// `Fn` picks one of two. A scalar beyond the range on the side `never_picked` is no fault.
template <class Fn, class A, class B>
auto extreme(Fit never_picked, A&& a, B&& b) {
  using T = Common<A, B>;
  return ordering<Fn>(storable<T>(Fn::name, std::forward<A>(a), never_picked),
                      storable<T>(Fn::name, std::forward<B>(b), never_picked));
}

template <class E, class Low, class High>
auto clamped(E&& e, Low&& low, High&& high) {
  using T = Common<E, Low, High>;
  return ordering<fn::Clamp>(std::forward<E>(e),
                             storable<T>("clamp", std::forward<Low>(low), Fit::below),
                             storable<T>("clamp", std::forward<High>(high), Fit::above));
}

template <class Fn, class... Xs>
auto bitwise(Xs&&... xs) {
  using T = Common<Xs...>;
  static_assert(!Inexact<T>, "pleat: & | ^ and ~ need integers or bools");
  return elementwise<Fn, std::conditional_t<Inexact<T>, int, T>>(std::forward<Xs>(xs)...);
}

template <class D, class X>
decltype(auto) update(D&& destination, const X& value) {
  constexpr bool writable = requires { destination.assign(value); };
  static_assert(writable, "pleat: cannot write to a const Tensor");
  if constexpr (writable) destination.assign(value);
  return std::forward<D>(destination);
}

}  // namespace detail

/// Integers wrap; floats saturate to integers, with NaN as 0; complex numbers keep their real part.
template <Element T, Expression E>
auto cast(E&& e) {
  return detail::as<T>(std::forward<E>(e));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator+(A&& a, B&& b) {
  using T = detail::Common<A, B>;
  using Fn = std::conditional_t<detail::Boolean<T>, detail::fn::Or, detail::fn::Add>;
  return detail::arithmetic<Fn, T>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator-(A&& a, B&& b) {
  using T = detail::Common<A, B>;
  static_assert(!detail::Boolean<T>, "pleat: bools cannot be subtracted; use ^ or !");
  return detail::arithmetic<detail::fn::Subtract, T>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator*(A&& a, B&& b) {
  using T = detail::Common<A, B>;
  using Fn = std::conditional_t<detail::Boolean<T>, detail::fn::And, detail::fn::Multiply>;
  return detail::arithmetic<Fn, T>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator/(A&& a, B&& b) {
  using T = detail::InexactOf<detail::Common<A, B>>;
  return detail::arithmetic<detail::fn::Divide, T>(std::forward<A>(a), std::forward<B>(b));
}

template <Expression E>
auto operator-(E&& e) {
  static_assert(!detail::Boolean<detail::ValueOf<E>>, "pleat: a bool cannot be negated; use !");
  return detail::elementwise<detail::fn::Negate, detail::ValueOf<E>>(std::forward<E>(e));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator==(A&& a, B&& b) {
  return detail::elementwise<detail::fn::Equal, detail::Common<A, B>, bool>(std::forward<A>(a),
                                                                            std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator!=(A&& a, B&& b) {
  return detail::elementwise<detail::fn::NotEqual, detail::Common<A, B>, bool>(std::forward<A>(a),
                                                                               std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator<(A&& a, B&& b) {
  return detail::ordering<detail::fn::Less, bool>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator<=(A&& a, B&& b) {
  return detail::ordering<detail::fn::LessEqual, bool>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator>(A&& a, B&& b) {
  return detail::ordering<detail::fn::Greater, bool>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator>=(A&& a, B&& b) {
  return detail::ordering<detail::fn::GreaterEqual, bool>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator&(A&& a, B&& b) {
  return detail::bitwise<detail::fn::And>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator|(A&& a, B&& b) {
  return detail::bitwise<detail::fn::Or>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator^(A&& a, B&& b) {
  return detail::bitwise<detail::fn::Xor>(std::forward<A>(a), std::forward<B>(b));
}

template <Expression E>
auto operator~(E&& e) {
  return detail::bitwise<detail::fn::Not>(std::forward<E>(e));
}

template <Expression E>
auto operator!(E&& e) {
  return detail::elementwise<detail::fn::Not, bool>(std::forward<E>(e));
}

template <detail::Destination D, detail::Argument X>
decltype(auto) operator+=(D&& destination, const X& value) {
  return detail::update(std::forward<D>(destination), destination + value);
}

template <detail::Destination D, detail::Argument X>
decltype(auto) operator-=(D&& destination, const X& value) {
  return detail::update(std::forward<D>(destination), destination - value);
}

template <detail::Destination D, detail::Argument X>
decltype(auto) operator*=(D&& destination, const X& value) {
  return detail::update(std::forward<D>(destination), destination * value);
}

template <detail::Destination D, detail::Argument X>
decltype(auto) operator/=(D&& destination, const X& value) {
  return detail::update(std::forward<D>(destination), destination / value);
}

template <Expression C, detail::Argument A, detail::Argument B>
auto where(C&& condition, A&& yes, B&& no) {
  static_assert(detail::Boolean<detail::ValueOf<C>>,
                "pleat: the condition of where must be a bool expression");
  using T = detail::Common<A, B>;
  return detail::pointwise<detail::fn::Where, T>(
      detail::no_state, detail::as<bool>(std::forward<C>(condition)),
      detail::as<T>(detail::storable<T>("where", std::forward<A>(yes))),
      detail::as<T>(detail::storable<T>("where", std::forward<B>(no))));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto minimum(A&& a, B&& b) {
  return detail::extreme<detail::fn::Minimum>(detail::Fit::above, std::forward<A>(a),
                                              std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto maximum(A&& a, B&& b) {
  return detail::extreme<detail::fn::Maximum>(detail::Fit::below, std::forward<A>(a),
                                              std::forward<B>(b));
}

template <Expression E, detail::Argument Low, detail::Argument High>
auto clamp(E&& e, Low&& low, High&& high) {
  return detail::clamped(std::forward<E>(e), std::forward<Low>(low), std::forward<High>(high));
}

/// Three of one type would otherwise choose `std::clamp`, wherever that is visible.
template <Expression E>
auto clamp(const E& e, const E& low, const E& high) {
  return detail::clamped(e, low, high);
}

template <Expression E>
auto relu(E&& e) {
  return detail::ordering<detail::fn::Relu>(std::forward<E>(e));
}

/// Applies the user's scalar function inside the loop. It must be pure, but may throw.
template <class F, Expression... Es>
  requires(sizeof...(Es) > 0 && std::invocable<const F&, detail::ValueOf<Es>...>)
auto map(F function, Es&&... es) {
  using T = std::remove_cvref_t<std::invoke_result_t<const F&, detail::ValueOf<Es>...>>;
  static_assert(Element<T>, "pleat: the function of map must return an element type");
  static_assert(sizeof...(Es) <= detail::max_operands, "pleat: map takes at most 16 expressions");
  (detail::check_untraced<Es>(), ...);
  return detail::pointwise<detail::fn::Map<F>, T>(detail::state_of(std::move(function)),
                                                  detail::formula_of(std::forward<Es>(es))...);
}

}  // namespace pleat
