#pragma once

// Each convolution is windows, a product and a sum.

#include <pleat/geometry/convolution.hpp>
#include <pleat/ops/maths.hpp>
#include <pleat/ops/matmul.hpp>
#include <pleat/ops/merge.hpp>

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

/// The planner sees the product under the sum, and gives it the register-tiled kernel.
template <class A, class B, std::size_t N>
auto sum_of_products(const char* operation, A&& a, B&& b, AxisSet axes, const Shape<N>& sizes) {
  return reduced<fn::Add>(operation, std::forward<A>(a) * std::forward<B>(b), axes, sizes);
}

template <class Sum, std::size_t K, class X>
auto input_factor(const Convolution<K>& c, X&& x) {
  const auto grouped = concat(Shape<4>{c.batch, c.groups, 1, c.inputs}, c.spatial);
  return windowed(c.name, reshaped(c.name, as<Sum>(std::forward<X>(x)), grouped),
                  settle(c.name, grouped, c.window), 0);
}

template <class Sum, std::size_t K, class W>
auto weight_factor(const Convolution<K>& c, W&& w) {
  return reshaped(c.name, as<Sum>(std::forward<W>(w)),
                  concat(Shape<4>{1, c.groups, c.outputs, c.inputs}, filled<K>(1), c.kernel()));
}

template <class Sum, std::size_t K, class G>
auto output_factor(const Convolution<K>& c, G&& g) {
  const auto expected = c.template output_sizes<rank_of<G>>();
  if (g.sizes() != expected)
    fail(c.name, {"the gradient has sizes ", g.sizes(), ", but the output has ", expected});
  return reshaped(c.name, as<Sum>(std::forward<G>(g)),
                  concat(Shape<4>{c.batch, c.groups, c.outputs, 1}, c.blocks(), filled<K>(1)));
}

template <std::size_t K, class G, class W>
auto spread_back(const Convolution<K>& c, G&& g, W&& w) {
  using Sum = ProductSum<G, W>;
  const auto sizes = c.template input_sizes<rank_of<G>>();
  const auto axes = settle(c.name, sizes, c.window);
  auto taps = sum_of_products(c.name, output_factor<Sum>(c, std::forward<G>(g)),
                              weight_factor<Sum>(c, std::forward<W>(w)), c.output_axis,
                              slide_move(sizes, axes).sizes);
  return pleat::cast<Promoted<ValueOf<G>, ValueOf<W>>>(
      merged_by<fn::Add>(c.name, std::move(taps), sizes, axes));
}

template <std::size_t K, class Y, class B>
auto with_bias(const char* operation, Y&& y, B&& bias) {
  static_assert(rank_of<B> == 1, "pleat: the bias needs one axis");
  const Index channels = y.sizes()[rank_of<Y> - K - 1];
  if (bias.numel() != channels) {
    fail(operation, {"the bias has ", bias.numel(), " elements, but there are ", channels,
                     " output channels"});
  }
  return std::forward<Y>(y) + reshaped(operation, tree_of(std::forward<B>(bias)),
                                       concat(Shape<1>{channels}, filled<K>(1)));
}

template <class W>
using OptionsFor = ConvOptions<spatial_rank<rank_of<W>>>;
template <class W>
using TransposeOptionsFor = ConvTransposeOptions<spatial_rank<rank_of<W>>>;

}  // namespace detail

/// `x` is `([N,] C, S...)` and `w` is `(O, C / groups, k...)`, as in `F.conv2d`.
template <Expression X, Expression W>
auto conv(X&& x, W&& w, const detail::OptionsFor<W>& options = {}) {
  if constexpr (detail::check_convolution_ranks<detail::rank_of<W>, detail::rank_of<X>>()) {
    using Sum = detail::ProductSum<X, W>;
    const auto c = detail::forward_convolution("conv", x.sizes(), w.sizes(), options);
    return pleat::cast<detail::Promoted<detail::ValueOf<X>, detail::ValueOf<W>>>(
        detail::sum_of_products(c.name, detail::input_factor<Sum>(c, std::forward<X>(x)),
                                detail::weight_factor<Sum>(c, std::forward<W>(w)),
                                c.input_axis | c.kernel_axes,
                                c.template output_sizes<detail::rank_of<X>>()));
  } else {
    return x;
  }
}

