#pragma once

// From an element type as a value back to the type. Each function calls `visit` with a zero of it.

#include <pleat/core/element_type.hpp>

namespace pleat::detail {

template <class Visit>
decltype(auto) with_integer(ElementType type, const Visit& visit) {
  const bool is_signed = type.encoding == Encoding::signed_integer;
  if (type.bytes == 1) return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
  if (type.bytes == 2) return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
  if (type.bytes == 4) return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
  return is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
}

/// `type` is one of the seven that `AccumulatorOf` gives.
template <class Visit>
decltype(auto) with_accumulator(ElementType type, const Visit& visit) {
  if (type.encoding == Encoding::complex)
    return type.bytes == 8 ? visit(std::complex<float>{}) : visit(std::complex<double>{});
  if (type.is_inexact()) return type.bytes == 4 ? visit(float{}) : visit(double{});
  if (type.bytes == 4) return visit(std::int32_t{});
  return type.encoding == Encoding::signed_integer ? visit(std::int64_t{}) : visit(std::uint64_t{});
}

template <class Visit>
decltype(auto) with_element(ElementType type, const Visit& visit) {
  if (type.encoding == Encoding::boolean) return visit(bool{});
  if (!type.is_inexact()) return with_integer(type, visit);
  if (type.encoding == Encoding::brain_float) return visit(bfloat16{});
  return type.bytes == 2 ? visit(half{}) : with_accumulator(type, visit);
}

inline ElementType accumulator_of(ElementType type) {
  return with_element(type, []<class T>(T) { return element_type<AccumulatorOf<T>>; });
}

}  // namespace pleat::detail
