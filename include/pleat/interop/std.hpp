#pragma once

// The standard containers. `borrow` already views a span, a vector or an array.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <pleat/interop/lending.hpp>
#include <span>
#include <vector>

namespace pleat {

/// All elements, which must be dense and row-major.
template <Expression E>
auto as_span(E&& source) {
  if constexpr (detail::check_lendable<E>()) {
    detail::require_dense("as_span", source.sizes(), source.strides(), true);
    return std::span(detail::lent_data<E>("as_span", source),
                     static_cast<std::size_t>(source.numel()));
  }
}

/// A row-major view that takes over the vector's memory. A refusal leaves the vector as it was.
template <Element T, class Allocator, std::size_t N = 0>
View<T, N> adopt(std::vector<T, Allocator>&& values, const Shape<N>& sizes) {
  static_assert(!std::same_as<T, bool>, "pleat: a std::vector<bool> holds bits, not bools");
  detail::check_sizes("adopt", sizes, detail::bytes_of<T>);
  const Index count = detail::volume(sizes);
  if (count != std::ssize(values)) {
    detail::fail("adopt",
                 {"sizes ", sizes, " take ", count, " elements, but there are ", values.size()});
  }
  auto owner = std::make_shared<std::vector<T, Allocator>>(std::move(values));
  const T* const data = owner->data();
  return {{data, sizes, detail::row_major_strides(sizes), std::move(owner)}, {data, data + count}};
}

template <Element T, class Allocator, std::size_t N>
View<T, N> adopt(std::vector<T, Allocator>&& values, const detail::BracedList<N>& sizes) {
  return pleat::adopt(std::move(values), detail::to_shape(sizes));
}

template <Element T, class Allocator>
View<T, 1> adopt(std::vector<T, Allocator>&& values) {
  const Shape<1> sizes{std::ssize(values)};
  return pleat::adopt(std::move(values), sizes);
}

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
