#include "loops/sweep_plan.hpp"

#include <bit>

#include "loops/contraction.hpp"
#include "loops/unrolled_folds.hpp"

namespace pleat::detail {
namespace {

/// A candidate for the vector axis: one loop, with others of its kind around it if it is short.
struct Row {
  std::array<std::uint8_t, max_axes + 2> inner_first;
  std::size_t count = 0;
  Index length = 1;
  std::uint32_t staged = 0;
};

Row row_from(const Nest& nest, std::size_t innermost, Index lanes) {
  Row row;
  const auto include = [&](std::size_t i) {
    const Loop& loop = nest.loops[i];
    for (std::size_t k = 0; k != nest.arrays; ++k) {
      const bool uniform = nest.loops[innermost].stride[k] == 0;
      if (loop.stride[k] != (uniform ? 0 : row.length * nest.element_bytes[k]))
        row.staged |= 1U << k;
    }
    row.inner_first[row.count++] = static_cast<std::uint8_t>(i);
    row.length *= loop.extent;
  };
  include(innermost);
  for (std::size_t i = nest.depth; i-- != 0 && row.length < lanes;) {
    if (i != innermost && is_tap(nest.loops[i]) == is_tap(nest.loops[innermost])) include(i);
  }
  return row;
}

/// Rough cycles for each element, beyond what the kernel itself takes.
float overhead(const Nest& nest, const Row& row, const Operation& operation, Index lanes) {
  const bool across = is_tap(nest.loops[row.inner_first[0]]);
  if (row.length < lanes) return across ? 1e9F : 1e6F;
  const auto length = static_cast<float>(row.length);
  float cost = (across ? 16.0F : 3.0F) / length;
  if (operation.reducer != nullptr && !across) cost += 0.5F * static_cast<float>(lanes) / length;
  if (across && operation.kernel != &operation.reducer->bare) cost += 0.1F;
  for (std::size_t k = 0; k != nest.arrays; ++k) {
    if (((row.staged >> k) & 1U) == 0) continue;
    // An array is staged once for all the loops outside the row that leave it in place.
    float reuse = 1;
    const auto in_row = std::span(row.inner_first).first(row.count);
    for (std::size_t i = 0; i != nest.depth; ++i) {
      if (nest.loops[i].stride[k] == 0 && std::ranges::find(in_row, i) == in_row.end()) {
        reuse *= static_cast<float>(nest.loops[i].extent);
      }
    }
    cost += (k == 0 ? 0.9F : 0.6F) / std::min(reuse, 16.0F);
  }
  return cost;
}

/// Whether the whole nest fits the staging buffers, however its rows are padded.
bool is_small(const Nest& nest) {
  Index bytes = 0;
  for (std::size_t k = 0; k != nest.arrays; ++k) bytes += nest.element_bytes[k];
  for (const Loop& loop : nest.active())
    bytes = std::min(bytes * std::min(loop.extent, staging_bytes), staging_bytes);
  return bytes <= staging_bytes / 4;
}

Row choose_row(const Nest& nest, const Operation& operation, Index lanes) {
  if (operation.steering != nullptr) {
    const std::size_t asked = operation.steering->vector_loop(nest);
    if (asked != nest.depth) return row_from(nest, asked, lanes);
  }
  Row best = row_from(nest, nest.depth - 1, lanes);
  // A small map is done sooner than a better row could be found.
  if (operation.reducer == nullptr && best.length >= lanes && (best.staged == 0 || is_small(nest)))
    return best;
  float least = overhead(nest, best, operation, lanes);
  for (std::size_t i = nest.depth - 1; i-- != 0;) {
    const Row row = row_from(nest, i, lanes);
    const float cost = overhead(nest, row, operation, lanes);
    if (cost < least) {
      least = cost;
      best = row;
    }
  }
  return best;
}

void move_row_last(Nest& nest, Row row) {
  for (std::size_t n = 0; n != row.count; ++n) {
    const std::size_t i = row.inner_first[n];
    std::rotate(&nest.loops[i], &nest.loops[i + 1], &nest.loops[nest.depth - n]);
    for (std::size_t later = n + 1; later != row.count; ++later) {
      if (row.inner_first[later] > i) --row.inner_first[later];
    }
  }
}

/// Grows a tile, one loop at a time, while its staged arrays and its taps fit.
class TileGrower {
 public:
  TileGrower(const Nest& nest, SweepPlan& plan, bool buffers_term) : nest_(nest), plan_(plan) {
    Index bytes = buffers_term ? nest.element_bytes[0] : 0;
    for (std::size_t k = 0; k != nest.arrays; ++k)
      bytes += plan.stages(k) ? nest.element_bytes[k] : 0;
    // Each buffer may lose a cache line to alignment.
    const Index space = staging_bytes - cache_line * static_cast<Index>(nest.arrays + 1);
    room_ = bytes == 0 ? max_index : space / bytes;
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
    if (i == plan_.first_of_row) {
      tile = std::max(tile, std::min(wanted, room_ / rows_ / plan_.lanes * plan_.lanes / inner_));
      return;
    }
    const bool counts_taps = i >= plan_.first_tap && !plan_.across;
    const bool far = counts_taps && is_far(nest_.loops[i]);
    const Index pitch = round_up(plan_.tile[plan_.first_of_row] * inner_, plan_.lanes);
    wanted = std::min(wanted, room_ / pitch / (rows_ / tile));
    if (counts_taps) wanted = std::min(wanted, max_taps_at_once / (taps_ / tile));
    if (far) wanted = std::min(wanted, max_streams / (far_taps_ / tile));
    if (wanted <= tile) return;
    if (counts_taps) taps_ = taps_ / tile * wanted;
    if (far) far_taps_ = far_taps_ / tile * wanted;
    rows_ = rows_ / tile * wanted;
    tile = wanted;
  }

