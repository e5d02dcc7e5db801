#pragma once

// Sums of products in which a tile of results stays in registers: matrix products and convolutions.

#include "loops/product_plan.hpp"
#include "loops/sweep.hpp"

namespace pleat::detail {

/// Enough for any nest within factors of this many elements and taps.
Index contraction_workspace_bytes(Index largest_factor, Index taps, Index element_bytes);

ProductPlan plan_contraction(const Nest& nest, std::size_t level);

void contract(const Nest& nest, const ProductPlan& plan, const Operation& operation,
              std::size_t level);

}  // namespace pleat::detail
