#pragma once

#include <pleat/geometry/window.hpp>

namespace pleat {

template <std::size_t K>
struct ConvOptions {
  PerAxis<K> stride = 1;
  PerAxis<K> padding = 0;
  PerAxis<K> dilation = 1;
  detail::AnyInteger groups = 1;
  /// By default, `padding`.
  PerAxis<K> padding_after = {};
};

template <std::size_t K>
struct ConvTransposeOptions {
  PerAxis<K> stride = 1;
  PerAxis<K> padding = 0;
  PerAxis<K> dilation = 1;
  detail::AnyInteger groups = 1;
  /// Less than the stride or the dilation.
  PerAxis<K> output_padding = 0;
};

namespace detail {

/// A checked convolution from `(batch, groups * inputs, spatial...)` to
/// `(batch, groups * outputs, blocks...)`. Its three forms all multiply over the axes
/// `(batch, groups, outputs, inputs, blocks..., kernel...)`, and differ in which they sum.
template <std::size_t K>
struct Convolution {
  static constexpr AxisSet batch_axis = axis_bit(0);
  static constexpr AxisSet output_axis = axis_bit(2);
  static constexpr AxisSet input_axis = axis_bit(3);
  static constexpr AxisSet block_axes = first_axes(K) << 4U;
  static constexpr AxisSet kernel_axes = block_axes << K;

  const char* name;
  Index batch;
  Index groups;
  Index outputs;
  Index inputs;
  Shape<K> spatial;
  Window<K> window;

  constexpr Shape<K> blocks() const { return window.blocks; }
  constexpr Shape<K> kernel() const { return window.kernel; }

  /// Sizes of rank `N`, which has a batch axis or not.
  template <std::size_t N>
  constexpr Shape<N> with_batch(Index channels, const Shape<K>& extents) const {
    return take<N>(concat(Shape<2>{batch, channels}, extents), K + 2 - N);
  }
  template <std::size_t N>
  constexpr Shape<N> input_sizes() const {
    return with_batch<N>(groups * inputs, spatial);
  }
  template <std::size_t N>
  constexpr Shape<N> output_sizes() const {
    return with_batch<N>(groups * outputs, blocks());
  }
};

template <std::size_t K, std::size_t N>
constexpr Convolution<K> split_channels(const char* name, const Shape<N>& input,
                                        const Shape<K + 2>& weight, Index groups) {
  check_sizes(name, input);
  check_sizes(name, weight);
  require_at_least(name, "groups", groups, 1);
  require_elements(name, "the input", input, K);
  require_at_least(name, "dim 0 of the weight", weight[0], 1);
  if (weight[0] % groups != 0) {
    fail(name, {"dim 0 of the weight, of sizes ", weight, ", is not a multiple of the ", groups,
                " groups"});
  }
  checked_index(name, WideIndex{groups} * weight[1]);
  return {name, N == K + 2 ? input[0] : 1,     groups, weight[0] / groups, weight[1],
          {},   {.kernel = take<K>(weight, 2)}};
}

template <std::size_t K, std::size_t N>
constexpr Convolution<K> forward_convolution(const char* name, const Shape<N>& input,
                                             const Shape<K + 2>& weight,
                                             const ConvOptions<K>& options) {
  Convolution<K> c = split_channels<K>(name, input, weight, options.groups);
  if (input[N - K - 1] != c.groups * c.inputs) {
    fail(name, {"the input, of sizes ", input, ", has ", input[N - K - 1],
                " channels, but a weight of sizes ", weight, " in ", c.groups, " groups takes ",
                c.groups * c.inputs});
  }
  c.spatial = take<K>(input, N - K);
  c.window = {c.window.kernel, options.stride, options.padding, options.dilation,
              options.padding_after};
  c.window.blocks = blocks_of(settle(name, c.spatial, c.window));
  return c;
}

/// The convolution whose input gradient `conv_transpose` is. Its blocks are given, not derived:
/// with `output_padding`, more windows may fit than there are.
template <std::size_t K, std::size_t N>
constexpr Convolution<K> transposed_convolution(const Shape<N>& input, const Shape<K + 2>& weight,
                                                const ConvTransposeOptions<K>& options) {
  constexpr const char* name = "conv_transpose";
  Convolution<K> c = split_channels<K>(name, input, weight, options.groups);
  if (input[N - K - 1] != weight[0]) {
    fail(name, {"the input, of sizes ", input, ", has ", input[N - K - 1],
                " channels, but a weight of sizes ", weight, " takes ", weight[0]});
  }
  c.window = {c.window.kernel,      options.stride, options.padding, options.dilation, {},
              take<K>(input, N - K)};
  const auto axes = settle(name, c.spatial, c.window);
  for (std::size_t k = 0; k != K; ++k) {
    const Index extra = options.output_padding[k];
    require_at_least(name, "output_padding", extra, 0);
    if (extra >= axes[k].stride && extra >= axes[k].dilation) {
      fail(name, {"output_padding ", extra, " must be less than the stride ", axes[k].stride,
                  " or the dilation ", axes[k].dilation});
    }
    c.spatial[k] = checked_index(
        name, WideIndex{window_span(name, axes[k])} - WideIndex{2} * axes[k].padding + extra);
  }
  for (const Index extent : c.spatial) {
    if (extent < 1)
      fail(name, {"padding ", options.padding.values, " leaves an output of extents ", c.spatial});
  }
  return c;
}

}  // namespace detail
}  // namespace pleat
