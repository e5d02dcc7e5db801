#include "loops/staging_tile.hpp"

#include <numeric>

namespace pleat::detail {
namespace {

/// Each buffer may lose a cache line to alignment.
Index staging_space(const Nest& nest, Index bytes = staging_bytes) {
  return bytes - cache_line * static_cast<Index>(nest.arrays + 1);
}

/// Grows a tile, one loop at a time, while its staged arrays and its taps fit. It never cuts
/// the inner loops of a row, so those must fit as they are.
class TileGrower {
 public:
  TileGrower(const Nest& nest, std::uint32_t cold, Index space, SweepPlan& plan)
      : nest_(nest), cold_(cold), space_(space), plan_(plan) {
    for (std::size_t i = 0; i != nest.depth; ++i) {
      const bool whole = i > plan.first_of_row || (plan.padded && i == plan.first_of_row);
      plan.tile[i] = whole ? nest.loops[i].extent : 1;
      if (i > plan.first_of_row) inner_ *= plan.tile[i];
    }
  }

  void grow(std::size_t i, Index wanted) {
    Index& tile = plan_.tile[i];
    wanted = std::min(wanted, nest_.loops[i].extent);
    if (wanted <= tile) return;
    const auto [fixed, each] = column_bytes(i);
    if (i == plan_.first_of_row) {
      if (fixed != 0)
        wanted = std::min(wanted, space_ / fixed / plan_.lanes * plan_.lanes / inner_);
      tile = std::max(tile, wanted);
      return;
    }
    const bool counts_taps = i >= plan_.first_tap && !plan_.is_across();
    const bool far = counts_taps && is_far(nest_.loops[i]);
    const Index pitch = round_up(plan_.tile[plan_.first_of_row] * inner_, plan_.lanes);
    if (each != 0) wanted = std::min(wanted, (space_ / pitch - fixed) / each);
    if (counts_taps) wanted = std::min(wanted, max_taps_at_once / (taps_ / tile));
    if (far) wanted = std::min(wanted, max_streams / (far_taps_ / tile));
    if (wanted <= tile) return;
    if (counts_taps) taps_ = taps_ / tile * wanted;
    if (far) far_taps_ = far_taps_ / tile * wanted;
    tile = wanted;
  }

 private:
  /// What the buffers take for each element of the row.
  struct ColumnBytes {
    Index fixed = 0;
    /// For each index of the loop that grows.
    Index each = 0;
  };

  ColumnBytes column_bytes(std::size_t growing) const {
    ColumnBytes total;
    // An array has one row for all indices of a loop that leaves it in place.
    const auto add = [&](std::size_t k, bool spans_every_loop) {
      Index bytes = nest_.element_bytes[k];
      Index* sum = &total.fixed;
      for (std::size_t i = 0; i != plan_.first_of_row; ++i) {
        if (!spans_every_loop && nest_.loops[i].stride[k] == 0) continue;
        if (i == growing) sum = &total.each;
        if (i != growing) bytes *= plan_.tile[i];
      }
      *sum += bytes;
    };
    for (std::size_t k = 0; k != nest_.arrays; ++k) {
      if (plan_.stages(k)) add(k, false);
    }
    if (plan_.buffers_term()) add(0, true);
    return total;
  }

  bool is_far(const Loop& loop) const {
    for (std::size_t k = 1; k != nest_.arrays; ++k) {
      const bool streamed = ((cold_ >> k) & 1U) != 0 && !plan_.stages(k) &&
                            nest_.loops[nest_.depth - 1].stride[k] != 0;
      if (streamed && magnitude(loop.stride[k]) >= 4096) return true;
    }
    return false;
  }

