#pragma once

#include <pleat/ops/arithmetic.hpp>

namespace pleat {
namespace detail {

/// Integers and bools become `float`.
template <class Fn, class E>
auto inexact_function(E&& e) {
  return elementwise<Fn, InexactOf<ValueOf<E>>>(std::forward<E>(e));
}

/// The identity on the types for which `Changes` is false.
template <class Fn, bool Changes, class E>
auto function_if(E&& e) {
  if constexpr (Changes) {
    return elementwise<Fn, ValueOf<E>>(std::forward<E>(e));
  } else {
    return FormulaOf<E>(detail::formula_of(std::forward<E>(e)));
  }
}

template <class Fn, class E>
auto rounding(E&& e) {
  static_assert(!Complex<ValueOf<E>>, "pleat: complex numbers cannot be rounded");
  return function_if<Fn, Floating<ValueOf<E>>>(std::forward<E>(e));
}

template <class Fn, class A, class B>
auto dividing(A&& a, B&& b) {
  using T = Common<A, B>;
  static_assert(Integer<T> || Floating<T>, "pleat: floor_divide and remainder need real numbers");
  if constexpr (Integer<T> && Scalar<B>) fitted<T>(Fn::name, b);
  return elementwise<Fn, RealOf<T>>(std::forward<A>(a), std::forward<B>(b));
}

}  // namespace detail

// clang-format off
template <Expression E> auto sqrt(E&& e)    { return detail::inexact_function<detail::fn::Sqrt>(std::forward<E>(e)); }
template <Expression E> auto rsqrt(E&& e)   { return detail::inexact_function<detail::fn::Rsqrt>(std::forward<E>(e)); }
template <Expression E> auto exp(E&& e)     { return detail::inexact_function<detail::fn::Exp>(std::forward<E>(e)); }
template <Expression E> auto log(E&& e)     { return detail::inexact_function<detail::fn::Log>(std::forward<E>(e)); }
template <Expression E> auto sin(E&& e)     { return detail::inexact_function<detail::fn::Sin>(std::forward<E>(e)); }
template <Expression E> auto cos(E&& e)     { return detail::inexact_function<detail::fn::Cos>(std::forward<E>(e)); }
template <Expression E> auto tanh(E&& e)    { return detail::inexact_function<detail::fn::Tanh>(std::forward<E>(e)); }
template <Expression E> auto sigmoid(E&& e) { return detail::inexact_function<detail::fn::Sigmoid>(std::forward<E>(e)); }
template <Expression E> auto floor(E&& e)   { return detail::rounding<detail::fn::Floor>(std::forward<E>(e)); }
template <Expression E> auto ceil(E&& e)    { return detail::rounding<detail::fn::Ceil>(std::forward<E>(e)); }
/// Ties go to the even neighbour.
template <Expression E> auto round(E&& e)   { return detail::rounding<detail::fn::Round>(std::forward<E>(e)); }
// clang-format on

template <Expression E>
auto erf(E&& e) {
  static_assert(!detail::Complex<detail::ValueOf<E>>, "pleat: erf needs real numbers");
  return detail::elementwise<detail::fn::Erf,
                             detail::RealOf<detail::InexactOf<detail::ValueOf<E>>>>(
      std::forward<E>(e));
}

template <Expression E>
auto abs(E&& e) {
  using T = detail::ValueOf<E>;
  static_assert(!detail::Boolean<T>, "pleat: abs needs numbers, not bools");
  return detail::elementwise<detail::fn::Abs, T, detail::RealOf<T>>(std::forward<E>(e));
}

template <Expression E>
auto square(E&& e) {
  using T = detail::ValueOf<E>;
  return detail::elementwise<detail::fn::Square, std::conditional_t<detail::Boolean<T>, Index, T>>(
      std::forward<E>(e));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto pow(A&& base, B&& exponent) {
  using T = detail::Common<A, B>;
  static_assert(!detail::Boolean<T>, "pleat: pow needs numbers, not bools");
  if constexpr (detail::Integer<T> && detail::Scalar<B>) {
    // A base may wrap, as a product does, but an exponent that wrapped would give another power.
    if (exponent > 0) detail::fitted<T>("pow", exponent);
  }
  if constexpr (detail::Integer<T> && std::signed_integral<std::remove_cvref_t<B>>) {
    detail::require_at_least("pow", "the exponent of an integer", exponent, 0);
  }
  using Fn = std::conditional_t<detail::Floating<T> && detail::Scalar<B>, detail::fn::PowBy,
                                detail::fn::Pow>;
  return detail::arithmetic<Fn, T>(std::forward<A>(base), std::forward<B>(exponent));
}

/// An integer divided by zero gives 0.
template <class A, class B>
  requires detail::Arguments<A, B>
auto floor_divide(A&& a, B&& b) {
  return detail::dividing<detail::fn::FloorDivide>(std::forward<A>(a), std::forward<B>(b));
}

/// It has the sign of the divisor. An integer divided by zero gives 0.
template <class A, class B>
  requires detail::Arguments<A, B>
auto remainder(A&& a, B&& b) {
  return detail::dividing<detail::fn::Remainder>(std::forward<A>(a), std::forward<B>(b));
}

template <Expression E>
auto isnan(E&& e) {
  if constexpr (detail::Inexact<detail::ValueOf<E>>) {
    return detail::elementwise<detail::fn::IsNan, detail::ValueOf<E>, bool>(std::forward<E>(e));
  } else {
    return detail::literal_of(false, e.sizes());
  }
}

template <Expression E>
auto real(E&& e) {
  return pleat::cast<detail::RealOf<detail::ValueOf<E>>>(std::forward<E>(e));
}

template <Expression E>
auto imag(E&& e) {
  using T = detail::ComplexOf<detail::ValueOf<E>>;
  static_assert(detail::Complex<detail::ValueOf<E>>, "pleat: imag needs complex numbers");
  return detail::elementwise<detail::fn::Imag, T, detail::RealOf<T>>(std::forward<E>(e));
}

template <Expression E>
auto conj(E&& e) {
  return detail::function_if<detail::fn::Conj, detail::Complex<detail::ValueOf<E>>>(
      std::forward<E>(e));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto complex(A&& real_part, B&& imaginary_part) {
  static_assert(detail::Floating<detail::Common<A, B>>, "pleat: complex needs two floating parts");
  using T = detail::ComplexOf<detail::Common<A, B>>;
  return detail::elementwise<detail::fn::MakeComplex, detail::RealOf<T>, T>(
      std::forward<A>(real_part), std::forward<B>(imaginary_part));
}

}  // namespace pleat