 private:
  bool is_far(const Loop& loop) const {
    for (std::size_t k = 1; k != nest_.arrays; ++k) {
      const bool streamed = !plan_.stages(k) && nest_.loops[nest_.depth - 1].stride[k] != 0;
      if (streamed && magnitude(loop.stride[k]) >= 4096) return true;
    }
    return false;
  }

  const Nest& nest_;
  SweepPlan& plan_;
  Index room_;
  /// The tile is `rows_` rows, each of `inner_` elements for each index of the row's first loop.
  Index rows_ = 1;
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

void size_staging_tile(const Nest& nest, SweepPlan& plan, Index lanes, bool buffers_term) {
  TileGrower tile(nest, plan, buffers_term);
  const std::size_t row = plan.first_of_row;
  tile.grow(row, 2 * plan.least_row_extent);
  for (const Index side : {16, 64}) {
    tile.grow(row, ceil_div(side * plan.least_row_extent, lanes));
    for (std::size_t k = 0; k != nest.arrays; ++k) {
      if (plan.stages(k)) tile.grow(fastest_loop(nest, k), side);
    }
  }
  if (!plan.across) {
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

/// The number of taps, or more than any table holds.
Index count_taps(const Nest& nest) {
  Index taps = 1;
  for (const Loop& loop : nest.active()) {
    if (is_tap(loop)) taps = std::min(taps * std::min(loop.extent, staging_bytes), staging_bytes);
  }
  return taps;
}

/// The unrolled loop for a fold whose row is the last loop, if there is one.
TileLoop unrolled_loop(const Nest& nest, const Operation& operation, std::size_t level) {
  const bool is_plain =
      operation.reducer != nullptr && operation.kernel == &operation.reducer->bare;
  if (operation.accumulate || !(is_plain || operation.workspace != 0)) return nullptr;
  const auto& step = nest.loops[nest.depth - 1].stride;
  const bool stepped = step[1] == 2 * step[0];
  if (step[0] != nest.element_bytes[0] || (step[1] != step[0] && !stepped)) return nullptr;
  RowForm form = stepped ? RowForm::stepped : RowForm::dense;
  if (!is_plain && step[2] == 0) {
    form = stepped ? RowForm::stepped_and_weighted : RowForm::weighted;
  } else if (!is_plain) {
    if (stepped || step[2] != step[0]) return nullptr;
    form = RowForm::paired;
  }
  return unrolled_fold(operation.reducer->folding, form, count_taps(nest), level);
}

void choose_loop(const Nest& nest, const Operation& operation, std::size_t level, SweepPlan& plan) {
  const Loops& code = operation.kernel->loops[level];
  plan.loop = operation.reducer == nullptr ? code.map : code.fold;
  if (operation.reducer == nullptr || code.fold_leading == nullptr) return;
  for (std::size_t k = 1; k != nest.arrays; ++k) {
    if ((plan.stages(k) || nest.loops[nest.depth - 1].stride[k] != 0) != (k == 1)) return;
  }
  plan.loop = code.fold_leading;
  if (operation.workspace == 0 || plan.first_tap == plan.first_of_row || plan.staged != 0) return;
  const std::size_t tap = plan.first_of_row - 1;
  if (nest.loops[tap].stride[1] == nest.element_bytes[1] && 2 * plan.tile[tap] > 3 * plan.lanes &&
      nest.loops[nest.depth - 1].extent >= sliding_vectors * plan.lanes) {
    plan.loop = sliding_fold(operation.reducer->folding.type, level);
    plan.least_length = sliding_vectors * plan.lanes;
    plan.method = "taps a vector apart share their loads";
  }
}

/// Both faster kinds of loop want the dense factor of a product first.
void lead_with_dense_factor(Nest& nest, Operation& operation, Row& row) {
  if (operation.workspace == 0 || nest.loops[nest.depth - 1].stride[1] != 0) return;
  for (Loop& loop : nest.active()) std::swap(loop.stride[1], loop.stride[2]);
  std::swap(nest.data[1], nest.data[2]);
  for (std::uint32_t* arrays : {&operation.cold, &row.staged}) {
    if (std::popcount(*arrays & 0b110U) == 1) *arrays ^= 0b110U;
  }
}

SweepPlan plan_sweep(Nest& nest, Operation& operation, Index lanes, std::size_t level) {
  if (nest.depth == 0 || is_tap(nest.loops[0])) {
    // A single output still needs a loop that the row can be made of.
    std::shift_right(nest.loops.begin(), nest.loops.begin() + static_cast<Index>(++nest.depth), 1);
    nest.loops[0] = {1, {nest.element_bytes[0]}};
  }
  Row row = choose_row(nest, operation, lanes);
  move_row_last(nest, row);
  lead_with_dense_factor(nest, operation, row);

  SweepPlan plan;
  plan.lanes = lanes;
  plan.first_of_row = nest.depth - row.count;
  plan.first_tap = 0;
  while (plan.first_tap != plan.first_of_row && !is_tap(nest.loops[plan.first_tap]))
    ++plan.first_tap;
  plan.across = is_tap(nest.loops[nest.depth - 1]);
  plan.padded = row.length < lanes;
  plan.staged = plan.padded ? (1U << nest.arrays) - 1 : row.staged;
  plan.least_row_extent =
      row.count == 1 ? lanes : ceil_div(lanes, row.length / nest.loops[plan.first_of_row].extent);
  plan.least_length = 0;
  plan.method = nullptr;
  for (std::size_t i = 0; i != nest.depth; ++i) plan.tile[i] = nest.loops[i].extent;

  plan.loop = row.count == 1 && !plan.padded ? unrolled_loop(nest, operation, level) : nullptr;
  if (plan.loop != nullptr) {
    plan.staged = 0;
    plan.method = "taps are unrolled";
    return plan;
  }
  if (operation.reducer != nullptr || (plan.staged != 0 && !is_small(nest))) {
    const bool reads_rows_in_place = plan.across && operation.kernel == &operation.reducer->bare &&
                                     nest.loops[nest.depth - 1].stride[1] != 0;
    size_staging_tile(nest, plan, lanes, plan.across && !reads_rows_in_place);
  }
  // Results that later taps fold into must stay in the cache.
  for (std::size_t i = plan.first_tap; i != plan.first_of_row; ++i)
    operation.stream = operation.stream && plan.tile[i] == nest.loops[i].extent;
  operation.stream = operation.stream && !plan.across;
  choose_loop(nest, operation, level, plan);
  return plan;
}

}  // namespace

SweepKind prepare_sweep(Nest& nest, Operation& operation, SweepPlan& plan, std::size_t level) {
  if (operation.steering == nullptr) {
    nest.simplify();
  } else {
    nest.order();
    operation.steering->reorder(nest);
  }
  if (operation.ragged != nullptr) return SweepKind::ragged;
  const bool has_taps = nest.depth != 0 && is_tap(nest.loops[nest.depth - 1]);
  if (operation.reducer != nullptr && !has_taps && !operation.accumulate) {
    if (operation.kernel == &operation.reducer->bare) operation.kernel = nullptr;
    operation.reducer = nullptr;
    operation.workspace = 0;
  }
  if (operation.kernel == nullptr) return SweepKind::copy;
  if (operation.workspace != 0 && has_taps && is_matrix_product(nest))
    return SweepKind::contraction;

  Index lanes = operation.kernel->loops[level].lanes;
  // A term with a wide lane may yield a narrow type, of which a row must hold a vector too.
  if (operation.reducer != nullptr)
    lanes = std::max(lanes, operation.reducer->bare.loops[level].lanes);
  plan = plan_sweep(nest, operation, lanes, level);
  return SweepKind::kernel;
}

}  // namespace pleat::detail
