#pragma once

// Sums of products in which each factor is constant along some output: matrix products and
// convolutions. Both factors are packed in blocks, and a tile of results stays in registers.

#include "loops/nest.hpp"

namespace pleat::detail {

/// Enough for any nest within factors of these element counts.
Index contraction_workspace_bytes(Index largest_factor, Index element_bytes);

/// Whether a simplified nest of a destination and two factors reuses both enough to repay packing.
bool is_matrix_product(const Nest& nest, std::size_t level);

void contract(const Nest& nest, bool accumulate, Address workspace, std::size_t level);

}  // namespace pleat::detail
