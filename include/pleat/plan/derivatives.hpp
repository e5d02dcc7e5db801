#pragma once

// The chain rule for each elementwise function: `derivative<K>(fn, g, y, arguments...)` is the
// cotangent of argument `K`, where `g` is that of the result `y`. Kinks and complex numbers follow
// PyTorch.

#include <pleat/plan/symbolic.hpp>

namespace pleat::detail::symbolic {

/// Functions whose derivative is zero wherever it exists.
template <class Fn>
concept Flat = OneOf<Fn, fn::Floor, fn::Ceil, fn::Round, fn::Trunc, fn::Sign, fn::FloorDivide>;

inline constexpr auto zero = num<0.0>;
inline constexpr auto one = num<1.0>;
inline constexpr auto two = num<2.0>;

template <std::size_t K, class First, class... Rest>
auto pick(First first, Rest... rest) {
  if constexpr (K == 0) {
    return first;
  } else {
    return symbolic::pick<K - 1>(rest...);
  }
}

// clang-format off
template <std::size_t>   auto derivative(fn::Cast,      auto g, auto,   auto)           { return g; }
template <std::size_t>   auto derivative(fn::Add,       auto g, auto,   auto,   auto)   { return g; }
template <std::size_t K> auto derivative(fn::Subtract,  auto g, auto,   auto,   auto)   { return pick<K>(g, -g); }
template <std::size_t K> auto derivative(fn::Multiply,  auto g, auto,   auto a, auto b) { return g * conj(pick<K>(b, a)); }
template <std::size_t K> auto derivative(fn::Divide,    auto g, auto y, auto,   auto b) { return pick<K>(g / conj(b), -g * conj(y / b)); }
template <std::size_t K> auto derivative(fn::Remainder, auto g, auto,   auto a, auto b) { return pick<K>(g, -g * call<fn::FloorDivide>(a, b)); }

template <std::size_t> auto derivative(fn::Negate,  auto g, auto,   auto)   { return -g; }
template <std::size_t> auto derivative(fn::Conj,    auto g, auto,   auto)   { return conj(g); }
template <std::size_t> auto derivative(fn::Square,  auto g, auto,   auto x) { return g * conj(two * x); }
template <std::size_t> auto derivative(fn::Sqrt,    auto g, auto y, auto)   { return g / conj(two * y); }
template <std::size_t> auto derivative(fn::Rsqrt,   auto g, auto y, auto x) { return g * conj(num<-0.5> * y / x); }
template <std::size_t> auto derivative(fn::Exp,     auto g, auto y, auto)   { return g * conj(y); }
template <std::size_t> auto derivative(fn::Log,     auto g, auto,   auto x) { return g / conj(x); }
template <std::size_t> auto derivative(fn::Sin,     auto g, auto,   auto x) { return g * conj(call<fn::Cos>(x)); }
template <std::size_t> auto derivative(fn::Cos,     auto g, auto,   auto x) { return g * conj(-call<fn::Sin>(x)); }
template <std::size_t> auto derivative(fn::Tanh,    auto g, auto y, auto)   { return g * conj(one - call<fn::Square>(y)); }
template <std::size_t> auto derivative(fn::Sigmoid, auto g, auto y, auto)   { return g * conj(y * (one - y)); }
template <std::size_t> auto derivative(fn::Relu,    auto g, auto,   auto x) { return where(at_most(x, zero), zero, g); }
// clang-format on

template <std::size_t>
auto derivative(fn::Erf, auto g, auto, auto x) {
  constexpr auto two_over_root_pi = num<1.1283791670955126>;
  return g * (two_over_root_pi * call<fn::Exp>(-call<fn::Square>(x)));
}

template <std::size_t, class X>
auto derivative(fn::Abs, auto g, auto y, X x) {
  using T = TypeOf<X>;
  if constexpr (Complex<T>) {
    return where(equal(y, zero), zero, as<T>(g) * (x / y));
  } else {
    return where(less(zero, x), g, where(less(x, zero), -g, zero));
  }
}

template <std::size_t, class G, class X>
auto derivative(fn::Imag, G, auto, X) {
  return Binary<fn::MakeComplex, Number<TypeOf<G>, 0>, G, TypeOf<X>>{};
}

template <std::size_t K, class G>
auto derivative(fn::MakeComplex, G g, auto, auto, auto) {
  return pick<K>(g, Apply<fn::Imag, RealOf<TypeOf<G>>, G>{});
}

template <std::size_t K>
auto derivative(fn::Where, auto g, auto, auto condition, auto, auto) {
  return pick<K - 1>(where(condition, g, zero), where(condition, zero, g));
}

/// A tie gives each side half.
template <std::size_t K, OneOf<fn::Maximum, fn::Minimum> Fn>
auto derivative(Fn, auto g, auto, auto a, auto b) {
  const auto loses =
      pick < (K == 0) == std::same_as<Fn, fn::Maximum> ? 0 : 1 > (less(a, b), less(b, a));
  return where(loses, zero, where(equal(a, b), g * num<0.5>, g));
}

template <std::size_t K>
auto derivative(fn::Clamp, auto g, auto, auto x, auto low, auto high) {
  return where(pick<K>(at_most(low, x) & at_most(x, high), less(x, low) & less(low, high),
                       less(high, x) | less(high, low)),
               g, zero);
}

template <std::size_t K, OneOf<fn::Pow, fn::PowBy> Fn, class Exponent>
auto derivative(Fn, auto g, auto y, auto base, Exponent exponent) {
  if constexpr (K == 0) {
    // The branch that is not taken must stay finite too, for the next derivative.
    const auto is_flat = equal(exponent, zero);
    return where(is_flat, zero,
                 g * conj(exponent * call<Fn>(base, where(is_flat, zero, exponent - one))));
  } else {
    const auto vanishes = equal(base, zero) & at_most(zero, as<RealOf<TypeOf<Exponent>>>(exponent));
    return g * conj(where(vanishes, zero, y * call<fn::Log>(base)));
  }
}

}  // namespace pleat::detail::symbolic
