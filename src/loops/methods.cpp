// The table that chooses the loop of every sweep.

#include <bit>

#include "loops/contraction.hpp"
#include "loops/copy.hpp"
#include "loops/finish.hpp"
#include "loops/joined_rows.hpp"
#include "loops/row_choice.hpp"
#include "loops/separable_fold.hpp"
#include "loops/staging_tile.hpp"
#include "loops/sweep_plan.hpp"
#include "loops/unrolled_folds.hpp"

namespace pleat::detail {
namespace {

bool has_taps(const Nest& nest) { return nest.depth != 0 && is_tap(nest.loops[nest.depth - 1]); }

/// The number of taps, or more than any table holds.
Index count_taps(const Nest& nest) {
  Index taps = 1;
  for (const Loop& loop : nest.active()) {
    if (is_tap(loop)) taps = std::min(taps * std::min(loop.extent, staging_bytes), staging_bytes);
  }
  return taps;
}

/// The faster loops want the dense factor of a product first.
void lead_with_dense_factor(Nest& nest, Operation& operation, Row& row) {
  if (operation.work != Work::contraction || nest.loops[nest.depth - 1].stride[1] != 0) return;
  for (Loop& loop : nest.active()) std::swap(loop.stride[1], loop.stride[2]);
  std::swap(nest.data[1], nest.data[2]);
  for (std::uint32_t* arrays : {&operation.cold, &row.staged}) {
    if (std::popcount(*arrays & 0b110U) == 1) *arrays ^= 0b110U;
  }
}

/// A shorter row does not repay the setting up of a fold loop.
constexpr Index least_vectors_in_registers = 8;
/// A row of this length hides the cost of a call.
constexpr Index ample_vectors_a_call = 128;

RowUse use_of(const Nest& nest, const Operation& operation, const Row& row) {
  if (!operation.folds()) return RowUse::direct;
  const bool has_loop = operation.kernel->fold == operation.reducer->folding.kind;
  if (!has_taps(nest)) return has_loop ? RowUse::direct : RowUse::buffered;
  if (operation.is_plain_fold() && nest.loops[nest.depth - 1].stride[1] != 0)
    return RowUse::across_in_place;
  return has_loop && row.length >= least_vectors_in_registers * row.lanes
             ? RowUse::across_in_registers
             : RowUse::across_buffered;
}

/// A kernel takes the last loop of results as its rows, and a few short ones would not repay the
/// call.
void lengthen_calls(Nest& nest, std::size_t results) {
  constexpr Index few_rows = 4;
  if (results < 2) return;
  Loop& last = nest.loops[results - 1];
  Loop& before = nest.loops[results - 2];
  if (last.extent <= few_rows && before.extent > 4 * few_rows) std::swap(last, before);
}

/// Chooses the row, unless an earlier method has.
void plan_row(Nest& nest, Operation& operation, SweepPlan& plan) {
  if (std::exchange(plan.has_row, true)) return;
  if (nest.depth == 0 || is_tap(nest.loops[0])) {
    // A single output still needs a loop that the row can be made of.
    std::shift_right(nest.loops.begin(), nest.loops.begin() + static_cast<Index>(++nest.depth), 1);
    nest.loops[0] = {1, {nest.element_bytes[0]}};
  }
  Row row = choose_row(nest, operation, plan.level);
  move_row_last(nest, row);
  lead_with_dense_factor(nest, operation, row);

  plan.level = row.level;
  plan.lanes = row.lanes;
  plan.first_of_row = nest.depth - row.count;
  plan.first_tap = 0;
  while (plan.first_tap != plan.first_of_row && !is_tap(nest.loops[plan.first_tap]))
    ++plan.first_tap;
  plan.use = use_of(nest, operation, row);
  if (plan.is_across() && !operation.reads_cold() && operation.steering == nullptr &&
      row.length < ample_vectors_a_call * row.lanes)
    lengthen_calls(nest, plan.first_tap);
  plan.padded = row.length < row.lanes;
  plan.staged = plan.padded ? (1U << nest.arrays) - 1 : row.staged;
  plan.least_row_extent =
      row.count == 1 ? row.lanes
                     : ceil_div(row.lanes, row.length / nest.loops[plan.first_of_row].extent);
  const Loops& code = operation.kernel->loops[row.level];
  plan.loop = operation.folds() ? code.fold : code.map;
  plan.streams = !operation.folds() && code.streams;
  plan.least_length = 0;
  plan.stages_in_workspace = false;
  for (std::size_t i = 0; i != nest.depth; ++i) plan.tile[i] = nest.loops[i].extent;
}

void plan_tiles(const Nest& nest, Operation& operation, SweepPlan& plan) {
  if (operation.folds() || (plan.staged != 0 && !is_small(nest)))
    size_staging_tile(nest, operation, plan);
  // Results that later taps fold into must stay in the cache.
  for (std::size_t i = plan.first_tap; i != plan.first_of_row; ++i)
    operation.stream = operation.stream && plan.tile[i] == nest.loops[i].extent;
  operation.stream = operation.stream && plan.use == RowUse::direct;
}

template <RowUse Use>
bool uses_rows(Nest& nest, Operation& operation, SweepPlan& plan) {
  plan_row(nest, operation, plan);
  if (plan.use == Use) plan_tiles(nest, operation, plan);
  return plan.use == Use;
}

bool maps(Nest& nest, Operation& operation, SweepPlan& plan) {
  return operation.work == Work::map && uses_rows<RowUse::direct>(nest, operation, plan);
}

bool unrolls(Nest& nest, Operation& operation, SweepPlan& plan) {
  const bool is_plain = operation.is_plain_fold();
  if (operation.accumulate || !(is_plain || operation.work == Work::contraction)) return false;
  plan_row(nest, operation, plan);
  if (plan.first_of_row + 1 != nest.depth || plan.padded) return false;
  const auto& step = nest.loops[nest.depth - 1].stride;
  const bool stepped = step[1] == 2 * step[0];
  if (step[0] != nest.element_bytes[0] || (step[1] != step[0] && !stepped)) return false;
  RowForm form = stepped ? RowForm::stepped : RowForm::dense;
  if (!is_plain && step[2] == 0) {
    form = stepped ? RowForm::stepped_and_weighted : RowForm::weighted;
  } else if (!is_plain) {
    if (stepped || step[2] != step[0]) return false;
    form = reads_one_array(nest) ? RowForm::squared : RowForm::paired;
  }
  const TileLoop loop =
      unrolled_fold(operation.reducer->folding, form, count_taps(nest), plan.level);
  if (loop == nullptr) return false;
  plan.loop = loop;
  plan.staged = 0;
  plan.streams = operation.reducer->folding.kind == FoldKind::sum;
  plan.finishes = may_finish_in_registers(operation);
  keep_window_rows_near(nest, plan);
  return true;
}

/// It may leave the plan as `unrolls` made it, which must therefore be the next method.
bool shares_window(Nest& nest, Operation& operation, SweepPlan& plan) {
  if (!is_window_size(count_taps(nest)) || !unrolls(nest, operation, plan) ||
      plan.first_tap + 2 != nest.depth)
    return false;
  const Loop& row = nest.loops[nest.depth - 1];
  const Loop& tap = nest.loops[plan.first_tap];
  const bool is_plain = operation.is_plain_fold();
  const bool is_along = tap.stride[1] == row.stride[1];
  const Index width = tap.stride[1] / row.stride[0];
  const bool has_merged_rows =
      tap.stride[1] % row.stride[0] == 0 && width >= 4 * plan.lanes && row.extent % width == 0;
  const bool is_down =
      is_plain && width != 0 &&
      (has_merged_rows ||
       (plan.first_tap != 0 && tap.stride[1] == nest.loops[plan.first_tap - 1].stride[1]));
  if (row.stride[1] != row.stride[0] || (!is_plain && row.stride[2] != 0) || !(is_along || is_down))
    return false;
  const WindowForm form = !is_plain  ? WindowForm::weighted_along
                          : is_along ? WindowForm::along
                                     : WindowForm::down;
  const TileLoop loop = window_fold(operation.reducer->folding, form, tap.extent, plan.level);
  if (loop == nullptr) return false;
  plan.loop = loop;
  plan.streams = plan.streams && form != WindowForm::down;
  return true;
}

bool shares_loads(Nest& nest, Operation& operation, SweepPlan& plan) {
  if (operation.work != Work::contraction) return false;
  plan_row(nest, operation, plan);
  if (plan.use != RowUse::direct || plan.first_tap == plan.first_of_row || plan.staged != 0)
    return false;
  const Loop& row = nest.loops[nest.depth - 1];
  const Loop& tap = nest.loops[plan.first_of_row - 1];
  const TileLoop loop = shared_load_fold(operation.reducer->folding.type, tap.extent, plan.level);
  if (loop == nullptr || row.stride[1] == 0 || row.stride[2] != 0 ||
      tap.stride[1] != nest.element_bytes[1] || row.extent < shared_load_vectors * plan.lanes)
    return false;
  plan.loop = loop;
  plan.least_length = shared_load_vectors * plan.lanes;
  plan_tiles(nest, operation, plan);
  return true;
}

bool separates(Nest& nest, Operation& operation, SweepPlan& plan) {
  return plan_separable_fold(nest, operation, plan);
}

template <Work Kind>
bool does(Nest& /*nest*/, Operation& operation, SweepPlan& /*plan*/) {
  return operation.work == Kind;
}

bool joins_rows(Nest& nest, Operation& operation, SweepPlan& plan) {
  if (operation.joined != nullptr) plan.own_row = nest.depth - 1;
  return operation.joined != nullptr;
}

bool is_ragged(Nest& /*nest*/, Operation& operation, SweepPlan& /*plan*/) {
  return operation.ragged != nullptr;
}

template <ProductTile Tile>
bool takes_tile(Nest& /*nest*/, Operation& /*operation*/, SweepPlan& plan) {
  return plan.product.tile == Tile;
}

void run_product(const Nest& nest, const Operation& operation, const SweepPlan& plan) {
  contract(nest, plan.product, operation, plan.level);
}

void run_copy(const Nest& nest, const Operation& operation, const SweepPlan& /*plan*/) {
  CopyNest plain = copy_nest(nest.data[0], nest.data[1], nest.element_bytes[0]);
  for (const Loop& loop : nest.active()) plain.add({loop.extent, {loop.stride[0], loop.stride[1]}});
  copy(plain, {operation.stream, operation.cold});
}

void run_ragged(const Nest& nest, const Operation& operation, const SweepPlan& plan) {
  fold_ragged(nest, *operation.ragged, operation.reducer->folding, operation.reads_cold(),
              plan.level);
}

void run_summary(const Nest& nest, const Operation& operation, const SweepPlan& plan) {
  summarize(nest, *operation.summary, {operation.is_partial, operation.accumulate}, plan.level);
}

/// The first that applies is taken.
constexpr std::array methods{
    Method{"a map that joins a few rows at a time", joins_rows, map_joined_rows},
    Method{"a map", maps, run_rows},
    Method{"a copy", does<Work::copy>, run_copy},
    Method{"a fold of several values", does<Work::summary>, run_summary},
    Method{"the ends of the row are masked", is_ragged, run_ragged},
    Method{"a register-tiled contraction", takes_tile<ProductTile::wide>, run_product},
    Method{"a register-tiled contraction of small matrices", takes_tile<ProductTile::small>,
           run_product},
    Method{"a contraction of matrices that each fit a vector", takes_tile<ProductTile::tiny>,
           run_product},
    Method{"a register-tiled contraction along the taps", takes_tile<ProductTile::dot>,
           run_product},
    Method{"a register-tiled stencil", takes_tile<ProductTile::stencil>, run_product},
    Method{"down and then along, a few rows at a time", separates, fold_separably},
    Method{"taps are unrolled, and neighbours share their loads", shares_window, run_rows},
    Method{"taps are unrolled", unrolls, run_rows},
    Method{"the taps of a run share their loads", shares_loads, run_rows},
    Method{"a table of taps", uses_rows<RowUse::direct>, run_rows},
    Method{"mapped, and then folded", uses_rows<RowUse::buffered>, run_rows},
    Method{"folded across lanes", uses_rows<RowUse::across_in_place>, run_rows},
    Method{"folded in registers, and then across lanes", uses_rows<RowUse::across_in_registers>,
           run_rows},
    Method{"mapped, and then folded across lanes", uses_rows<RowUse::across_buffered>, run_rows}};

}  // namespace

const Method& prepare_sweep(Nest& nest, Operation& operation, SweepPlan& plan, std::size_t level) {
  if (operation.steering == nullptr) {
    nest.simplify();
  } else {
    nest.order();
    operation.steering->reorder(nest);
  }
  if (operation.folds() && operation.work != Work::summary && operation.ragged == nullptr &&
      !has_taps(nest) && !operation.accumulate)
    operation.drop_fold();
  plan.level = level;
  plan.has_row = plan.finishes = false;
  plan.own_row = no_row;
  plan.product = operation.work == Work::contraction && has_taps(nest)
                     ? plan_contraction(nest, level)
                     : ProductPlan{};
  const Method& found = *std::ranges::find_if(
      methods, [&](const Method& method) { return method.applies(nest, operation, plan); });
  // Results that are finished in place must stay in the cache.
  operation.stream = operation.stream && (operation.finish == nullptr || plan.finishes);
  return found;
}

void run_sweep(const Method& method, const Nest& nest, const Operation& operation,
               const SweepPlan& plan) {
  method.run(nest, operation, plan);
  if (operation.finish != nullptr && !plan.finishes) operation.finish->run_after(nest);
}

Operation plain_fold(const Reducer& reducer, bool accumulate) {
  return {Work::fold, &reducer.bare, nullptr, &reducer, accumulate};
}

void sweep(Nest& nest, Operation operation) {
  SweepPlan plan;
  run_sweep(prepare_sweep(nest, operation, plan, current_level()), nest, operation, plan);
}

}  // namespace pleat::detail
