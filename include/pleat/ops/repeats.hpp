#pragma once

// Words that repeat elements.

#include <pleat/graph/repeats.hpp>
#include <pleat/ops/moves.hpp>
#include <pleat/ops/stage.hpp>
#include <tuple>

namespace pleat {
namespace detail {

template <std::size_t N, class E>
auto spread_along(std::size_t axis, const E& e, const Shape<N>& sizes) {
  Move<N, E::rank> move{sizes, {}};
  if constexpr (E::rank == 1) move.source[0] = along(axis);
  return detail::push_move("meshgrid", detail::formula_of(e), move);
}

namespace types {

struct Tiler {
  template <Expression E, std::size_t M = 0>
  auto operator()(const E& e, const Shape<M>& counts) const {
    using T = ValueOf<E>;
    constexpr std::size_t rank = highest<E::rank, M>;
    return read_stage<T, rank, moving<rank>, E>(nodes::tile(node_as<T>(e), counts));
  }

  template <Expression E, std::size_t M>
  auto operator()(const E& e, const BracedList<M>& counts) const {
    return (*this)(e, to_shape(counts));
  }
};

struct Interleaver {
  template <Expression E>
  auto operator()(const E& e, AnyInteger count, AnyInteger dim) const {
    using T = ValueOf<E>;
    static_assert(E::rank >= 1, "pleat: repeat_interleave needs at least one axis");
    return read_stage<T, E::rank, moving<E::rank>, E>(
        nodes::repeat_interleave(node_as<T>(e), count, dim));
  }
};

struct MakeMeshgrid {
  template <Expression... Es>
    requires(sizeof...(Es) > 0)
  auto operator()(const Es&... lines) const {
    static_assert(((Es::rank <= 1) && ...), "pleat: meshgrid needs expressions of one axis");
    const Shape<sizeof...(Es)> sizes{lines.numel()...};
    check_array("meshgrid", sizes, static_cast<Index>(highest<sizeof(ValueOf<Es>)...>));
    return [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
      return std::make_tuple(detail::spread_along(Axes, lines, sizes)...);
    }(std::index_sequence_for<Es...>{});
  }
};

}  // namespace types
}  // namespace detail

/// `tile(e, counts)` repeats the whole along its last axes: `1, 2, 1, 2`.
inline constexpr detail::Tiler tile;
/// `repeat_interleave(e, count, dim)` repeats each element: `1, 1, 2, 2`.
inline constexpr detail::Interleaver repeat_interleave;
/// A tuple of grids, of which number `k` runs along axis `k`.
inline constexpr detail::MakeMeshgrid meshgrid;

}  // namespace pleat
