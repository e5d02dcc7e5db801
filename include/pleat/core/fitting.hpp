#pragma once

// Scalars that are stored in a type. Unlike a term of a sum, such a one must not wrap.

#include <pleat/core/element.hpp>
#include <pleat/core/error.hpp>

namespace pleat::detail {

/// A value's place against the range of a type.
enum class Fit : std::uint8_t { within, below, above, not_a_number };

/// Losing digits is no fault, and a floating type has room for infinities and NaN.
template <class To, class From>
constexpr Fit fit_of(From value) {
  if constexpr (Integer<To> && Integer<From>) {
    const WideIndex wide = value;
    return wide < std::numeric_limits<To>::min()   ? Fit::below
           : wide > std::numeric_limits<To>::max() ? Fit::above
                                                   : Fit::within;
  } else if constexpr (Integer<To> && Floating<From>) {
    using Limits = std::numeric_limits<To>;
    const auto number = static_cast<double>(value);
    if (number < static_cast<double>(Limits::min())) return Fit::below;
    if (number < static_cast<double>(Limits::max()) + 1) return Fit::within;
    return number > 0 ? Fit::above : Fit::not_a_number;
  } else if constexpr (Floating<To> && !std::same_as<To, double>) {
    // The least sizes that round to infinity.
    constexpr double limit = std::same_as<To, half>       ? 0x1.ffep15
                             : std::same_as<To, bfloat16> ? 0x1.ffp127
                                                          : 0x1.ffffffp127;
    const auto number = static_cast<double>(value);
    const double size = number < 0 ? -number : number;
    if (size >= limit && size <= std::numeric_limits<double>::max())
      return number < 0 ? Fit::below : Fit::above;
  }
  return Fit::within;
}

[[noreturn]] void refuse_scalar(const char* operation, long double value, const char* type);
[[noreturn]] void refuse_imaginary_part(const char* operation);

template <class T>
constexpr const char* name_of_real() {
  constexpr std::array integers{"uint8", "uint16", "uint32", "uint64",
                                "int8",  "int16",  "int32",  "int64"};
  if constexpr (Integer<T>) return integers[std::countr_zero(sizeof(T)) + 4 * std::is_signed_v<T>];
  return std::same_as<T, half> ? "half" : std::same_as<T, bfloat16> ? "bfloat16" : "float";
}

/// `value` as a `To`, which must have room for it. One that misses on the side `harmless` becomes
/// that end of the range.
template <Element To, Element From>
constexpr To fitted(const char* operation, From value, Fit harmless = Fit::within) {
  if constexpr (std::same_as<To, From> || Boolean<To> || Boolean<From>) {
    return convert_value<To>(value);
  } else if constexpr (Complex<To> && Complex<From>) {
    return {fitted<RealOf<To>>(operation, value.real()),
            fitted<RealOf<To>>(operation, value.imag())};
  } else if constexpr (Complex<To>) {
    return fitted<RealOf<To>>(operation, value);
  } else if constexpr (Complex<From>) {
    if (value.imag() != 0) refuse_imaginary_part(operation);
    return fitted<To>(operation, value.real());
  } else {
    const Fit fit = fit_of<To>(value);
    if (fit == Fit::within) return convert_value<To>(value);
    if (fit != harmless) refuse_scalar(operation, value, name_of_real<To>());
    return convert_value<To>(fit == Fit::below ? -infinity_of<double> : infinity_of<double>);
  }
}

}  // namespace pleat::detail
