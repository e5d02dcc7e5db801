#pragma once

#include <pleat/geometry/pattern.hpp>
#include <pleat/ops/reshape.hpp>

namespace pleat {
namespace detail {

/// Whether some axis has several factors.
constexpr bool has_groups(const PatternSide& side) {
  for (std::size_t k = 1; k < side.count; ++k) {
    if (side.factors[k].axis == side.factors[k - 1].axis) return true;
  }
  return false;
}

template <bool Views, class E, std::size_t N>
auto regrouped(E&& e, const Shape<N>& sizes) {
  if constexpr (Views && InMemory<E>) {
    return pleat::view(std::forward<E>(e), sizes);
  } else {
    return detail::push_reshape("rearrange", detail::formula_of(e), sizes);
  }
}

namespace types {

template <PatternText Text>
struct Rearrangement {
  template <Expression E>
  auto operator()(E&& e, std::initializer_list<NamedExtent> extents = {}) const {
    static constexpr Pattern pattern = parse_pattern(Text.text, sizeof(Text.text) - 1, rank_of<E>);
    static_assert(pattern.fault != PatternFault::syntax,
                  "pleat: rearrange takes names, 1, (groups) and one ... on each side of ->");
    static_assert(pattern.fault != PatternFault::rank,
                  "pleat: the left side of rearrange needs one name or group for each axis");
    static_assert(pattern.fault != PatternFault::names,
                  "pleat: each name of rearrange must come once on each side");
    static_assert(pattern.fault != PatternFault::too_many_axes,
                  "pleat: rearrange takes at most 12 axes");
    if constexpr (pattern.fault == PatternFault::none) {
      Shape<pattern.from.count> factors{};
      Shape<pattern.to.rank> sizes{};
      size_pattern(Text.text, pattern, e.sizes(), extents, factors, sizes);
      return detail::regrouped<!has_groups(pattern.to)>(
          pleat::permute(detail::regrouped<true>(e, factors),
                         detail::take<pattern.from.count>(pattern.order)),
          sizes);
    } else {
      return e;
    }
  }
};

}  // namespace types
}  // namespace detail

/// einops' moves, as in `rearrange<"(h p) w -> h (p w)">(e, {{"p", 2}})`. On memory it gives a
/// `View`, unless it joins axes.
template <detail::PatternText Text>
inline constexpr detail::Rearrangement<Text> rearrange{};

}  // namespace pleat
