#pragma once

// Constants for windows and their adjoints.

#include <pleat/ops/known_shapes.hpp>
#include <pleat/ops/merge.hpp>

namespace pleat {
namespace detail {

template <std::size_t K>
constexpr const Window<K>& plain_window(const Window<K>& window) {
  return window;
}

/// What the type of a window tells of it on axes with the extents `Spatial`.
template <class W, auto Spatial>
struct KnownWindow {
  static constexpr std::size_t axes = Spatial.size();
  static constexpr Shape<axes> blocks = filled<axes>(dynamic);
  static constexpr Shape<axes> kernel = filled<axes>(dynamic);
};

template <auto Value, auto Spatial>
struct KnownWindow<ConstantOf<Value>, Spatial> {
  static constexpr auto derived = derived_blocks<Spatial, Value>;
  static_assert(derived.valid,
                "pleat: the constant window is not valid, or does not fit the constant extents");
  static constexpr auto blocks = derived.extents;
  static constexpr auto kernel = derived.valid ? Value.kernel.values : derived.extents;
};

template <auto Value>
inline constexpr std::size_t axes_of = Value.stride.values.size();

template <std::size_t K, class E>
inline constexpr Shape<K> last_extents = take<K>(known_extents<E>, rank_of<E> - K);

template <class E, auto Value>
constexpr auto column_extents() {
  constexpr std::size_t k = axes_of<Value>;
  constexpr std::size_t batch = rank_of<E> - k - 1;
  using Known = KnownWindow<ConstantOf<Value>, last_extents<k, E>>;
  const Index rows = known_volume(concat(take<1>(known_extents<E>, batch), Known::kernel));
  return concat(take<batch>(known_extents<E>), Shape<2>{rows, known_volume(Known::blocks)});
}

template <class E, class W, auto Spatial>
constexpr auto image_extents() {
  using Known = KnownWindow<W, Spatial>;
  constexpr Index rows = last_extents<2, E>[0];
  constexpr Index taps = known_volume(Known::kernel);
  constexpr bool divides = rows != dynamic && taps != dynamic;
  static_assert((!divides || rows % taps == 0) &&
                    may_be_equal(last_extents<1, E>[0], known_volume(Known::blocks)),
                "pleat: the constant rows and columns are not those of this window on these sizes");
  return concat(take<rank_of<E> - 2>(known_extents<E>), Shape<1>{divides ? rows / taps : dynamic},
                Spatial);
}

template <class E, class W, auto Spatial>
constexpr auto merged_extents() {
  using Known = KnownWindow<W, Spatial>;
  static_assert(
      may_be_equal(last_extents<2 * Spatial.size(), E>, concat(Known::blocks, Known::kernel)),
      "pleat: the constant blocks and taps are not those of this window on these sizes");
  return concat(take<rank_of<E> - 2 * Spatial.size()>(known_extents<E>), Spatial);
}

template <class E, std::size_t K>
concept ImageOf = rank_of<E> == K + 1 || rank_of<E> == K + 2;

}  // namespace detail

template <Expression E, auto Value, detail::PadMode Mode = int>
  requires(detail::rank_of<E> >= detail::axes_of<Value>)
auto windows(E&& e, const detail::ConstantOf<Value>& /*window*/, Mode mode = 0) {
  constexpr std::size_t k = detail::axes_of<Value>;
  using Known = detail::KnownWindow<detail::ConstantOf<Value>, detail::last_extents<k, E>>;
  constexpr auto extents = detail::concat(
      detail::take<detail::rank_of<E> - k>(detail::known_extents<E>), Known::blocks, Known::kernel);
  return detail::with_extents<extents>(pleat::windows(std::forward<E>(e), Value, mode));
}

template <Expression E, auto Value, detail::PadMode Mode = int>
  requires detail::ImageOf<E, detail::axes_of<Value>>
auto im2col(E&& e, const detail::ConstantOf<Value>& /*window*/, Mode mode = 0) {
  return detail::with_extents<detail::column_extents<E, Value>()>(
      pleat::im2col(std::forward<E>(e), Value, mode));
}

template <detail::ImageOf<3> E, Window<3> Value, detail::PadMode Mode = int>
auto vol2col(E&& e, const detail::ConstantOf<Value>& /*window*/, Mode mode = 0) {
  return detail::with_extents<detail::column_extents<E, Value>()>(
      pleat::vol2col(std::forward<E>(e), Value, mode));
}

// Sizes come as a tuple, with any window; or as a `Shape` or a braced list, with a constant one.
#define PLEAT_KNOWN_MERGE(name, extents, fits)                                                  \
  template <Expression E, detail::IndexArgument... Is, class W = Window<sizeof...(Is)>,         \
            detail::MergeKind How = merge::Sum, std::size_t K = sizeof...(Is)>                  \
    requires(fits)                                                                              \
  auto name(E&& e, const detail::IndexTuple<Is...>& sizes, const W& window, How how = {}) {     \
    return detail::with_extents<detail::extents<E, W, detail::checked_sizes<Is...>()>()>(       \
        pleat::name(std::forward<E>(e), detail::to_shape(sizes), detail::plain_window(window),  \
                    how));                                                                      \
  }                                                                                             \
  template <Expression E, std::size_t K, auto Value, detail::MergeKind How = merge::Sum>        \
    requires(fits && K == detail::axes_of<Value>)                                               \
  auto name(E&& e, const Shape<K>& sizes, const detail::ConstantOf<Value>&, How how = {}) {     \
    using W = detail::ConstantOf<Value>;                                                        \
    return detail::with_extents<detail::extents<E, W, detail::filled<K>(dynamic)>()>(           \
        pleat::name(std::forward<E>(e), sizes, Value, how));                                    \
  }                                                                                             \
  template <Expression E, std::size_t K, auto Value, detail::MergeKind How = merge::Sum>        \
  auto name(E&& e, const detail::BracedList<K>& sizes, const detail::ConstantOf<Value>& window, \
            How how = {}) {                                                                     \
    return pleat::name(std::forward<E>(e), detail::to_shape(sizes), window, how);               \
  }

PLEAT_KNOWN_MERGE(merge_windows, merged_extents, detail::rank_of<E> >= 2 * K)
PLEAT_KNOWN_MERGE(col2im, image_extents, (detail::ImageOf<E, 1>))
PLEAT_KNOWN_MERGE(col2vol, image_extents, (detail::ImageOf<E, 1>))

#undef PLEAT_KNOWN_MERGE

template <Expression E, detail::IndexArgument... Is>
auto unfold_backward(E&& e, const detail::IndexTuple<Is...>& input_sizes, detail::AnyInteger dim,
                     detail::AnyInteger size, detail::AnyInteger step) {
  return detail::with_extents<detail::checked_sizes<Is...>()>(
      pleat::unfold_backward(std::forward<E>(e), detail::to_shape(input_sizes), dim, size, step));
}

}  // namespace pleat
