#pragma once

#include <pleat/geometry/affine.hpp>

namespace pleat {

/// One integer for all `K` axes, or one for each.
template <std::size_t K>
struct PerAxis {
  /// Marks a field of a window that is left to its default.
  constexpr PerAxis() = default;
  constexpr PerAxis(const Shape<K>& each) : values(each), given(true) {}
  constexpr PerAxis(detail::IndexArgument auto all)
      : PerAxis(detail::filled<K>(detail::AnyInteger(all).value)) {}

  template <detail::IndexArgument... Is>
    requires(sizeof...(Is) > 1)
  constexpr PerAxis(Is... each)
      : PerAxis(detail::exactly<K>(Shape<sizeof...(Is)>{detail::AnyInteger(each).value...})) {}

  template <detail::IndexArgument... Is>
  constexpr PerAxis(const detail::IndexTuple<Is...>& each)
      : PerAxis(detail::exactly<K>(detail::to_shape(each))) {}

  constexpr Index operator[](std::size_t axis) const { return values[axis]; }
  constexpr operator const Shape<K>&() const { return values; }
  friend constexpr bool operator==(const PerAxis&, const PerAxis&) = default;

  Shape<K> values{};
  bool given = false;
};

/// Sliding windows over the last `K` axes.
template <std::size_t K>
struct Window {
  static_assert(K >= 1, "pleat: a window needs at least one axis");

