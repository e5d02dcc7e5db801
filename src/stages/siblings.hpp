#pragma once

// Folds of one computed term become one stage, so each tile of the term serves them all.
//
//   w = exp(d);  (w * x).sum(0) / w.sum(0)  ->  a few rows of `w`, both sums, the next rows...

#include "run/body.hpp"

namespace pleat::detail {

/// For a map that still has a link for each operand. `sole_operands` has a bit for each that
/// nothing else reads.
void join_siblings(Pipeline& pipeline, Body& map, std::uint32_t sole_operands);

}  // namespace pleat::detail
