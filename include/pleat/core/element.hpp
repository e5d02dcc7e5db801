#pragma once

#include <complex>
#include <concepts>
#include <pleat/core/half.hpp>
#include <pleat/core/index.hpp>

namespace pleat {
namespace detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

template <class T>
concept Boolean = std::same_as<T, bool>;
template <class T>
concept Integer = std::integral<T> && !Boolean<T> && sizeof(T) <= 8;
template <class T>
concept ShortFloating = OneOf<T, half, bfloat16>;
template <class T>
concept Floating = OneOf<T, float, double> || ShortFloating<T>;
template <class T>
concept Complex = OneOf<T, std::complex<float>, std::complex<double>>;
template <class T>
concept Inexact = Floating<T> || Complex<T>;

}  // namespace detail

/// A type that a tensor can hold.
template <class T>
concept Element = std::same_as<T, std::remove_cv_t<T>> &&
                  (detail::Boolean<T> || detail::Integer<T> || detail::Inexact<T>);

namespace detail {

template <class T>
inline constexpr Index bytes_of = static_cast<Index>(sizeof(T));

/// An array up to this size is copied, and computed, in vectors of 16 bytes when it is inlined.
inline constexpr std::size_t most_bytes_in_registers = 256;

template <class T>
struct RealPart : std::type_identity<T> {};
template <class T>
struct RealPart<std::complex<T>> : std::type_identity<T> {};
template <class T>
using RealOf = typename RealPart<T>::type;

template <class T>
using ComplexOf = std::complex<std::conditional_t<std::same_as<RealOf<T>, double>, double, float>>;

template <std::size_t Bytes>
using SignedOfSize = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t,
                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <std::size_t Bytes>
using UnsignedOfSize = std::make_unsigned_t<SignedOfSize<Bytes>>;

/// From its bits, as Clang warns of `std::numeric_limits`' own under -ffast-math.
template <class T>
inline constexpr T infinity_of = static_cast<T>(std::bit_cast<float>(0x7F800000U));

/// Converts one value by the rules of `cast`: integers wrap, and floats saturate with NaN as 0.
template <Element To, Element From>
constexpr To convert_value(From value) {
  if constexpr (Complex<To> && Complex<From>) {
    return To(convert_value<RealOf<To>>(value.real()), convert_value<RealOf<To>>(value.imag()));
  } else if constexpr (Complex<To>) {
    return To(convert_value<RealOf<To>>(value));
  } else if constexpr (Boolean<To>) {
    return value != From{};
  } else if constexpr (Complex<From>) {
    return convert_value<To>(value.real());
  } else if constexpr (Integer<To> && Floating<From>) {
    using Limits = std::numeric_limits<To>;
    const auto number = static_cast<double>(value);
    if (number >= static_cast<double>(Limits::max())) return Limits::max();
    if (number > static_cast<double>(Limits::min())) return static_cast<To>(number);
    return number <= 0 ? Limits::min() : To{};
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace detail
}  // namespace pleat
