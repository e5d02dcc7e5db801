#pragma once

// The chain rule for the functions of `kernel/elementary.inl` and `kernel/selections.inl`.

#include <pleat/plan/derivatives.hpp>

namespace pleat::detail::symbolic {

inline constexpr auto log_two = num<0.6931471805599453>;

// clang-format off
template <std::size_t> auto derivative(fn::Tan,   auto g, auto y, auto)   { return g * conj(one + call<fn::Square>(y)); }
template <std::size_t> auto derivative(fn::Asin,  auto g, auto,   auto x) { return g / conj(call<fn::Sqrt>((one - x) * (one + x))); }
template <std::size_t> auto derivative(fn::Acos,  auto g, auto,   auto x) { return -g / conj(call<fn::Sqrt>((one - x) * (one + x))); }
template <std::size_t> auto derivative(fn::Atan,  auto g, auto,   auto x) { return g / conj(one + call<fn::Square>(x)); }
template <std::size_t> auto derivative(fn::Sinh,  auto g, auto,   auto x) { return g * conj(call<fn::Cosh>(x)); }
template <std::size_t> auto derivative(fn::Cosh,  auto g, auto,   auto x) { return g * conj(call<fn::Sinh>(x)); }
template <std::size_t> auto derivative(fn::Asinh, auto g, auto,   auto x) { return g / conj(call<fn::Sqrt>(one + call<fn::Square>(x))); }
template <std::size_t> auto derivative(fn::Acosh, auto g, auto,   auto x) { return g / conj(call<fn::Sqrt>(x - one) * call<fn::Sqrt>(x + one)); }
template <std::size_t> auto derivative(fn::Atanh, auto g, auto,   auto x) { return g / conj((one - x) * (one + x)); }
template <std::size_t> auto derivative(fn::Expm1, auto g, auto y, auto)   { return g * conj(y + one); }
template <std::size_t> auto derivative(fn::Log1p, auto g, auto,   auto x) { return g / conj(one + x); }
template <std::size_t> auto derivative(fn::Log2,  auto g, auto,   auto x) { return g / conj(x * log_two); }
template <std::size_t> auto derivative(fn::Log10, auto g, auto,   auto x) { return g / conj(x * num<2.302585092994046>); }
template <std::size_t> auto derivative(fn::Exp2,  auto g, auto y, auto)   { return g * conj(y * log_two); }
template <std::size_t> auto derivative(fn::Erfc,  auto g, auto y, auto x) { return -derivative<0>(fn::Erf{}, g, y, x); }

template <std::size_t K> auto derivative(fn::Hypot,      auto g, auto y, auto a, auto b) { return g * (pick<K>(a, b) / y); }
template <std::size_t K> auto derivative(fn::LogAddExp,  auto g, auto,   auto a, auto b) { return g * call<fn::Sigmoid>(pick<K>(a - b, b - a)); }
template <std::size_t>   auto derivative(fn::ReplaceNan, auto g, auto,   auto x, auto)   { return where(equal(x, x), g, zero); }
// clang-format on

template <std::size_t K>
auto derivative(fn::Atan2, auto g, auto, auto y, auto x) {
  const auto squares = call<fn::Square>(x) + call<fn::Square>(y);
  return where(equal(squares, zero), zero, g * (pick<K>(x, -y) / squares));
}

template <std::size_t K>
auto derivative(fn::CopySign, auto g, auto y, auto size, auto) {
  return pick<K>(g * (call<fn::Sign>(y) * call<fn::Sign>(size)), zero);
}

template <std::size_t K>
auto derivative(fn::Lerp, auto g, auto, auto from, auto to, auto weight) {
  return g * pick<K>(one - weight, weight, to - from);
}

template <std::size_t, class X>
auto derivative(fn::NanToNum, auto g, auto, X, auto, auto, auto) {
  return where(Apply<fn::IsFinite, bool, X>{}, g, zero);
}

template <std::size_t>
auto derivative(fn::Gelu, auto g, auto, auto x) {
  const auto below = num<0.5> * (one + call<fn::Erf>(x * num<0.7071067811865476>));
  const auto density = num<0.3989422804014327> * call<fn::Exp>(num<-0.5> * call<fn::Square>(x));
  return g * (below + x * density);
}

template <std::size_t>
auto derivative(fn::Silu, auto g, auto y, auto x) {
  const auto gate = call<fn::Sigmoid>(x);
  return g * (gate + y * (one - gate));
}

template <std::size_t>
auto derivative(fn::Softplus, auto g, auto, auto x) {
  return where(less(num<20.0>, x), g, g * call<fn::Sigmoid>(x));
}

}  // namespace pleat::detail::symbolic
