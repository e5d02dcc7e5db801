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

using WindowAxes = std::span<const WindowAxis>;

/// A `Window` of any rank. `blocks` is empty if it is left to its default.
struct WindowFields {
  Extents kernel;
  Extents stride;
  Extents padding;
  Extents dilation;
  Extents padding_after;
  Extents blocks;
};

template <std::size_t K>
constexpr WindowFields fields_of(const Window<K>& w) {
  return {w.kernel.values,
          w.stride.values,
          w.padding.values,
          w.dilation.values,
          (w.padding_after.given ? w.padding_after : w.padding).values,
          w.blocks.given ? Extents(w.blocks.values) : Extents()};
}

/// The cells from the first tap of the first block to the last tap of the last.
constexpr Index window_span(const char* operation, const WindowAxis& w) {
  return checked_index(
      operation, WideIndex{w.stride} * (w.blocks - 1) + WideIndex{w.dilation} * (w.kernel - 1) + 1);
}

constexpr void check_window(const char* operation, const WindowFields& window) {
  for (std::size_t k = 0; k != window.kernel.size(); ++k) {
    require_at_least(operation, "kernel", window.kernel[k], 1);
    require_at_least(operation, "stride", window.stride[k], 1);
    require_at_least(operation, "dilation", window.dilation[k], 1);
    require_at_least(operation, "padding", window.padding[k], 0);
    require_at_least(operation, "padding_after", window.padding_after[k], 0);
    if (!window.blocks.empty()) require_at_least(operation, "blocks", window.blocks[k], 1);
  }
}

/// Axis `k` of a checked window, over `extent` cells. It has no blocks if none fits.
constexpr WindowAxis window_axis(const char* operation, const WindowFields& window, std::size_t k,
                                 Index extent) {
  WindowAxis w{0, 1, window.kernel[k], window.stride[k], window.dilation[k], window.padding[k]};
  const Index padded =
      checked_index(operation, WideIndex{extent} + w.padding + window.padding_after[k]);
  w.blocks = window.blocks.empty() ? floor_div(padded - window_span(operation, w), w.stride) + 1
                                   : window.blocks[k];
  return w;
}

/// Checks `window` against the last of `sizes`, and fills in its defaults. `blocks` gets a copy of
/// each axis's.
constexpr void settle(const char* operation, Extents sizes, const WindowFields& window,
                      std::span<WindowAxis> axes, std::span<Index> blocks) {
  check_window(operation, window);
  check_sizes(operation, sizes);
  const std::size_t lead = sizes.size() - axes.size();
  for (std::size_t k = 0; k != axes.size(); ++k) {
    axes[k] = window_axis(operation, window, k, sizes[lead + k]);
    axes[k].axis = lead + k;
    blocks[k] = axes[k].blocks;
  }
  for (const WindowAxis& w : axes) {
    if (w.blocks < 1) {
      fail(operation, {"no window fits: sizes ", sizes.subspan(lead), " with kernel ",
                       window.kernel, ", stride ", window.stride, ", padding ", window.padding,
                       " and dilation ", window.dilation, " give ", Extents(blocks), " blocks"});
    }
    window_span(operation, w);
  }
}

template <std::size_t K>
struct SettledWindow {
  constexpr SettledWindow(const char* operation, Extents sizes, const Window<K>& window) {
    settle(operation, sizes, fields_of(window), axes, blocks);
  }

  std::array<WindowAxis, K> axes{};
  Shape<K> blocks{};
};

/// Turns each window axis into its blocks and appends the taps. The source is already padded.
constexpr void take_windows(MoveSlots move, Extents sizes, WindowAxes axes) {
  keep_axes(move, sizes);
  for (std::size_t k = 0; k != axes.size(); ++k) {
    const WindowAxis& w = axes[k];
    move.sizes[w.axis] = w.blocks;
    move.sizes[sizes.size() + k] = w.kernel;
    move.source[w.axis].step = w.stride;
    move.source[w.axis].tap_step = w.dilation;
    move.source[w.axis].tap_axis = static_cast<std::uint32_t>(sizes.size() + k);
  }
}

/// The one window axis of `unfold`. Rank 0 counts as one axis of extent 1.
template <class I>
constexpr WindowAxis unfold_axis(const char* operation, Extents sizes, Index dim, I size, I step) {
  const std::size_t axis = wrap_axis(operation, dim, sizes.size());
  const I extent = extent_as<I>(sizes.empty() ? 1 : sizes[axis]);
  require_at_least(operation, "size", size, 0);
  require_at_least(operation, "step", step, 1);
  if (size > extent) fail(operation, {"size ", size, " exceeds dim ", axis, " of ", sizes});
  const I further = (extent - size) / step;
  if (further >= max_index) fail(operation, {"a size overflows 64 bits"});
  return {axis, Index(further + 1), Index(size), Index(step)};
}

}  // namespace detail

/// The number of windows on each axis.
template <std::size_t M, std::size_t K = M>
constexpr Shape<K> window_blocks(const Shape<M>& sizes, const Window<K>& window) {
  return detail::SettledWindow("window_blocks", detail::exactly<K>(sizes), window).blocks;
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
  const auto axes = detail::SettledWindow("covering", sizes, window).axes;
  for (std::size_t k = 0; k != K; ++k) {
    const Index span = detail::window_span("covering", axes[k]);
    const Index beyond = sizes[k] + window.padding[k] - span;
    const Index to_reach = detail::ceil_div(beyond, window.stride[k]);
    const Index fitting =
        detail::floor_div(beyond + detail::fields_of(window).padding_after[k], window.stride[k]);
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
