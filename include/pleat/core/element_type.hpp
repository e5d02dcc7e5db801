#pragma once

// An element type as a value, for code that is compiled once.

#include <pleat/core/promotion.hpp>

namespace pleat::detail {

enum class Encoding : std::uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  ieee_float,
  brain_float,
  complex
};

struct ElementType {
  std::uint8_t bytes;
  Encoding encoding;

  constexpr bool is_inexact() const { return encoding >= Encoding::ieee_float; }
  friend constexpr bool operator==(const ElementType&, const ElementType&) = default;
};

template <class T>
inline constexpr ElementType element_type{sizeof(T),
                                          Boolean<T>                  ? Encoding::boolean
                                          : Complex<T>                ? Encoding::complex
                                          : std::same_as<T, bfloat16> ? Encoding::brain_float
                                          : Floating<T>               ? Encoding::ieee_float
                                          : std::is_signed_v<T>       ? Encoding::signed_integer
                                                                      : Encoding::unsigned_integer};

}  // namespace pleat::detail
