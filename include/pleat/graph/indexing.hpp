#pragma once

// The nodes that read or write at places which other nodes give.

#include <pleat/graph/windows.hpp>

namespace pleat::detail::nodes {

/// Without `padding`, an index outside is refused when it is read.
Handle take(const Handle& input, const Handle& indices, const Padding* padding);
Handle gather(const Handle& input, Index dim, const Handle& indices, const Padding* padding);
/// `base` and `source` have one accumulator type.
Handle scatter_add(const Handle& base, Index dim, const Handle& indices, const Handle& source);
Handle one_hot(const Handle& indices, Index classes);
Handle bincount(const Handle& values, Index bins);
/// Both have one accumulator type.
Handle searchsorted(const Handle& sorted, const Handle& values);

/// The low and the high end of a histogram of `values`, which are `float` or `double`.
std::array<Handle, 2> histogram_range(const Handle& values, Index bins, double low, double high);
/// Counts `places`, of which -1 is outside the range. A range that `is_found` leaves none outside.
Handle histogram(const Handle& places, Index bins, bool is_found);

/// The logit of each label. The class axis stays, with one element.
Handle labelled_logits(const Handle& logits, const Handle& labels);

Handle resize_nearest(const Handle& input, Extents sizes);
/// For `float` and `double`, and over two axes at most, `uint8`.
Handle resize_linear(const Handle& input, Extents sizes, bool aligns_corners);
/// The grid is `float` or `double`. The input has its type, or is `uint8` beside a `float` grid.
Handle grid_sample(const Handle& input, const Handle& grid, Padding padding);

}  // namespace pleat::detail::nodes
