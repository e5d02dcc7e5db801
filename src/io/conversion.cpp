// From elements whose type is a value to those of a `Tensor`.

#include <algorithm>
#include <pleat/core/error.hpp>
#include <pleat/geometry/axes.hpp>
#include <pleat/interop/any_array.hpp>

#include "support/element_types.hpp"

namespace pleat::detail {
namespace {

constexpr bool loses_imaginary_part(ElementType from, ElementType to) {
  return from.encoding == Encoding::complex && to.encoding != Encoding::complex;
}

constexpr bool loses_fraction(ElementType from, ElementType to) {
  return from.is_inexact() && !to.is_inexact();
}

template <class To, class From>
void convert_run(To* __restrict to, const From* __restrict from, Index count) {
  // At -O2, GCC vectorizes only a loop of known length.
  constexpr Index block = 32;
  for (; count >= block; count -= block, to += block, from += block) {
    for (Index i = 0; i != block; ++i) to[i] = convert_value<To>(from[i]);
  }
  for (Index i = 0; i != count; ++i) to[i] = convert_value<To>(from[i]);
}

}  // namespace

void check_convertible(const AnyArray& array, ElementType type, std::size_t rank) {
  if (array.sizes.size() != rank) {
    fail("as", {"the array has sizes ", Extents(array.sizes), ", so rank ", array.sizes.size(),
                ", not ", rank});
  }
  const bool is_complex = loses_imaginary_part(array.type, type);
  if (is_complex || loses_fraction(array.type, type)) {
    fail("as", {"the array holds ", dtype_name(array.type), ", and ", dtype_name(type),
                " would lose its ", is_complex ? "imaginary parts" : "fractions",
                "; take it as it is, and use cast<T>()"});
  }
}

void convert_elements(const AnyArray& array, ElementType type, void* destination) {
  const Index count = volume(array.sizes);
  if (type == array.type) {
    std::copy_n(static_cast<const std::byte*>(array.data), count * type.bytes,
                static_cast<std::byte*>(destination));
    return;
  }
  with_element(array.type, [&]<class From>(From) {
    with_element(type, [&]<class To>(To) {
      constexpr ElementType from = element_type<From>;
      constexpr ElementType to = element_type<To>;
      if constexpr (from != to && !loses_imaginary_part(from, to) && !loses_fraction(from, to))
        convert_run(static_cast<To*>(destination), static_cast<const From*>(array.data), count);
    });
  });
}

}  // namespace pleat::detail
