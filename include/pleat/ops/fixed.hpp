#pragma once

#include <pleat/array/tensor.hpp>

namespace pleat {

/// The same view or expression, whose type now knows these extents. They are checked here.
template <Index... Sizes, Expression E>
auto fixed(E&& e) {
  constexpr std::size_t rank = detail::rank_of<E>;
  constexpr Shape<rank> given = detail::exactly<rank>(Shape<sizeof...(Sizes)>{Sizes...});
  constexpr bool are_extents = ((Sizes >= dynamic) && ...);
  static_assert(are_extents, "pleat: each extent of fixed must be at least 0, or dynamic");
  constexpr auto both = detail::known_join<rank>({}, {given, detail::known_extents<E>});
  static_assert(both.valid,
                "pleat: the extents of fixed differ from the expression's constant ones");
  if (!detail::may_be_equal(e.sizes(), given))
    detail::fail("fixed", {"sizes ", e.sizes(), " are not ", given, ", where -1 is dynamic"});
  constexpr auto layout = [&] {
    if constexpr (!are_extents || detail::known_layout<E>().has_strides) {
      return detail::known_layout<E>();
    } else if constexpr (std::same_as<std::remove_cvref_t<E>, Tensor<detail::ValueOf<E>, rank>>) {
      return detail::row_major_layout(both.extents);
    } else {
      return detail::KnownLayout<rank>{both.extents};
    }
  }();
  return detail::with_layout<layout>(std::forward<E>(e));
}

}  // namespace pleat
