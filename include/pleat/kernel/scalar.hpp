#pragma once

// What runs lane by lane: rare arguments, and functions for which no target has an instruction.

#include <cmath>
#include <pleat/kernel/functions.hpp>

// The program's flags do not reach what follows.
#include <pleat/core/begin_strict.inl>

namespace pleat::detail {

struct DecodeHalf {
  std::uint32_t operator()(std::uint32_t code, std::uint32_t /*same*/) const {
    return std::bit_cast<std::uint32_t>(Binary16::decode(static_cast<std::uint16_t>(code)));
  }
};

struct EncodeHalf {
  std::uint32_t operator()(std::uint32_t bits, std::uint32_t /*same*/) const {
    return Binary16::encode(std::bit_cast<float>(bits));
  }
};

struct TruncatedRemainder {
  template <std::floating_point T>
  T operator()(T a, T b) const {
    return std::fmod(a, b);
  }
};

/// A function of one argument ignores the second.
template <class Fn>
struct ScalarCode {
  template <class T>
  T operator()(T a, [[maybe_unused]] T b) const {
    if constexpr (std::same_as<Fn, fn::FloorDivide>) {
      if (b == 0) return 0;
      if constexpr (std::is_signed_v<T>) {
        if (b == -1) return wrapping_mul_add(a, b, 0);
        if (a % b != 0 && (a < 0) != (b < 0)) return a / b - 1;
      }
      return a / b;
    } else if constexpr (std::same_as<Fn, fn::Sqrt>) {
      return std::sqrt(a);
    } else if constexpr (std::same_as<Fn, fn::Rsqrt>) {
      return T(1) / std::sqrt(a);
    } else if constexpr (std::same_as<Fn, fn::Exp>) {
      return std::exp(a);
    } else if constexpr (std::same_as<Fn, fn::Log>) {
      return std::log(a);
    } else if constexpr (std::same_as<Fn, fn::Pow>) {
      return b == T(0) ? T(1) : std::pow(a, b);
    } else if constexpr (std::same_as<Fn, fn::Sin>) {
      return std::sin(a);
    } else if constexpr (std::same_as<Fn, fn::Cos>) {
      return std::cos(a);
    } else if constexpr (std::same_as<Fn, fn::Tanh>) {
      return std::tanh(a);
    } else {
      static_assert(std::same_as<Fn, fn::Sigmoid>);
      return T(1) / (T(1) + std::exp(-a));
    }
  }
};

}  // namespace pleat::detail

#include <pleat/core/end_strict.inl>
