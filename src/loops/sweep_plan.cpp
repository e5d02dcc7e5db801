#include "loops/sweep_plan.hpp"

#include <bit>

#include "loops/contraction.hpp"
#include "loops/row_choice.hpp"
#include "loops/staging_tile.hpp"
#include "loops/unrolled_folds.hpp"

namespace pleat::detail {
namespace {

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
      nest.loops[nest.depth - 1].extent >= shared_load_vectors * plan.lanes) {
    plan.loop = shared_load_fold(operation.reducer->folding.type, level);
    plan.least_length = shared_load_vectors * plan.lanes;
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
