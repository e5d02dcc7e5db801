#pragma once

// The nodes that extend an array by its own elements, or by a border.

#include <pleat/graph/windows.hpp>

namespace pleat::detail::nodes {

/// The shorter of the input's sizes and `counts` gets leading ones.
Handle tile(const Handle& input, Extents counts);
Handle repeat_interleave(const Handle& input, Index count, Index dim);
/// `amounts` has one for before and one for after each of some axes, from the last.
Handle pad(const Handle& input, Extents amounts, Padding padding);

}  // namespace pleat::detail::nodes
