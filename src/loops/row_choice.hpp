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
  /// Of the target that runs it.
  std::size_t level = 0;
  Index lanes = 1;
};

/// A short row may take a lower level than `level`.
Row choose_row(const Nest& nest, const Operation& operation, std::size_t level);

void move_row_last(Nest& nest, Row row);

}  // namespace pleat::detail
