#pragma once

#include "loops/sweep.hpp"

namespace pleat::detail {

/// The stack space in which a sweep stages its operands. It is meant to stay in the first cache.
inline constexpr Index staging_bytes = Index{32} << 10U;
inline constexpr Index max_taps_at_once = 128;

/// How a kernel, which takes only dense or uniform rows, covers a nest.
///
/// The loops are ordered as outputs, taps, and last those that together form the row. An array
/// that is neither dense nor uniform along the row is staged: copied to a buffer, tile by tile.
struct SweepPlan {
  std::size_t first_tap;
  std::size_t first_of_row;
  /// The row is made of taps, so its lanes are folded together.
  bool across;
  /// The row is shorter than a vector, and is padded in the buffers.
  bool padded;
  /// Bit `k` is for array `k`.
  std::uint32_t staged;
  /// The least extent of loop `first_of_row` that makes a whole vector.
  Index least_row_extent;
  Index lanes;
  /// What runs each tile, unless the row is made of taps.
  TileLoop loop;
  /// A shorter row takes the kernel's general fold.
  Index least_length;
  /// A word for `explain` on how the taps are folded, or null.
  const char* method;
  std::array<Index, max_axes + 2> tile;

  bool stages(std::size_t array) const { return ((staged >> array) & 1U) != 0; }
};

enum class SweepKind : std::uint8_t { copy, contraction, ragged, kernel };

/// Makes every choice for a sweep. `plan` is set only for a kernel.
SweepKind prepare_sweep(Nest& nest, Operation& operation, SweepPlan& plan, std::size_t level);

/// Carries out what `prepare_sweep` has chosen.
void run_sweep(SweepKind kind, const Nest& nest, const Operation& operation, const SweepPlan& plan,
               std::size_t level);

}  // namespace pleat::detail