  PerAxis<K> kernel = {};
  PerAxis<K> stride = 1;
  PerAxis<K> padding = 0;
  PerAxis<K> dilation = 1;
  /// By default, `padding`.
  PerAxis<K> padding_after = {};
  /// The number of windows on each axis; by default, as many as fit.
  PerAxis<K> blocks = {};
};

namespace detail {

/// Tap `k` of block `b` lies at `stride * b + dilation * k - padding` on axis `axis`.
struct WindowAxis {
  std::size_t axis = 0;
  Index blocks = 1;
  Index kernel = 1;
  Index stride = 1;
  Index dilation = 1;
  Index padding = 0;
};

template <std::size_t K>
using WindowAxes = std::array<WindowAxis, K>;

template <std::size_t K>
constexpr Index padding_after(const Window<K>& window, std::size_t k) {
  return window.padding_after.given ? window.padding_after[k] : window.padding[k];
}

/// The cells from the first tap of the first block to the last tap of the last.
constexpr Index window_span(const char* operation, const WindowAxis& w) {
  return checked_index(
      operation, WideIndex{w.stride} * (w.blocks - 1) + WideIndex{w.dilation} * (w.kernel - 1) + 1);
}

template <std::size_t K>
constexpr void check_window(const char* operation, const Window<K>& window) {
  for (std::size_t k = 0; k != K; ++k) {
    require_at_least(operation, "kernel", window.kernel[k], 1);
    require_at_least(operation, "stride", window.stride[k], 1);
    require_at_least(operation, "dilation", window.dilation[k], 1);
    require_at_least(operation, "padding", window.padding[k], 0);
    require_at_least(operation, "padding_after", padding_after(window, k), 0);
    if (window.blocks.given) require_at_least(operation, "blocks", window.blocks[k], 1);
  }
}

/// As in PyTorch, only the batch of a convolution or of `im2col` may be empty.
constexpr void require_elements(const char* operation, const char* name, Extents sizes,
                                std::size_t last_axes) {
  if (volume(sizes.last(last_axes)) == 0)
    fail(operation, {name, " has sizes ", sizes, ", but only its batch may be empty"});
}

/// Checks `window` against the last `K` of `sizes`, and fills in its defaults.
template <std::size_t K>
constexpr WindowAxes<K> settle(const char* operation, Extents sizes, const Window<K>& window) {
  check_window(operation, window);
  check_sizes(operation, sizes);
  WindowAxes<K> axes{};
  Shape<K> blocks = window.blocks;
  for (std::size_t k = 0; k != K; ++k) {
    WindowAxis& w = axes[k];
    w = {sizes.size() - K + k, 1, window.kernel[k], window.stride[k], window.dilation[k],
         window.padding[k]};
    const Index padded =
        checked_index(operation, WideIndex{sizes[w.axis]} + w.padding + padding_after(window, k));
    if (!window.blocks.given) {
      blocks[k] = floor_div(padded - window_span(operation, w), w.stride) + 1;
    }
  }
  for (std::size_t k = 0; k != K; ++k) {
    if (blocks[k] < 1) {
      fail(operation,
           {"no window fits: sizes ", sizes.last(K), " with kernel ", window.kernel.values,
            ", stride ", window.stride.values, ", padding ", window.padding.values,
            " and dilation ", window.dilation.values, " give ", blocks, " blocks"});
    }
    axes[k].blocks = blocks[k];
    window_span(operation, axes[k]);
  }
  return axes;
}

template <std::size_t K>
constexpr Shape<K> blocks_of(const WindowAxes<K>& axes) {
  Shape<K> blocks{};
  for (std::size_t k = 0; k != K; ++k) blocks[k] = axes[k].blocks;
  return blocks;
}

/// Turns each window axis into its blocks and appends the taps. The source is already padded.
template <std::size_t N, std::size_t K>
constexpr Move<N + K, N> slide_move(const Shape<N>& sizes, const WindowAxes<K>& axes) {
  auto move = keep_axes<N + K>(sizes);
  for (std::size_t k = 0; k != K; ++k) {
    const WindowAxis& w = axes[k];
    move.sizes[w.axis] = w.blocks;
    move.sizes[N + k] = w.kernel;
    move.source[w.axis].step = w.stride;
    move.source[w.axis].tap_step = w.dilation;
    move.source[w.axis].tap_axis = static_cast<std::uint8_t>(N + k);
  }
  return move;
}

/// The one window axis of `unfold`. Rank 0 counts as one axis of extent 1.
constexpr WindowAxis unfold_axis(const char* operation, Extents sizes, Index dim, Index size,
                                 Index step) {
  const std::size_t axis = wrap_axis(operation, dim, sizes.size());
  const Index extent = sizes.empty() ? 1 : sizes[axis];
  require_at_least(operation, "size", size, 0);
  require_at_least(operation, "step", step, 1);
  if (size > extent) fail(operation, {"size ", size, " exceeds dim ", axis, " of ", sizes});
  return {axis, checked_index(operation, WideIndex{(extent - size) / step} + 1), size, step};
}

}  // namespace detail

/// The number of windows on each axis.
template <std::size_t M, std::size_t K = M>
constexpr Shape<K> window_blocks(const Shape<M>& sizes, const Window<K>& window) {
  return detail::blocks_of(detail::settle("window_blocks", detail::exactly<K>(sizes), window));
}

template <std::size_t K>
constexpr Shape<K> window_blocks(const detail::BracedList<K>& sizes, const Window<K>& window) {
  return window_blocks(detail::to_shape(sizes), window);
}

/// `window` with enough blocks to reach the last cell of each axis.
template <std::size_t M, std::size_t K = M>
constexpr Window<K> covering(const Shape<M>& spatial, Window<K> window) {
  const Shape<K> sizes = detail::exactly<K>(spatial);
  window.blocks = 1;
  const auto axes = detail::settle("covering", sizes, window);
  for (std::size_t k = 0; k != K; ++k) {
    const Index span = detail::window_span("covering", axes[k]);
    const Index beyond = sizes[k] + window.padding[k] - span;
    const Index to_reach = detail::ceil_div(beyond, window.stride[k]);
    const Index fitting =
        detail::floor_div(beyond + detail::padding_after(window, k), window.stride[k]);
    const Index further = to_reach > fitting ? to_reach : fitting;
    window.blocks.values[k] += further > 0 ? further : 0;
  }
  return window;
}

template <std::size_t K>
constexpr Window<K> covering(const detail::BracedList<K>& sizes, const Window<K>& window) {
  return covering(detail::to_shape(sizes), window);
}

}  // namespace pleat
