#pragma once

// The rest of `<cmath>`, and the elementwise words that NumPy and PyTorch add to it.

#include <pleat/ops/maths.hpp>
#include <pleat/ops/stage.hpp>

namespace pleat {
namespace detail {

/// Integers and bools become `float`.
template <class Fn, class... Xs>
auto real_function(Xs&&... xs) {
  using T = InexactOf<Common<Xs...>>;
  static_assert(!Complex<T>, "pleat: this function needs real numbers");
  return detail::arithmetic<Fn, RealOf<T>>(std::forward<Xs>(xs)...);
}

/// A test whose answer is `Otherwise` for all integers and bools.
template <class Fn, bool Otherwise, class E>
auto classified(E&& e) {
  if constexpr (Inexact<ValueOf<E>>) {
    return detail::elementwise<Fn, ValueOf<E>, bool>(std::forward<E>(e));
  } else {
    return detail::literal_of(Otherwise, e.sizes());
  }
}

}  // namespace detail

// clang-format off
template <Expression E> auto tan(E&& e)      { return detail::inexact_function<detail::fn::Tan>(std::forward<E>(e)); }
template <Expression E> auto asin(E&& e)     { return detail::inexact_function<detail::fn::Asin>(std::forward<E>(e)); }
template <Expression E> auto acos(E&& e)     { return detail::inexact_function<detail::fn::Acos>(std::forward<E>(e)); }
template <Expression E> auto atan(E&& e)     { return detail::inexact_function<detail::fn::Atan>(std::forward<E>(e)); }
template <Expression E> auto sinh(E&& e)     { return detail::inexact_function<detail::fn::Sinh>(std::forward<E>(e)); }
template <Expression E> auto cosh(E&& e)     { return detail::inexact_function<detail::fn::Cosh>(std::forward<E>(e)); }
template <Expression E> auto asinh(E&& e)    { return detail::inexact_function<detail::fn::Asinh>(std::forward<E>(e)); }
template <Expression E> auto acosh(E&& e)    { return detail::inexact_function<detail::fn::Acosh>(std::forward<E>(e)); }
template <Expression E> auto atanh(E&& e)    { return detail::inexact_function<detail::fn::Atanh>(std::forward<E>(e)); }
template <Expression E> auto expm1(E&& e)    { return detail::inexact_function<detail::fn::Expm1>(std::forward<E>(e)); }
template <Expression E> auto log1p(E&& e)    { return detail::inexact_function<detail::fn::Log1p>(std::forward<E>(e)); }
template <Expression E> auto log2(E&& e)     { return detail::inexact_function<detail::fn::Log2>(std::forward<E>(e)); }
template <Expression E> auto log10(E&& e)    { return detail::inexact_function<detail::fn::Log10>(std::forward<E>(e)); }
template <Expression E> auto exp2(E&& e)     { return detail::inexact_function<detail::fn::Exp2>(std::forward<E>(e)); }
template <Expression E> auto erfc(E&& e)     { return detail::real_function<detail::fn::Erfc>(std::forward<E>(e)); }
template <Expression E> auto trunc(E&& e)    { return detail::rounding<detail::fn::Trunc>(std::forward<E>(e)); }
template <Expression E> auto isfinite(E&& e) { return detail::classified<detail::fn::IsFinite, true>(std::forward<E>(e)); }
template <Expression E> auto isinf(E&& e)    { return detail::classified<detail::fn::IsInf, false>(std::forward<E>(e)); }
// clang-format on

template <Expression E>
auto signbit(E&& e) {
  using T = detail::InexactOf<detail::ValueOf<E>>;
  static_assert(!detail::Complex<T>, "pleat: signbit needs real numbers");
  return detail::elementwise<detail::fn::SignBit, detail::RealOf<T>, bool>(std::forward<E>(e));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto atan2(A&& y, B&& x) {
  return detail::real_function<detail::fn::Atan2>(std::forward<A>(y), std::forward<B>(x));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto hypot(A&& a, B&& b) {
  return detail::real_function<detail::fn::Hypot>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto copysign(A&& size, B&& sign) {
  return detail::real_function<detail::fn::CopySign>(std::forward<A>(size), std::forward<B>(sign));
}

/// `from` at a weight of 0, and `to` at 1.
template <class A, class B, class W>
  requires detail::Arguments<A, B, W>
auto lerp(const A& from, const B& to, const W& weight) {
  if constexpr (detail::Complex<detail::Common<A, B, W>>) {
    using T = detail::Common<A, B, W>;
    return from + weight * (detail::as<T>(to) - from);
  } else {
    return detail::real_function<detail::fn::Lerp>(from, to, weight);
  }
}

namespace detail::types {

struct SignOf {
  template <Expression E>
  auto operator()(E&& e) const {
    static_assert(!Complex<ValueOf<E>>, "pleat: sign needs real numbers");
    return detail::function_if < fn::Sign,
           Integer<ValueOf<E>> || Floating < ValueOf < E >>> (std::forward<E>(e));
  }
};

struct ReciprocalOf {
  template <Expression E>
  auto operator()(E&& e) const {
    return 1 / std::forward<E>(e);
  }
};

struct LogOfSummedPowers {
  template <class A, class B>
    requires Arguments<A, B>
  auto operator()(A&& a, B&& b) const {
    return detail::real_function<fn::LogAddExp>(std::forward<A>(a), std::forward<B>(b));
  }
};

struct AngleOf {
  template <Expression E>
  auto operator()(const E& e) const {
    if constexpr (Complex<ValueOf<E>>) {
      return pleat::atan2(pleat::imag(e), pleat::real(e));
    } else {
      // Adding zero turns -0, whose angle is 0, into 0.
      return pleat::atan2(0, detail::as<InexactOf<ValueOf<E>>>(e) + 0);
    }
  }
};

template <class Fn>
struct Activation {
  template <Expression E>
  auto operator()(E&& e) const {
    constexpr bool is_floating = Floating<ValueOf<E>>;
    static_assert(is_floating, "pleat: gelu, silu and softplus need floating elements");
    return detail::elementwise<Fn, RealOf<InexactOf<ValueOf<E>>>>(std::forward<E>(e));
  }
};

struct MakeFinite {
  /// By default an infinity becomes the largest number of its sign.
  template <Expression E, class T = RealOf<InexactOf<ValueOf<E>>>>
  auto operator()(const E& e, double nan = 0, double posinf = largest_of<T>,
                  double neginf = -largest_of<T>) const {
    if constexpr (Complex<ValueOf<E>>) {
      return pleat::complex((*this)(pleat::real(e), nan, posinf, neginf),
                            (*this)(pleat::imag(e), nan, posinf, neginf));
    } else if constexpr (Floating<ValueOf<E>>) {
      return detail::elementwise<fn::NanToNum, T>(e, fitted<T>("nan_to_num", nan),
                                                  fitted<T>("nan_to_num", posinf),
                                                  fitted<T>("nan_to_num", neginf));
    } else {
      return FormulaOf<E>(detail::formula_of(e));
    }
  }
};

}  // namespace detail::types

/// -1, 0 or 1, and 0 for NaN.
inline constexpr detail::SignOf sign;
inline constexpr detail::ReciprocalOf reciprocal;
/// `log(exp(a) + exp(b))`, without overflow.
inline constexpr detail::LogOfSummedPowers logaddexp;
/// The argument of a complex number; 0 or pi for a real one.
inline constexpr detail::AngleOf angle;
/// `nan_to_num(e, nan = 0[, posinf[, neginf]])`
inline constexpr detail::MakeFinite nan_to_num;

/// `x * (1 + erf(x / sqrt(2))) / 2`
inline constexpr detail::Activation<detail::fn::Gelu> gelu;
/// `x * sigmoid(x)`
inline constexpr detail::Activation<detail::fn::Silu> silu;
/// `log(1 + exp(x))`, or `x` above 20.
inline constexpr detail::Activation<detail::fn::Softplus> softplus;

}  // namespace pleat
