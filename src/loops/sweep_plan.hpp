#pragma once

#include "loops/product_plan.hpp"
#include "loops/sweep.hpp"

namespace pleat::detail {

/// The stack space in which a sweep stages its operands. It is meant to stay in the first cache.
inline constexpr Index staging_bytes = Index{32} << 10U;
/// Rows that lie a multiple of this apart crowd into a few sets of the first cache.
inline constexpr Index aliasing_pitch = 512;
inline constexpr Index max_taps_at_once = 128;
inline constexpr std::size_t no_row = ~std::size_t{0};

/// How many vectors of totals a fold across the lanes of a row keeps.
constexpr Index total_vectors(Index length, Index lanes) { return length >= 32 * lanes ? 8 : 4; }

/// What becomes of the rows of a tile.
enum class RowUse : std::uint8_t {
  /// The plan's loop maps them, or folds a table of taps into them.
  direct,
  /// They are mapped to a buffer, whose rows are then folded together.
  buffered,
  // In the rest, a row is made of taps.
  /// Its own values are folded.
  across_in_place,
  /// The kernel folds it into a few vectors first.
  across_in_registers,
  across_buffered
};

/// How a kernel, which takes only dense or uniform rows, covers a nest.
///
/// The loops are ordered as outputs, taps, and last those that together form the row. An array
/// that is neither dense nor uniform along the row is staged: copied to a buffer, tile by tile.
struct SweepPlan {
  /// Of the target. Short rows take a lower one than the best.
  std::size_t level;
  ProductPlan product;
  /// For a method that walks the rows itself: the loop that the lanes run along. Or `no_row`.
  std::size_t own_row;
  /// The members below are set.
  bool has_row;
  std::size_t first_tap;
  std::size_t first_of_row;
  RowUse use;
  /// The row is shorter than a vector, and is padded in the buffers.
  bool padded;
  /// Bit `k` is for array `k`.
  std::uint32_t staged;
  /// The buffers lie in the operation's workspace, and so in the second cache.
  bool stages_in_workspace;
  /// The least extent of loop `first_of_row` that makes a whole vector.
  Index least_row_extent;
  Index lanes;
  TileLoop loop;
  /// A shorter row takes the kernel's general fold.
  Index least_length;
  std::array<Index, max_axes + 2> tile;
  /// The loop heeds `Tile::stream`.
  bool streams;
  /// The loop applies the operation's finish.
  bool finishes;

  bool stages(std::size_t array) const { return ((staged >> array) & 1U) != 0; }
  bool is_across() const { return use >= RowUse::across_in_place; }
  bool buffers_term() const { return use == RowUse::buffered || use == RowUse::across_buffered; }
};

/// One way to run a nest.
struct Method {
  /// For `explain`.
  const char* name;
  /// If it does, it also arranges the nest and completes the plan.
  bool (*applies)(Nest& nest, Operation& operation, SweepPlan& plan);
  void (*run)(const Nest& nest, const Operation& operation, const SweepPlan& plan);
};

/// Makes every choice for a sweep.
const Method& prepare_sweep(Nest& nest, Operation& operation, SweepPlan& plan, std::size_t level);

/// Runs what `prepare_sweep` has planned.
void run_sweep(const Method& method, const Nest& nest, const Operation& operation,
               const SweepPlan& plan);

/// Runs a plan that has a row.
void run_rows(const Nest& nest, const Operation& operation, const SweepPlan& plan);

}  // namespace pleat::detail
