#pragma once

// Loops that carry a state along lines. Floating states have double precision.

#include <pleat/graph/lines.hpp>

#include "loops/nest.hpp"

namespace pleat::detail {

/// A stretch of some lines. Array 0 is written; only a recurrence reads array 2, its factors.
struct ScanRun {
  std::array<Address, 3> data;
  /// From one step to the next, in bytes. The lines lie side by side.
  std::array<Index, 3> stride;
  Index steps;
  Index lines;
  /// For each part of the state, a value for each line.
  std::byte* state;
  bool is_first;
  /// Of a filter: `b` and then `a`, equally long.
  std::span<const double> coefficients;
};

struct ScanLoops {
  void (*one_line)(const ScanRun& run);
  /// Takes a line in each lane, and rounds as `one_line` does. It may be null.
  void (*many_lines)(const ScanRun& run);
};

/// The most bytes of one part of a state.
inline constexpr Index scan_state_bytes = 16;

/// `type` is an accumulator type.
ScanLoops scan_loops(Scan kind, ElementType type);

}  // namespace pleat::detail
