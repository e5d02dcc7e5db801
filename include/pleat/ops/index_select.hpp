#pragma once

#include <pleat/array/tensor.hpp>
#include <pleat/core/deferred.hpp>
#include <pleat/ops/stage.hpp>

namespace pleat {

/// `indices` is a braced list, a range or an expression of integers. It is copied and checked now.
template <Expression E, class Indices = std::initializer_list<detail::AnyInteger>>
  requires Expression<Indices> || std::ranges::range<const Indices>
auto index_select(const E& e, detail::AnyInteger dim, const Indices& indices) {
  static_assert(E::rank >= 1, "pleat: index_select needs at least one axis");
  if constexpr (!std::ranges::range<const Indices>) {
    return pleat::index_select(e, dim, Tensor(indices));
  } else {
    static_assert(
        !Expression<Indices> || requires { requires Indices::rank <= 1; },
        "pleat: the indices must have one axis");
    static_assert(
        std::convertible_to<std::ranges::range_value_t<const Indices>, detail::AnyInteger>,
        "pleat: the indices must be integers");
    using T = detail::ValueOf<E>;
    detail::Deferred<std::vector<Index>, E> list;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): the range may have no size.
    for (const detail::AnyInteger index : indices) list.push_back(index);
    return detail::read_stage<T, E::rank, detail::moving<E::rank>, E>(
        detail::nodes::index_select(detail::node_as<T>(e), dim, list));
  }
}

}  // namespace pleat