  const Nest& nest_;
  std::uint32_t cold_;
  Index space_;
  SweepPlan& plan_;
  /// A row has so many elements for each index of its first loop.
  Index inner_ = 1;
  Index taps_ = 1;
  Index far_taps_ = 1;
};

std::size_t fastest_loop(const Nest& nest, std::size_t array) {
  std::size_t fastest = nest.depth - 1;
  for (std::size_t i = 0; i != nest.depth; ++i) {
    const Index stride = magnitude(nest.loops[i].stride[array]);
    const Index least = magnitude(nest.loops[fastest].stride[array]);
    if (stride != 0 && (least == 0 || stride < least)) fastest = i;
  }
  return fastest;
}

/// Whether a cold array is staged whose long rows run across those of the sweep.
bool stages_large_transpose(const Nest& nest, const Operation& operation, const SweepPlan& plan) {
  constexpr Index long_side = 64;
  for (std::size_t k = 0; k != nest.arrays; ++k) {
    const std::size_t across = fastest_loop(nest, k);
    if (plan.stages(k) && ((operation.cold >> k) & 1U) != 0 && across < plan.first_of_row &&
        std::min(nest.loops[across].extent, nest.loops[nest.depth - 1].extent) >= long_side)
      return true;
  }
  return false;
}

}  // namespace

bool is_small(const Nest& nest) {
  Index bytes = 0;
  for (std::size_t k = 0; k != nest.arrays; ++k) bytes += nest.element_bytes[k];
  for (const Loop& loop : nest.active())
    bytes = std::min(bytes * std::min(loop.extent, staging_bytes), staging_bytes);
  return bytes <= staging_bytes / 4;
}

bool can_stage(const Nest& nest, Index lanes) {
  // The last piece of a row may take from the one before it, and a row may end within a vector.
  constexpr Index least_vectors = 3;
  const auto bytes = std::span(nest.element_bytes).first(nest.arrays);
  return least_vectors * lanes * std::accumulate(bytes.begin(), bytes.end(), bytes[0]) <=
         staging_space(nest);
}

void keep_window_rows_near(const Nest& nest, SweepPlan& plan) {
  constexpr Index near_bytes = 20 << 10;
  if (plan.first_tap == 0) return;
  const Loop& down = nest.loops[plan.first_tap - 1];
  const Loop& row = nest.loops[nest.depth - 1];
  Index bytes = 0;
  for (std::size_t k = 1; k != nest.arrays; ++k) {
    for (std::size_t i = plan.first_tap; i != plan.first_of_row; ++i) {
      if (down.stride[k] != 0 && nest.loops[i].stride[k] == down.stride[k])
        bytes += nest.loops[i].extent * row.stride[k];
    }
  }
  // A few rows share too little to make up for the shorter runs.
  if (bytes == 0 || down.extent <= 4) return;
  const Index pieces = ceil_div(row.extent, near_bytes / (bytes + row.stride[0]));
  if (pieces > 1) plan.tile[nest.depth - 1] = round_up(ceil_div(row.extent, pieces), Index{64});
}

void size_staging_tile(const Nest& nest, const Operation& operation, SweepPlan& plan) {
  plan.stages_in_workspace = operation.work == Work::map &&
                             operation.workspace_bytes > staging_bytes &&
                             stages_large_transpose(nest, operation, plan);
  // Rows in the workspace may be padded.
  const Index space = plan.stages_in_workspace ? operation.workspace_bytes /
                                                     (aliasing_pitch + cache_line) * aliasing_pitch
                                               : staging_bytes;
  TileGrower tile(nest, operation.cold, staging_space(nest, space), plan);
  const std::size_t row = plan.first_of_row;
  tile.grow(row, 2 * plan.least_row_extent);
  for (const Index side : {16, 64, 128}) {
    if (side > 64 && !plan.stages_in_workspace) break;
    tile.grow(row, ceil_div(side * plan.least_row_extent, plan.lanes));
    for (std::size_t k = 0; k != nest.arrays; ++k) {
      if (plan.stages(k)) tile.grow(fastest_loop(nest, k), side);
    }
  }
  if (!plan.is_across()) {
    for (std::size_t i = row; i-- != plan.first_tap;) tile.grow(i, max_index);
  }
  for (std::size_t i = row + 1; i-- != 0;) tile.grow(i, max_index);
  // A transposed operand is then read in whole cache lines.
  for (std::size_t i = 0; i != plan.first_tap; ++i) {
    if (plan.tile[i] != nest.loops[i].extent && plan.tile[i] > 16)
      plan.tile[i] -= plan.tile[i] % 16;
  }
  if (plan.tile[row] != nest.loops[row].extent && plan.tile[row] > 4 * plan.least_row_extent) {
    plan.tile[row] -= plan.tile[row] % (2 * plan.least_row_extent);
  }
}

}  // namespace pleat::detail