template <Expression X, Expression W, Expression B>
auto conv(X&& x, W&& w, B&& bias, const detail::OptionsFor<W>& options = {}) {
  return detail::with_bias<detail::spatial_rank<detail::rank_of<W>>>(
      "conv", pleat::conv(std::forward<X>(x), std::forward<W>(w), options), std::forward<B>(bias));
}

/// `w` is `(C, O / groups, k...)`, as in `F.conv_transpose2d`.
template <Expression X, Expression W>
auto conv_transpose(X&& x, W&& w, const detail::TransposeOptionsFor<W>& options = {}) {
  if constexpr (detail::check_convolution_ranks<detail::rank_of<W>, detail::rank_of<X>>()) {
    const auto c = detail::transposed_convolution(x.sizes(), w.sizes(), options);
    return detail::spread_back(c, std::forward<X>(x), std::forward<W>(w));
  } else {
    return x;
  }
}

template <Expression X, Expression W, Expression B>
auto conv_transpose(X&& x, W&& w, B&& bias, const detail::TransposeOptionsFor<W>& options = {}) {
  return detail::with_bias<detail::spatial_rank<detail::rank_of<W>>>(
      "conv_transpose", pleat::conv_transpose(std::forward<X>(x), std::forward<W>(w), options),
      std::forward<B>(bias));
}

/// The gradient of `conv` for an input of `input_sizes`.
template <Expression G, Expression W, std::size_t N>
auto conv_backward_input(G&& grad, W&& w, const Shape<N>& input_sizes,
                         const detail::OptionsFor<W>& options = {}) {
  if constexpr (detail::check_convolution_ranks<detail::rank_of<W>, detail::rank_of<G>, N>()) {
    const auto c =
        detail::forward_convolution("conv_backward_input", input_sizes, w.sizes(), options);
    return detail::spread_back(c, std::forward<G>(grad), pleat::conj(std::forward<W>(w)));
  } else {
    return grad;
  }
}

template <Expression G, Expression W, std::size_t N>
auto conv_backward_input(G&& grad, W&& w, const detail::BracedList<N>& input_sizes,
                         const detail::OptionsFor<W>& options = {}) {
  return pleat::conv_backward_input(std::forward<G>(grad), std::forward<W>(w),
                                    detail::to_shape(input_sizes), options);
}

/// The gradient of `conv` for a weight of `weight_sizes`.
template <Expression G, Expression X, std::size_t N>
auto conv_backward_weight(G&& grad, X&& x, const Shape<N>& weight_sizes,
                          const ConvOptions<detail::spatial_rank<N>>& options = {}) {
  if constexpr (detail::check_convolution_ranks<N, detail::rank_of<G>, detail::rank_of<X>>()) {
    using Sum = detail::ProductSum<G, X>;
    const auto c =
        detail::forward_convolution("conv_backward_weight", x.sizes(), weight_sizes, options);
    return pleat::cast<detail::Promoted<detail::ValueOf<G>, detail::ValueOf<X>>>(
        detail::sum_of_products(c.name, detail::output_factor<Sum>(c, std::forward<G>(grad)),
                                detail::input_factor<Sum>(c, pleat::conj(std::forward<X>(x))),
                                c.batch_axis | c.block_axes, weight_sizes));
  } else {
    return grad;
  }
}

template <Expression G, Expression X, std::size_t N>
auto conv_backward_weight(G&& grad, X&& x, const detail::BracedList<N>& weight_sizes,
                          const ConvOptions<detail::spatial_rank<N>>& options = {}) {
  return pleat::conv_backward_weight(std::forward<G>(grad), std::forward<X>(x),
                                     detail::to_shape(weight_sizes), options);
}

}  // namespace pleat
