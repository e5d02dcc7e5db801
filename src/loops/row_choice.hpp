#pragma once

// Which loops of a sweep the lanes of a vector run along.

#include "loops/sweep.hpp"

namespace pleat::detail {

/// A candidate for the vector axis: one loop, with others of its kind around it if it is short.
struct Row {
  std::array<std::uint8_t, max_axes + 2> inner_first;
  std::size_t count = 0;
  Index length = 1;
  std::uint32_t staged = 0;
};

Row choose_row(const Nest& nest, const Operation& operation, Index lanes);

void move_row_last(Nest& nest, Row row);

}  // namespace pleat::detail
