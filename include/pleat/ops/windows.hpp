#pragma once

// Windows over the last axes: padding, and then a strided move.

#include <pleat/ops/pad.hpp>

namespace pleat {
namespace detail {

/// Pads a tree as far as the windows reach, and slides them over it.
template <class E, std::size_t K, PadMode Mode>
auto windowed(const char* operation, E&& tree, const WindowAxes<K>& axes, Mode mode) {
  Shape<rank_of<E>> before{};
  Shape<rank_of<E>> after{};
  for (const WindowAxis& w : axes) {
    const WideIndex beyond =
        WideIndex{window_span(operation, w)} - w.padding - tree.sizes()[w.axis];
    before[w.axis] = w.padding;
    after[w.axis] = beyond > 0 ? static_cast<Index>(beyond) : 0;
  }
  return slid(operation, padded<K>(operation, std::forward<E>(tree), before, after, mode), axes);
}

/// The move between `(..., blocks..., taps...)` and `(..., taps..., blocks...)`.
template <std::size_t K, std::size_t N>
constexpr Move<N, N> swap_last_groups(const Shape<N>& sizes) {
  Shape<N> dims{};
  for (std::size_t axis = 0; axis != N; ++axis) {
    dims[axis] = static_cast<Index>(axis + 2 * K < N ? axis : axis + K < N ? axis + K : axis - K);
  }
  return permute_move(sizes, dims);
}

template <std::size_t K, class E, PadMode Mode>
auto to_columns(const char* operation, E&& e, const Window<K>& window, Mode mode) {
  constexpr std::size_t rank = rank_of<E>;
  constexpr bool valid = rank == K + 1 || rank == K + 2;
  static_assert(valid,
                "pleat: im2col needs an optional batch axis, a channel axis and the window's axes");
  if constexpr (valid) {
    require_elements(operation, "the input", e.sizes(), K + 1);
    const auto axes = settle(operation, e.sizes(), window);
    auto all = windowed(operation, tree_of(std::forward<E>(e)), axes, mode);
    const auto move = swap_last_groups<K>(all.sizes());
    const Extents sizes = move.sizes;
    const auto columns =
        concat(take<rank - K - 1>(sizes),
               Shape<2>{volume(sizes.subspan(rank - K - 1, K + 1)), volume(sizes.last(K))});
    return reshaped(operation, selected(operation, std::move(all), move), columns);
  } else {
    return e;
  }
}

}  // namespace detail

/// `(..., S1..SK)` to `(..., B1..BK, k1..kK)`. `mode` is as in `pad`.
/// A bare `{.kernel = 3}` has two axes, or one for an expression of rank 1.
template <Expression E, std::size_t K = (detail::rank_of<E> < 2 ? 1 : 2),
          detail::PadMode Mode = int>
auto windows(E&& e, const Window<K>& window, Mode mode = 0) {
  static_assert(detail::rank_of<E> >= K, "pleat: the window has more axes than the expression");
  if constexpr (detail::rank_of<E> >= K) {
    const auto axes = detail::settle("windows", e.sizes(), window);
    return detail::windowed("windows", detail::tree_of(std::forward<E>(e)), axes, mode);
  } else {
    return e;
  }
}

template <std::size_t K, Expression E, detail::PadMode Mode = int>
auto windows(E&& e, const std::type_identity_t<Window<K>>& window, Mode mode = 0) {
  return windows<E, K>(std::forward<E>(e), window, mode);
}

/// `([N,] C, S1..SK)` to `([N,] C * k1 * .. * kK, B1 * .. * BK)`, as `F.unfold`.
template <std::size_t K = 2, Expression E, detail::PadMode Mode = int>
auto im2col(E&& e, const Window<K>& window, Mode mode = 0) {
  return detail::to_columns("im2col", std::forward<E>(e), window, mode);
}

template <Expression E, detail::PadMode Mode = int>
auto vol2col(E&& e, const Window<3>& window, Mode mode = 0) {
  return detail::to_columns("vol2col", std::forward<E>(e), window, mode);
}

}  // namespace pleat
