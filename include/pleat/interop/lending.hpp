#pragma once

// What all views for other libraries check. Those views own nothing.

#include <algorithm>
#include <pleat/pleat.hpp>

namespace pleat::detail {

/// Each misuse gives one message, and the caller then compiles nothing more.
template <Expression E>
constexpr bool check_lendable() {
  using Array = std::remove_cvref_t<E>;
  constexpr bool lasts =
      std::is_lvalue_reference_v<E> || !std::same_as<Array, Tensor<ValueOf<E>, rank_of<E>>>;
  static_assert(InMemory<E>,
                "pleat: only a Tensor or a View has memory to share; use eval first, or borrow for "
                "a FixedTensor");
  static_assert(lasts, "pleat: a view of a temporary Tensor would dangle");
  return InMemory<E> && lasts;
}

/// The first element. `E` is as a forwarding reference deduces it.
template <class E>
auto* lent_data(const char* operation, std::remove_reference_t<E>& source) {
  if (Access::leaf(source).owner.is_last_owner() && !std::is_lvalue_reference_v<E>)
    fail(operation, {"the temporary view is the last owner of its memory, which would dangle"});
  return source.data();
}

/// Refuses memory that has gaps, or is not in the given order.
template <std::size_t N>
void require_dense(const char* operation, const Shape<N>& sizes, const Shape<N>& strides,
                   bool row_major) {
  Shape<N> ordered_sizes = sizes;
  Shape<N> ordered_strides = strides;
  if (!row_major) {
    std::ranges::reverse(ordered_sizes);
    std::ranges::reverse(ordered_strides);
  }
  if (!is_row_major(ordered_sizes, ordered_strides)) {
    fail(operation, {"sizes ", sizes, " with strides ", strides, " are not dense in ",
                     row_major ? "row" : "column", "-major order"});
  }
}

}  // namespace pleat::detail
