#pragma once

// A map of a `cat` whose parts are short. A few rows at a time, each part is computed into a buffer
// in the first cache, and the map follows at once. So every array is read in order, and only once.

#include "loops/sweep_plan.hpp"

namespace pleat::detail {

inline constexpr Index longest_joined_row_bytes = Index{16} << 10U;

struct RowPart {
  /// A map. Its array 1 is array `arrays_before + 1` of the nest.
  Operation operation;
  std::size_t arrays_before;
  /// At least a vector.
  Index length;
};

/// The nest's last loop runs along whole rows of the `cat`. Along it the destination is dense, and
/// all other arrays are dense or uniform.
struct JoinedRow {
  /// It stands for the buffer, and has no address.
  std::size_t array;
  std::span<const RowPart> parts;
};

inline constexpr std::size_t most_row_parts = 4;

void map_joined_rows(const Nest& nest, const Operation& operation, const SweepPlan& plan);

}  // namespace pleat::detail
