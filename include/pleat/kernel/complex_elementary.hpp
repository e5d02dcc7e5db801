#pragma once

// What the functions of `elementary.inl` give for complex numbers, lane by lane.

#include <pleat/kernel/scalar.hpp>

namespace pleat::detail {

template <std::derived_from<fn::Elementary> Fn>
struct ScalarCode<Fn> {
  template <Complex T>
  T operator()(T z, T /*same*/) const {
    using R = RealOf<T>;
    [[maybe_unused]] constexpr auto log_two = static_cast<R>(0.6931471805599453);
    [[maybe_unused]] const R x = z.real();
    [[maybe_unused]] const R y = z.imag();
    // clang-format off
    if constexpr      (std::same_as<Fn, fn::Tan>)   return std::tan(z);
    else if constexpr (std::same_as<Fn, fn::Asin>)  return std::asin(z);
    else if constexpr (std::same_as<Fn, fn::Acos>)  return std::acos(z);
    else if constexpr (std::same_as<Fn, fn::Atan>)  return std::atan(z);
    else if constexpr (std::same_as<Fn, fn::Sinh>)  return std::sinh(z);
    else if constexpr (std::same_as<Fn, fn::Cosh>)  return std::cosh(z);
    else if constexpr (std::same_as<Fn, fn::Asinh>) return std::asinh(z);
    else if constexpr (std::same_as<Fn, fn::Acosh>) return std::acosh(z);
    else if constexpr (std::same_as<Fn, fn::Atanh>) return std::atanh(z);
    else if constexpr (std::same_as<Fn, fn::Log2>)  return std::log(z) / log_two;
    else if constexpr (std::same_as<Fn, fn::Log10>) return std::log10(z);
    else if constexpr (std::same_as<Fn, fn::Exp2>)  return std::exp(z * log_two);
    // clang-format on
    else if constexpr (std::same_as<Fn, fn::Expm1>) {
      const R sine = std::sin(y / 2);
      return {std::expm1(x) * std::cos(y) - 2 * sine * sine,
              y == 0 ? y : std::exp(x) * std::sin(y)};
    } else {
      static_assert(std::same_as<Fn, fn::Log1p>);
      if (std::abs(z) > R(0.5)) return std::log(z + R(1));
      return {std::log1p(x * (2 + x) + y * y) / 2, std::atan2(y, 1 + x)};
    }
  }
};

}  // namespace pleat::detail
