#pragma once

// The nodes of padding, windows, their adjoints, and convolution.

#include <pleat/geometry/border.hpp>
#include <pleat/geometry/window.hpp>
#include <pleat/graph/node.hpp>

namespace pleat::detail {

/// What lies beyond an array's ends: the element at `value`, or without one `mode`.
struct Padding {
  const void* value = nullptr;
  border mode = {};
};

/// The options of any convolution. A forward one has no `output_padding`, and a transposed one no
/// `padding_after`.
struct ConvolutionFields {
  Extents stride;
  Extents padding;
  Extents dilation;
  Extents padding_after;
  Extents output_padding;
  Index groups;
  /// For the type of the sums.
  const Arithmetic* product;
};

namespace nodes {

Handle pad(const Handle& input, Index dim, Index before, Index after, Padding padding);
Handle roll(const Handle& input, Index shift, Index dim);

Handle windows(const Handle& input, const WindowFields& window, Padding padding);
Handle im2col(const char* operation, const Handle& input, const WindowFields& window,
              Padding padding);

/// In a merge, a cell that no window covers holds the identity of `fold`.
Handle merge(const char* operation, const Handle& taps, FoldKind fold, Extents sizes,
             WindowAxes axes);
Handle merge_windows(const Handle& taps, FoldKind fold, Extents spatial,
                     const WindowFields& window);
Handle col2im(const char* operation, const Handle& columns, FoldKind fold, Extents spatial,
              const WindowFields& window);
Handle unfold_backward(const Handle& taps, Extents sizes, Index dim, Index size, Index step);
/// How many taps of window axis `k` of `merge` cover each cell, as a `float` or a `double`.
Handle coverage(const Handle& merge, std::size_t k, ElementType type);

Handle conv(const Handle& x, const Handle& w, const ConvolutionFields& options);
Handle conv_transpose(const Handle& x, const Handle& w, const ConvolutionFields& options);
/// For these two, the caller conjugates the second factor.
Handle conv_backward_input(const Handle& g, const Handle& w, Extents input_sizes,
                           const ConvolutionFields& options);
Handle conv_backward_weight(const Handle& g, const Handle& x, Extents weight_sizes,
                            const ConvolutionFields& options);

}  // namespace nodes
}  // namespace pleat::detail
