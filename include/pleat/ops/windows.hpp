#pragma once

// Windows over the last axes: padding, and then a strided move.

#include <pleat/constants/windows.hpp>
#include <pleat/ops/pad.hpp>

namespace pleat {
namespace detail {

template <class E, std::size_t K>
concept ImageOf = rank_of<E> == K + 1 || rank_of<E> == K + 2;

template <std::size_t K, class E, PadMode Mode>
auto to_columns(const char* operation, const E& e, const Window<K>& window, Mode mode) {
  using T = ValueOf<E>;
  static_assert(ImageOf<E, K>,
                "pleat: im2col needs an optional batch axis, a channel axis and the window's axes");
  static_assert(E::rank + K <= max_rank, "pleat: an expression has at most 12 axes");
  if constexpr (ImageOf<E, K>) {
    return read_stage<T, E::rank - K + 1, moving<E::rank>, E>(
        nodes::im2col(operation, node_as<T>(e), fields_of(window), PaddingOf<T>(mode)));
  } else {
    return e;
  }
}

}  // namespace detail

/// `(..., S1..SK)` to `(..., B1..BK, k1..kK)`. `mode` is as in `pad`.
/// A bare `{.kernel = 3}` has two axes, or one for an expression of rank 1.
template <Expression E, std::size_t K = (detail::rank_of<E> < 2 ? 1 : 2),
          detail::PadMode Mode = int>
auto windows(const E& e, const Window<K>& window, Mode mode = 0) {
  using T = detail::ValueOf<E>;
  static_assert(E::rank >= K, "pleat: the window has more axes than the expression");
  if constexpr (E::rank >= K) {
    return detail::read_stage<T, E::rank + K, detail::moving<E::rank>, E>(detail::nodes::windows(
        detail::node_as<T>(e), detail::fields_of(window), detail::PaddingOf<T>(mode)));
  } else {
    return e;
  }
}

template <std::size_t K, Expression E, detail::PadMode Mode = int>
auto windows(const E& e, const std::type_identity_t<Window<K>>& window, Mode mode = 0) {
  return windows<E, K>(e, window, mode);
}

template <Expression E, auto Value, detail::PadMode Mode = int>
  requires(E::rank >= detail::axes_of<Value>)
auto windows(const E& e, const detail::ConstantOf<Value>& /*window*/, Mode mode = 0) {
  return detail::with_extents<detail::windows_extents<detail::known_extents<E>, Value>()>(
      pleat::windows(e, Value, mode));
}

/// `([N,] C, S1..SK)` to `([N,] C * k1 * .. * kK, B1 * .. * BK)`, as `F.unfold`.
template <std::size_t K = 2, Expression E, detail::PadMode Mode = int>
auto im2col(const E& e, const Window<K>& window, Mode mode = 0) {
  return detail::to_columns("im2col", e, window, mode);
}

template <Expression E, auto Value, detail::PadMode Mode = int>
  requires detail::ImageOf<E, detail::axes_of<Value>>
auto im2col(const E& e, const detail::ConstantOf<Value>& /*window*/, Mode mode = 0) {
  return detail::with_extents<detail::column_extents<detail::known_extents<E>, Value>()>(
      pleat::im2col(e, Value, mode));
}

template <Expression E, detail::PadMode Mode = int>
auto vol2col(const E& e, const Window<3>& window, Mode mode = 0) {
  return detail::to_columns("vol2col", e, window, mode);
}

template <detail::ImageOf<3> E, Window<3> Value, detail::PadMode Mode = int>
auto vol2col(const E& e, const detail::ConstantOf<Value>& /*window*/, Mode mode = 0) {
  return detail::with_extents<detail::column_extents<detail::known_extents<E>, Value>()>(
      pleat::vol2col(e, Value, mode));
}

}  // namespace pleat
