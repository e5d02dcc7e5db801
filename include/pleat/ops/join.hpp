#pragma once

// `cat` and `stack`.

#include <pleat/core/deferred.hpp>
#include <pleat/ops/moves.hpp>
#include <pleat/ops/stage.hpp>

namespace pleat {
namespace detail {

using Join = Handle (*)(std::span<const Handle> parts, Index dim);

/// The result has `Added` more axes than the parts.
template <std::size_t Added, class First, class... Rest>
auto joined(Join join, Index dim, const First& first, const Rest&... rest) {
  constexpr std::size_t rank = First::rank + Added;
  constexpr bool valid = rank >= 1 && ((Rest::rank == First::rank) && ...);
  static_assert(valid,
                "pleat: the parts to join need the same rank, and cat needs at least one axis");
  if constexpr (valid) {
    using T = Common<First, Rest...>;
    return read_stage<T, rank, moving<rank>, First, Rest...>(
        join(std::array{node_as<T>(first), node_as<T>(rest)...}, dim));
  } else {
    return pleat::identity(first);
  }
}

template <std::size_t Added, class R>
auto joined_range(Join join, Index dim, R& range) {
  using Part = PartOf<R>;
  static_assert(Part::rank + Added >= 1, "pleat: cat needs at least one axis");
  Deferred<std::vector<Handle>, R> parts;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): the range may have no size.
  for (const auto& part : range) parts.push_back(node_as<ValueOf<Part>>(part));
  return read_node<ValueOf<Part>, Part::rank + Added, TraceOf<Part>>(join(parts, dim));
}

}  // namespace detail

template <Expression... Es>
  requires(sizeof...(Es) > 0)
auto cat(detail::AnyInteger dim, const Es&... parts) {
  return detail::joined<0>(detail::nodes::cat, dim, parts...);
}

template <detail::IndexConstant Dim, Expression First, Expression... Rest>
auto cat(Dim dim, const First& first, const Rest&... rest) {
  constexpr auto axis = detail::known_axis<Dim, First::rank>();
  constexpr auto known = detail::known_join<First::rank>(
      axis, {detail::known_extents<First>, detail::known_extents<Rest>...});
  static_assert(known.valid || !axis.known,
                "pleat: the constant extents of the parts differ off the axis of cat");
  return detail::with_extents<known.extents>(pleat::cat(detail::AnyInteger(dim), first, rest...));
}

template <detail::ExpressionRange R>
auto cat(detail::AnyInteger dim, R&& parts) {
  return detail::joined_range<0>(detail::nodes::cat, dim, parts);
}

template <Expression... Es>
  requires(sizeof...(Es) > 0)
auto stack(detail::AnyInteger dim, const Es&... parts) {
  return detail::joined<1>(detail::nodes::stack, dim, parts...);
}

template <detail::IndexConstant Dim, Expression First, Expression... Rest>
auto stack(Dim dim, const First& first, const Rest&... rest) {
  return pleat::cat(dim, pleat::unsqueeze(first, dim), pleat::unsqueeze(rest, dim)...);
}

template <detail::ExpressionRange R>
auto stack(detail::AnyInteger dim, R&& parts) {
  return detail::joined_range<1>(detail::nodes::stack, dim, parts);
}

}  // namespace pleat
