#pragma once

// Over a row-major array whose bytes are all 0 or 1.

#include <pleat/core/index.hpp>

namespace pleat::detail {

Index count_true(const bool* truths, Index count);

/// Writes the coordinates of each true element in turn.
void list_true(const bool* truths, Extents sizes, Index* coordinates);

}  // namespace pleat::detail
