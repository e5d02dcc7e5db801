// Each convolution is windows, a product and a sum.

#include <pleat/geometry/broadcast.hpp>

#include "graph/node.hpp"

namespace pleat::detail::nodes {
namespace {

/// A checked convolution from `(batch, groups * inputs, spatial...)` to
/// `(batch, groups * outputs, blocks...)`. Its three forms all multiply over the axes
/// `(batch, groups, outputs, inputs, blocks..., kernel...)`, and differ in which they sum.
class Convolution {
 public:
  static Convolution forward(const char* name, Extents input, Extents weight,
                             const ConvolutionFields& options) {
    Convolution c(name, input, weight, options);
    if (c.channels_of(input) != c.groups_ * c.inputs_) {
      fail(name, {"the input, of sizes ", input, ", has ", c.channels_of(input),
                  " channels, but a weight of sizes ", weight, " in ", c.groups_, " groups takes ",
                  c.groups_ * c.inputs_});
    }
    c.spatial_ = input.last(c.kernel_.size());
    c.axes_ = settled(
        name, c.spatial_,
        {c.kernel_, options.stride, options.padding, options.dilation, options.padding_after, {}});
    return c;
  }

  /// The convolution whose input gradient `conv_transpose` is. Its blocks are given, not derived:
  /// with `output_padding`, more windows may fit than there are.
  static Convolution transposed(Extents input, Extents weight, const ConvolutionFields& options) {
    constexpr const char* name = "conv_transpose";
    Convolution c(name, input, weight, options);
    if (c.channels_of(input) != weight[0]) {
      fail(name, {"the input, of sizes ", input, ", has ", c.channels_of(input),
                  " channels, but a weight of sizes ", weight, " takes ", weight[0]});
    }
    c.spatial_ = Dims(c.kernel_.size());
    c.axes_ = settled(name, c.spatial_,
                      {c.kernel_, options.stride, options.padding, options.dilation,
                       options.padding, input.last(c.kernel_.size())});
    for (const WindowAxis& w : c.axes_) {
      const Index extra = options.output_padding[w.axis];
      require_at_least(name, "output_padding", extra, 0);
      if (extra >= w.stride && extra >= w.dilation) {
        fail(name, {"output_padding ", extra, " must be less than the stride ", w.stride,
                    " or the dilation ", w.dilation});
      }
      c.spatial_[w.axis] =
          checked_index(name, WideIndex{window_span(name, w)} - WideIndex{2} * w.padding + extra);
    }
    if (*std::min_element(c.spatial_.begin(), c.spatial_.end()) < 1) {
      fail(name,
           {"padding ", options.padding, " leaves an output of extents ", Extents(c.spatial_)});
    }
    return c;
  }

  Handle output(const Handle& x, const Handle& w) const {
    return sum_of_products(input_factor(x), weight_factor(w), input_axis | kernel_axes(),
                           output_sizes());
  }

  Handle input_gradient(const Handle& g, const Handle& w) const {
    const Dims sizes = with_batch(groups_ * inputs_, spatial_);
    check_sizes(name_, sizes);
    const auto axes = axes_after(sizes.size() - spatial_.size());
    const Handle taps = sum_of_products(output_factor(g), weight_factor(w), output_axis,
                                        sizes_of_windows(sizes, axes));
    return merge(name_, taps, FoldKind::sum, sizes, axes);
  }

  Handle weight_gradient(const Handle& g, const Handle& x, Extents weight_sizes) const {
    return sum_of_products(output_factor(g), input_factor(x), batch_axis | block_axes(),
                           weight_sizes);
  }

 private:
  static constexpr AxisSet batch_axis = axis_bit(0);
  static constexpr AxisSet output_axis = axis_bit(2);
  static constexpr AxisSet input_axis = axis_bit(3);
  static constexpr std::size_t leading_axes = 4;

