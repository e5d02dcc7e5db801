#pragma once

// Each convolution is windows, a product and a sum.

#include <pleat/geometry/convolution.hpp>
#include <pleat/ops/maths.hpp>
#include <pleat/ops/matmul.hpp>
#include <pleat/ops/windows.hpp>

namespace pleat {
namespace detail {

/// The number of spatial axes that a weight of this rank has; 1 if it has none, which is refused.
template <std::size_t WeightRank>
inline constexpr std::size_t spatial_rank = WeightRank < 3 ? 1 : WeightRank - 2;

template <std::size_t WeightRank, std::size_t... Ranks>
constexpr bool check_convolution_ranks() {
  constexpr bool weight_fits = WeightRank >= 3 && WeightRank <= 6;
  constexpr bool others_fit = ((Ranks == WeightRank) && ...) || ((Ranks + 1 == WeightRank) && ...);
  static_assert(weight_fits,
                "pleat: the weight needs two channel axes and one to four spatial axes");
  static_assert(
      !weight_fits || others_fit,
      "pleat: the input and the gradient need the weight's rank, or one less without a batch");
  return weight_fits && others_fit;
}

template <class Sum, class... Factors>
inline constexpr const Arithmetic* product_for = [] {
  constexpr int order = Innermost<TraceOf<Factors>...>::order;
  return arithmetic_of<Product<Sum>, Derivatives<order, order == 0 ? 0 : 0b11>, fn::Add>;
}();

template <std::size_t K>
ConvolutionFields fields_of(const ConvOptions<K>& o, const Arithmetic* product) {
  return {o.stride.values,
          o.padding.values,
          o.dilation.values,
          (o.padding_after.given ? o.padding_after : o.padding).values,
          Extents(),
          o.groups,
          product};
}

template <std::size_t K>
ConvolutionFields fields_of(const ConvTransposeOptions<K>& o, const Arithmetic* product) {
  return {o.stride.values, o.padding.values, o.dilation.values, Extents(), o.output_padding.values,
          o.groups,        product};
}

/// The result of rank `N` that `build` makes of two factors, by `Folds` folds. The factors take the
/// type of the sums before they are moved, so that each element is converted once.
template <std::size_t N, std::size_t Folds, class Build, class A, class B, class Options,
          class... Sizes>
auto convolved(Build build, const A& a, const B& b, const Options& options, const Sizes&... sizes) {
  using Sum = ProductSum<A, B>;
  constexpr Counts own{0, Folds, Folds, 4 + 2 * std::tuple_size_v<decltype(options.stride.values)>};
  return pleat::cast<Promoted<ValueOf<A>, ValueOf<B>>>(read_stage<Sum, N, own, A, B>(build(
      node_as<Sum>(a), node_as<Sum>(b), sizes..., fields_of(options, product_for<Sum, A, B>))));
}

template <std::size_t K, class Y, class B>
auto with_bias(const char* operation, Y&& y, const B& bias) {
  static_assert(B::rank == 1, "pleat: the bias needs one axis");
  const Index channels = y.sizes()[rank_of<Y> - K - 1];
  if (bias.numel() != channels) {
    fail(operation, {"the bias has ", bias.numel(), " elements, but there are ", channels,
                     " output channels"});
  }
  const Move<K + 1, B::rank> along_channels{concat(Shape<1>{channels}, filled<K>(1)), {along(0)}};
  return std::forward<Y>(y) + push_move(operation, detail::formula_of(bias), along_channels);
}

template <class W>
using OptionsFor = ConvOptions<spatial_rank<rank_of<W>>>;
template <class W>
using TransposeOptionsFor = ConvTransposeOptions<spatial_rank<rank_of<W>>>;

}  // namespace detail

/// `x` is `([N,] C, S...)` and `w` is `(O, C / groups, k...)`, as in `F.conv2d`.
template <Expression X, Expression W>
auto conv(const X& x, const W& w, const detail::OptionsFor<W>& options = {}) {
  if constexpr (detail::check_convolution_ranks<detail::rank_of<W>, detail::rank_of<X>>()) {
    return detail::convolved<X::rank, 1>(detail::nodes::conv, x, w, options);
  } else {
    return x;
  }
}

template <Expression X, Expression W, Expression B>
auto conv(const X& x, const W& w, const B& bias, const detail::OptionsFor<W>& options = {}) {
  return detail::with_bias<detail::spatial_rank<detail::rank_of<W>>>(
      "conv", pleat::conv(x, w, options), bias);
}

/// `w` is `(C, O / groups, k...)`, as in `F.conv_transpose2d`.
template <Expression X, Expression W>
auto conv_transpose(const X& x, const W& w, const detail::TransposeOptionsFor<W>& options = {}) {
  if constexpr (detail::check_convolution_ranks<detail::rank_of<W>, detail::rank_of<X>>()) {
    return detail::convolved<X::rank, 2>(detail::nodes::conv_transpose, x, w, options);
  } else {
    return x;
  }
}

template <Expression X, Expression W, Expression B>
auto conv_transpose(const X& x, const W& w, const B& bias,
                    const detail::TransposeOptionsFor<W>& options = {}) {
  return detail::with_bias<detail::spatial_rank<detail::rank_of<W>>>(
      "conv_transpose", pleat::conv_transpose(x, w, options), bias);
}

/// The gradient of `conv` for an input of `input_sizes`.
template <Expression G, Expression W, std::size_t N>
auto conv_backward_input(const G& grad, const W& w, const Shape<N>& input_sizes,
                         const detail::OptionsFor<W>& options = {}) {
  if constexpr (detail::check_convolution_ranks<detail::rank_of<W>, detail::rank_of<G>, N>()) {
    return detail::convolved<N, 2>(detail::nodes::conv_backward_input, grad, pleat::conj(w),
                                   options, input_sizes);
  } else {
    return grad;
  }
}

template <Expression G, Expression W, std::size_t N>
auto conv_backward_input(const G& grad, const W& w, const detail::BracedList<N>& input_sizes,
                         const detail::OptionsFor<W>& options = {}) {
  return pleat::conv_backward_input(grad, w, detail::to_shape(input_sizes), options);
}

/// The gradient of `conv` for a weight of `weight_sizes`.
template <Expression G, Expression X, std::size_t N>
auto conv_backward_weight(const G& grad, const X& x, const Shape<N>& weight_sizes,
                          const ConvOptions<detail::spatial_rank<N>>& options = {}) {
  if constexpr (detail::check_convolution_ranks<N, detail::rank_of<G>, detail::rank_of<X>>()) {
    return detail::convolved<N, 1>(detail::nodes::conv_backward_weight, grad, pleat::conj(x),
                                   options, weight_sizes);
  } else {
    return grad;
  }
}

template <Expression G, Expression X, std::size_t N>
auto conv_backward_weight(const G& grad, const X& x, const detail::BracedList<N>& weight_sizes,
                          const ConvOptions<detail::spatial_rank<N>>& options = {}) {
  return pleat::conv_backward_weight(grad, x, detail::to_shape(weight_sizes), options);
}

template <Expression X, Expression W, auto Options>
  requires detail::ImageOf<X, detail::axes_of<Options>> &&
           (detail::rank_of<W> == detail::axes_of<Options> + 2)
auto conv(const X& x, const W& w, const detail::ConstantOf<Options>& /*options*/) {
  return detail::with_extents<
      detail::convolved_extents<detail::known_extents<X>, detail::known_extents<W>, Options>()>(
      pleat::conv(x, w, Options));
}

template <Expression X, Expression W, Expression B, auto Options>
  requires detail::ImageOf<X, detail::axes_of<Options>> &&
           (detail::rank_of<W> == detail::axes_of<Options> + 2)
auto conv(const X& x, const W& w, const B& bias, const detail::ConstantOf<Options>& /*options*/) {
  return detail::with_extents<
      detail::convolved_extents<detail::known_extents<X>, detail::known_extents<W>, Options>()>(
      pleat::conv(x, w, bias, Options));
}

template <Expression G, Expression W, detail::IndexArgument... Is>
auto conv_backward_input(const G& grad, const W& w, const detail::IndexTuple<Is...>& input_sizes,
                         const detail::OptionsFor<W>& options = {}) {
  return detail::with_extents<detail::checked_sizes<Is...>()>(
      pleat::conv_backward_input(grad, w, detail::to_shape(input_sizes), options));
}

template <Expression G, Expression X, detail::IndexArgument... Is>
auto conv_backward_weight(const G& grad, const X& x, const detail::IndexTuple<Is...>& weight_sizes,
                          const ConvOptions<detail::spatial_rank<sizeof...(Is)>>& options = {}) {
  return detail::with_extents<detail::checked_sizes<Is...>()>(
      pleat::conv_backward_weight(grad, x, detail::to_shape(weight_sizes), options));
}

}  // namespace pleat
