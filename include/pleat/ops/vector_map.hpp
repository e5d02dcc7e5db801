#pragma once

#include <pleat/array/evaluate.hpp>

namespace pleat {

/// Applies the user's Highway code inside the loop. The arguments broadcast, and promote to one
/// real type, which is the result's too.
template <std::copy_constructible Operation, class... Xs>
  requires detail::Arguments<Xs...>
auto vector_map(Operation operation, Xs&&... xs) {
  using T = detail::Common<Xs...>;
  constexpr bool is_real = detail::Integer<T> || detail::Floating<T>;
  constexpr bool has_code = detail::baseline::has_vector_code<Operation>;
  static_assert(is_real, "pleat: vector_map needs integer or floating elements");
  static_assert(
      has_code,
      "pleat: vector_map needs a VectorCode for its operation, read by <pleat/each_target.inl>");
  if constexpr (is_real && has_code) {
    return detail::pointwise<T>(detail::fn::VectorMap<Operation>{std::move(operation)},
                                detail::as<T>(std::forward<Xs>(xs))...);
  } else {
    return detail::constant_node(
        T{}, Shape<detail::highest_rank<detail::rank_of<decltype(detail::as<T>(xs))>...>>{});
  }
}

}  // namespace pleat
