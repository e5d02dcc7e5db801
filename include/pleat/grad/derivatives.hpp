#pragma once

// The chain rule for each elementwise function: `derivative<K>(fn, g, y, arguments...)` is the
// cotangent of argument `K`, where `g` is that of the result `y`. Kinks and complex numbers follow
// PyTorch.

#include <pleat/ops/maths.hpp>
#include <tuple>

namespace pleat::detail {

/// Functions whose derivative is zero wherever it exists.
template <class Fn>
concept Flat = OneOf<Fn, fn::Floor, fn::Ceil, fn::Round, fn::FloorDivide>;

template <std::size_t K, OneOf<fn::Cast, fn::Add> Fn>
auto derivative(Fn, const auto& g, const auto&...) {
  return g;
}

template <std::size_t K>
auto derivative(fn::Subtract, const auto& g, const auto&...) {
  if constexpr (K == 0) {
    return g;
  } else {
    return -g;
  }
}

template <std::size_t K>
auto derivative(fn::Multiply, const auto& g, const auto&, const auto& a, const auto& b) {
  if constexpr (K == 0) {
    return g * pleat::conj(b);
  } else {
    return g * pleat::conj(a);
  }
}

template <std::size_t K>
auto derivative(fn::Divide, const auto& g, const auto& y, const auto&, const auto& b) {
  if constexpr (K == 0) {
    return g / pleat::conj(b);
  } else {
    return -g * pleat::conj(y / b);
  }
}

// clang-format off
template <std::size_t> auto derivative(fn::Negate,  const auto& g, const auto&,   const auto&)   { return -g; }
template <std::size_t> auto derivative(fn::Conj,    const auto& g, const auto&,   const auto&)   { return pleat::conj(g); }
template <std::size_t> auto derivative(fn::Imag,    const auto& g, const auto&,   const auto&)   { return pleat::complex(0, g); }
template <std::size_t> auto derivative(fn::Square,  const auto& g, const auto&,   const auto& x) { return g * pleat::conj(2 * x); }
template <std::size_t> auto derivative(fn::Sqrt,    const auto& g, const auto& y, const auto&)   { return g / pleat::conj(2 * y); }
template <std::size_t> auto derivative(fn::Rsqrt,   const auto& g, const auto& y, const auto& x) { return g * pleat::conj(-0.5 * y / x); }
template <std::size_t> auto derivative(fn::Exp,     const auto& g, const auto& y, const auto&)   { return g * pleat::conj(y); }
template <std::size_t> auto derivative(fn::Log,     const auto& g, const auto&,   const auto& x) { return g / pleat::conj(x); }
template <std::size_t> auto derivative(fn::Sin,     const auto& g, const auto&,   const auto& x) { return g * pleat::conj(pleat::cos(x)); }
template <std::size_t> auto derivative(fn::Cos,     const auto& g, const auto&,   const auto& x) { return g * pleat::conj(-pleat::sin(x)); }
template <std::size_t> auto derivative(fn::Tanh,    const auto& g, const auto& y, const auto&)   { return g * pleat::conj(1 - pleat::square(y)); }
template <std::size_t> auto derivative(fn::Sigmoid, const auto& g, const auto& y, const auto&)   { return g * pleat::conj(y * (1 - y)); }
template <std::size_t> auto derivative(fn::Relu,    const auto& g, const auto&,   const auto& x) { return pleat::where(x <= 0, 0, g); }
// clang-format on

template <std::size_t>
auto derivative(fn::Erf, const auto& g, const auto&, const auto& x) {
  constexpr double two_over_root_pi = 1.1283791670955126;
  return g * (two_over_root_pi * pleat::exp(-pleat::square(x)));
}

template <std::size_t, class X>
auto derivative(fn::Abs, const auto& g, const auto& y, const X& x) {
  if constexpr (Complex<ValueOf<X>>) {
    return pleat::where(y == 0, 0, g * (x / y));
  } else {
    return pleat::where(x > 0, g, pleat::where(x < 0, -g, 0));
  }
}

template <std::size_t K>
auto derivative(fn::MakeComplex, const auto& g, const auto&...) {
  if constexpr (K == 0) {
    return pleat::real(g);
  } else {
    return pleat::imag(g);
  }
}

template <std::size_t K>
auto derivative(fn::Where, const auto& g, const auto&, const auto& condition, const auto&...) {
  if constexpr (K == 1) {
    return pleat::where(condition, g, 0);
  } else {
    return pleat::where(condition, 0, g);
  }
}

/// A tie gives each side half.
template <std::size_t K, OneOf<fn::Maximum, fn::Minimum> Fn, class G>
auto derivative(Fn, const G& g, const auto&, const auto& a, const auto& b) {
  const auto share = [&](const auto& loses) {
    return pleat::where(loses, 0, g * pleat::where(a == b, 0.5F, 1.0F));
  };
  if constexpr ((K == 0) == std::same_as<Fn, fn::Maximum>) {
    return share(a < b);
  } else {
    return share(a > b);
  }
}

template <std::size_t K>
auto derivative(fn::Clamp, const auto& g, const auto&, const auto& x, const auto& low,
                const auto& high) {
  if constexpr (K == 0) {
    return pleat::where((x >= low) & (x <= high), g, 0);
  } else if constexpr (K == 1) {
    return pleat::where((x < low) & (low < high), g, 0);
  } else {
    return pleat::where((x > high) | (high < low), g, 0);
  }
}

template <std::size_t K>
auto derivative(fn::Pow, const auto& g, const auto& y, const auto& base, const auto& exponent) {
  if constexpr (K == 0) {
    return g *
           pleat::conj(pleat::where(exponent == 0, 0, exponent * pleat::pow(base, exponent - 1)));
  } else {
    return g * pleat::conj(pleat::where((base == 0) & (pleat::real(exponent) >= 0), 0,
                                        y * pleat::log(base)));
  }
}

template <std::size_t K>
auto derivative(fn::Remainder, const auto& g, const auto&, const auto& a, const auto& b) {
  if constexpr (K == 0) {
    return g;
  } else {
    return -g * pleat::floor_divide(a, b);
  }
}

template <std::size_t K, class Operation, class... Xs>
auto derivative(const fn::VectorMap<Operation>& fn, const auto& g, const auto&, const Xs&... xs) {
  constexpr bool has_rule = requires { fn.operation.derivative(xs...); };
  static_assert(
      has_rule,
      "pleat: this operation of vector_map needs a member `derivative` to be differentiated");
  if constexpr (!has_rule) {
    return g;
  } else if constexpr (sizeof...(Xs) == 1) {
    return g * fn.operation.derivative(xs...);
  } else {
    return g * std::get<K>(fn.operation.derivative(xs...));
  }
}

}  // namespace pleat::detail
