#pragma once

// An element type as a value, for code that is compiled once.

#include <pleat/core/promotion.hpp>

namespace pleat::detail {

enum class Accumulator : std::uint8_t {
  int32,
  int64,
  uint64,
  float32,
  float64,
  complex64,
  complex128
};

template <class T>
inline constexpr Accumulator accumulator = std::same_as<T, std::int32_t>    ? Accumulator::int32
                                           : std::same_as<T, std::int64_t>  ? Accumulator::int64
                                           : std::same_as<T, std::uint64_t> ? Accumulator::uint64
                                           : std::same_as<T, float>         ? Accumulator::float32
                                           : std::same_as<T, double>        ? Accumulator::float64
                                           : sizeof(T) == 8                 ? Accumulator::complex64
                                                            : Accumulator::complex128;

struct ElementType {
  std::uint8_t bytes;
  /// The type of its folds, and of its cotangents.
  Accumulator accumulator;

  constexpr bool is_inexact() const { return accumulator >= Accumulator::float32; }
  friend constexpr bool operator==(const ElementType&, const ElementType&) = default;
};

template <class T>
inline constexpr ElementType element_type{sizeof(T), accumulator<AccumulatorOf<T>>};

}  // namespace pleat::detail
