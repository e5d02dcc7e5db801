#pragma once

// Medians of a few elements, by networks that stay in registers.

#include <pleat/core/element_type.hpp>

#include "loops/line_tile.hpp"

namespace pleat::detail {

/// Writes the median of each line, or NaN if it holds one. False if no network suits the tile.
bool find_small_medians(const LineTile& tile, ElementType type);

}  // namespace pleat::detail
