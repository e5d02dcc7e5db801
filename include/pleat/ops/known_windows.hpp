#pragma once

// Constants for windows, their adjoints, convolutions and matrix products.

#include <pleat/ops/convolution.hpp>
#include <pleat/ops/known_shapes.hpp>
#include <pleat/ops/reductions.hpp>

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

template <class X, class W, auto Options>
constexpr auto convolved_extents() {
  constexpr std::size_t k = axes_of<Options>;
  constexpr std::size_t batch = rank_of<X> - k - 1;
  constexpr auto& weight = known_extents<W>;
  static_assert(
      weight[1] == dynamic || may_be_equal(known_extents<X>[batch], weight[1] * Options.groups),
      "pleat: the constant channels of the input are not those that the weight takes");
  const auto lead = concat(take<batch>(known_extents<X>), take<1>(weight));
  if constexpr (all_known(last_extents<k, W>)) {
    constexpr Window<k> window{last_extents<k, W>, Options.stride, Options.padding,
                               Options.dilation, Options.padding_after};
    return concat(lead, KnownWindow<ConstantOf<window>, last_extents<k, X>>::blocks);
  } else {
    return concat(lead, filled<k>(dynamic));
  }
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

template <Expression X, Expression W, auto Options>
  requires detail::ImageOf<X, detail::axes_of<Options>> &&
           (detail::rank_of<W> == detail::axes_of<Options> + 2)
auto conv(X&& x, W&& w, const detail::ConstantOf<Options>& /*options*/) {
  return detail::with_extents<detail::convolved_extents<X, W, Options>()>(
      pleat::conv(std::forward<X>(x), std::forward<W>(w), Options));
}

template <Expression X, Expression W, Expression B, auto Options>
  requires detail::ImageOf<X, detail::axes_of<Options>> &&
           (detail::rank_of<W> == detail::axes_of<Options> + 2)
auto conv(X&& x, W&& w, B&& bias, const detail::ConstantOf<Options>& /*options*/) {
  return detail::with_extents<detail::convolved_extents<X, W, Options>()>(
      pleat::conv(std::forward<X>(x), std::forward<W>(w), std::forward<B>(bias), Options));
}

template <Expression G, Expression W, detail::IndexArgument... Is>
auto conv_backward_input(G&& grad, W&& w, const detail::IndexTuple<Is...>& input_sizes,
                         const detail::OptionsFor<W>& options = {}) {
  return detail::with_extents<detail::checked_sizes<Is...>()>(pleat::conv_backward_input(
      std::forward<G>(grad), std::forward<W>(w), detail::to_shape(input_sizes), options));
}

template <Expression G, Expression X, detail::IndexArgument... Is>
auto conv_backward_weight(G&& grad, X&& x, const detail::IndexTuple<Is...>& weight_sizes,
                          const ConvOptions<detail::spatial_rank<sizeof...(Is)>>& options = {}) {
  return detail::with_extents<detail::checked_sizes<Is...>()>(pleat::conv_backward_weight(
      std::forward<G>(grad), std::forward<X>(x), detail::to_shape(weight_sizes), options));
}

template <Expression A, Expression B>
  requires(detail::HasFacts<A> || detail::HasFacts<B>) &&
          (detail::rank_of<A> >= 1 && detail::rank_of<B> >= 1)
auto matmul(A&& a, B&& b) {
  constexpr std::size_t depth_axis = detail::rank_of<B> == 1 ? 0 : detail::rank_of<B> - 2;
  constexpr bool fits =
      detail::may_be_equal(detail::known_extents<A>.back(), detail::known_extents<B>[depth_axis]);
  static_assert(fits, "pleat: the constant extents of matmul differ along the summed axis");
  detail::check_depths(a.sizes(), b.sizes());
  using Sum = detail::ProductSum<A, B>;
  using T = detail::Promoted<detail::ValueOf<A>, detail::ValueOf<B>>;
  const auto contract = [](auto&& left, auto&& right) {
    return pleat::cast<T>(pleat::sum(left * right, constant<-1>));
  };
  const auto& left = detail::as<Sum>(a);
  const auto& right = detail::as<Sum>(b);
  if constexpr (!fits) {
    return a;
  } else if constexpr (detail::rank_of<B> == 1) {
    return contract(left, right);
  } else if constexpr (detail::rank_of<A> == 1) {
    return contract(left, pleat::transpose(right, constant<-1>, constant<-2>));
  } else {
    return contract(
        pleat::unsqueeze(left, constant<-2>),
        pleat::unsqueeze(pleat::transpose(right, constant<-1>, constant<-2>), constant<-3>));
  }
}

}  // namespace pleat
