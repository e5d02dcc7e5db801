#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <pleat/core/types.hpp>
#include <type_traits>

namespace pleat {
namespace detail::types {

/// IEEE 754 binary16.
struct Binary16 {
  static constexpr std::uint32_t exponent_shift = (127U - 15U) << 23U;

  static constexpr std::uint16_t encode(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t sign = (bits >> 16U) & 0x8000U;
    const std::uint32_t size = bits & 0x7FFFFFFFU;
    std::uint32_t code = 0x7E00U;
    if (size < 0x38800000U) {
      // Floats in [0.5, 1) are spaced like the subnormals, so this addition does the rounding.
      code = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) - 0x3F000000U;
    } else if (size < 0x47800000U) {
      code = (size - exponent_shift + 0xFFFU + ((size >> 13U) & 1U)) >> 13U;
    } else if (size <= 0x7F800000U) {
      code = 0x7C00U;
    }
    return static_cast<std::uint16_t>(sign | code);
  }

  static constexpr float decode(std::uint16_t code) {
    const std::uint32_t size = code & 0x7FFFU;
    const std::uint32_t shift = size < 0x7C00U ? exponent_shift : 2 * exponent_shift;
    const float value = size < 0x400U ? static_cast<float>(size) * 0x1p-24F
                                      : std::bit_cast<float>((size << 13U) + shift);
    return code < 0x8000U ? value : -value;
  }
};

/// The upper half of a `float`.
struct Brain16 {
  static constexpr std::uint16_t encode(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    if ((bits & 0x7FFFFFFFU) > 0x7F800000U) return 0x7FC0U;
    return static_cast<std::uint16_t>((bits + 0x7FFFU + ((bits >> 16U) & 1U)) >> 16U);
  }

  static constexpr float decode(std::uint16_t code) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(code) << 16U);
  }
};

/// Sixteen bits of storage that compute as `float`, and round to the nearest, ties to even.
template <class Format>
class ShortFloat {
 public:
  ShortFloat() = default;

  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr ShortFloat(Number value) : code_(Format::encode(static_cast<float>(value))) {}

  template <class Other>
  constexpr explicit ShortFloat(ShortFloat<Other> value) : ShortFloat(static_cast<float>(value)) {}

  constexpr operator float() const { return Format::decode(code_); }

  constexpr ShortFloat& operator+=(float other) { return *this = *this + other; }
  constexpr ShortFloat& operator-=(float other) { return *this = *this - other; }
  constexpr ShortFloat& operator*=(float other) { return *this = *this * other; }
  constexpr ShortFloat& operator/=(float other) { return *this = *this / other; }

 private:
  std::uint16_t code_;
};

}  // namespace detail::types

using half = detail::ShortFloat<detail::Binary16>;
using bfloat16 = detail::ShortFloat<detail::Brain16>;

namespace detail {

/// What `std::numeric_limits` says of other types.
template <class T>
inline constexpr int digits_of = std::numeric_limits<T>::digits;
template <>
inline constexpr int digits_of<half> = 11;
template <>
inline constexpr int digits_of<bfloat16> = 8;

template <class T>
inline constexpr double largest_of = std::numeric_limits<T>::max();
template <>
inline constexpr double largest_of<half> = 0x1.ffcp15;
template <>
inline constexpr double largest_of<bfloat16> = 0x1.fep127;

}  // namespace detail
}  // namespace pleat
