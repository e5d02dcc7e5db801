#pragma once

// Constants for convolutions.

#include <pleat/ops/convolution.hpp>
#include <pleat/ops/known_windows.hpp>

namespace pleat {
namespace detail {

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

}  // namespace detail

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

}  // namespace pleat
