#pragma once

#include <pleat/array/tensor.hpp>

namespace pleat {

/// `indices` is a braced list, a range or an expression of integers. It is copied and checked now.
template <Expression E, class Indices = std::initializer_list<detail::AnyInteger>>
  requires Expression<Indices> || std::ranges::range<const Indices>
auto index_select(E&& e, detail::AnyInteger dim, const Indices& indices) {
  static_assert(detail::rank_of<E> >= 1, "pleat: index_select needs at least one axis");
  if constexpr (!std::ranges::range<const Indices>) {
    return pleat::index_select(std::forward<E>(e), dim, Tensor(indices));
  } else {
    static_assert(
        !Expression<Indices> || requires { requires Indices::rank <= 1; },
        "pleat: the indices must have one axis");
    static_assert(
        std::convertible_to<std::ranges::range_value_t<const Indices>, detail::AnyInteger>,
        "pleat: the indices must be integers");
    const std::size_t axis = detail::wrap_axis("index_select", dim, detail::rank_of<E>);
    auto sizes = e.sizes();
    auto checked = std::make_shared<std::vector<Index>>();
    for (const detail::AnyInteger index : indices) {
      checked->push_back(detail::wrap_index("index_select", index, sizes, axis));
    }
    sizes[axis] = static_cast<Index>(checked->size());
    return detail::make_node<detail::ValueOf<E>>("index_select",
                                                 detail::op::Gather{{}, axis, std::move(checked)},
                                                 sizes, detail::tree_of(std::forward<E>(e)));
  }
}

}  // namespace pleat