  Convolution(const char* name, Extents input, Extents weight, const ConvolutionFields& options)
      : name_(name),
        product_(options.product),
        has_batch_(input.size() == weight.size()),
        batch_(has_batch_ ? input[0] : 1),
        groups_(options.groups),
        inputs_(weight[1]),
        kernel_(weight.subspan(2)) {
    check_sizes(name, input);
    check_sizes(name, weight);
    require_at_least(name, "groups", groups_, 1);
    if (volume(input.last(kernel_.size())) == 0)
      fail(name, {"the input has sizes ", input, ", but only its batch may be empty"});
    require_at_least(name, "dim 0 of the weight", weight[0], 1);
    if (weight[0] % groups_ != 0) {
      fail(name, {"dim 0 of the weight, of sizes ", weight, ", is not a multiple of the ", groups_,
                  " groups"});
    }
    checked_index(name, WideIndex{groups_} * inputs_);
    outputs_ = weight[0] / groups_;
  }

  AxisSet block_axes() const { return first_axes(kernel_.size()) << leading_axes; }
  AxisSet kernel_axes() const { return block_axes() << kernel_.size(); }
  Index channels_of(Extents sizes) const { return sizes[has_batch_ ? 1 : 0]; }
  Dims ones() const { return Dims(kernel_.size(), 1); }

  Dims blocks() const {
    Dims counts = ones();
    for (const WindowAxis& w : axes_) counts[w.axis] = w.blocks;
    return counts;
  }

  Dims with_batch(Index channels, Extents extents) const {
    return joined({has_batch_ ? Dims{batch_, channels} : Dims{channels}, extents});
  }

  Dims output_sizes() const { return with_batch(groups_ * outputs_, blocks()); }

  PerAxisList<WindowAxis> axes_after(std::size_t others) const {
    auto axes = axes_;
    for (WindowAxis& w : axes) w.axis += others;
    return axes;
  }

  Handle input_factor(const Handle& x) const {
    static constexpr std::array<std::byte, 16> zero{};
    const Handle grouped = reshape(name_, x, joined({Dims{batch_, groups_, 1, inputs_}, spatial_}));
    return windowed(name_, grouped, axes_after(leading_axes), {zero.data()});
  }

  Handle weight_factor(const Handle& w) const {
    return reshape(name_, w, joined({Dims{1, groups_, outputs_, inputs_}, ones(), kernel_}));
  }

  Handle output_factor(const Handle& g) const {
    const Dims expected = output_sizes();
    if (!same(g->sizes, expected)) {
      fail(name_, {"the gradient has sizes ", Extents(g->sizes), ", but the output has ",
                   Extents(expected)});
    }
    return reshape(name_, g, joined({Dims{batch_, groups_, outputs_, 1}, blocks(), ones()}));
  }

  Handle sum_of_products(const Handle& a, const Handle& b, AxisSet axes, Extents sizes) const {
    Dims all(a->sizes.size());
    broadcast_sizes(name_, all, a->type.bytes, {a->sizes, b->sizes});
    return reduce(name_, product(*product_, a, b, all), FoldKind::sum, axes, sizes);
  }

  const char* name_;
  const Arithmetic* product_;
  bool has_batch_;
  Index batch_;
  Index groups_;
  Index inputs_;
  Index outputs_ = 0;
  Dims kernel_;
  Dims spatial_;
  /// On the spatial axes alone.
  PerAxisList<WindowAxis> axes_;
};

}  // namespace

Handle conv(const Handle& x, const Handle& w, const ConvolutionFields& options) {
  return Convolution::forward("conv", x->sizes, w->sizes, options).output(x, w);
}

Handle conv_transpose(const Handle& x, const Handle& w, const ConvolutionFields& options) {
  return Convolution::transposed(x->sizes, w->sizes, options).input_gradient(x, w);
}

Handle conv_backward_input(const Handle& g, const Handle& w, Extents input_sizes,
                           const ConvolutionFields& options) {
  return Convolution::forward("conv_backward_input", input_sizes, w->sizes, options)
      .input_gradient(g, w);
}

Handle conv_backward_weight(const Handle& g, const Handle& x, Extents weight_sizes,
                            const ConvolutionFields& options) {
  return Convolution::forward("conv_backward_weight", x->sizes, weight_sizes, options)
      .weight_gradient(g, x, weight_sizes);
}

}  // namespace pleat::detail::nodes
