#include "loops/row_choice.hpp"

#include <functional>

#include "loops/staging_tile.hpp"

namespace pleat::detail {
namespace {

Index lanes_of(const Operation& operation, std::size_t level) {
  const Index lanes = operation.kernel->loops[level].lanes;
  if (!operation.folds() || operation.kernel->fold == operation.reducer->folding.kind) return lanes;
  // A term with a wide lane may yield a narrow type, of which its buffer must hold a vector too.
  return std::max(lanes, operation.reducer->bare.loops[level].lanes);
}

/// It takes in further loops until it fills a vector, and has `least_loops` of them.
Row row_from(const Nest& nest, std::size_t innermost, std::size_t level, Index lanes,
             std::size_t least_loops = 1) {
  Row row;
  row.level = level;
  row.lanes = lanes;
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
  for (std::size_t i = nest.depth; i-- != 0 && (row.length < lanes || row.count < least_loops);) {
    if (i != innermost && is_tap(nest.loops[i]) == is_tap(nest.loops[innermost])) include(i);
  }
  return row;
}

/// Whether a map has many short rows, which only broadcasts keep from being one. Repeating those in
/// a buffer takes less time than starting each row.
bool joins_short_rows(const Nest& nest, Index lanes) {
  constexpr Index many_rows = 256;
  if (nest.depth < 2) return false;
  const Loop& down = nest.loops[nest.depth - 2];
  const Loop& along = nest.loops[nest.depth - 1];
  for (std::size_t k = 0; k != nest.arrays; ++k) {
    const bool continues = down.stride[k] == along.extent * along.stride[k];
    if (!continues && down.stride[k] != 0 && along.stride[k] != 0) return false;
  }
  return along.extent < 4 * lanes && down.extent >= many_rows && can_stage(nest, 2 * lanes);
}

/// Rough cycles for each element.
float time_of(const Nest& nest, const Row& row, const Operation& operation) {
  const Index lanes = row.lanes;
  const bool across = is_tap(nest.loops[row.inner_first[0]]);
  if (row.length < lanes) return across ? 1e9F : 1e6F;
  const auto length = static_cast<float>(row.length);
  float cost = (across ? 16.0F : operation.folds() ? 1.5F : 3.0F) / length;
  cost +=
      0.5F * static_cast<float>(operation.kernel->cost + nest.arrays) / static_cast<float>(lanes);
  // A fold's block of four vectors takes as long however few of them the row fills.
  if (operation.folds() && !across && row.length < 4 * lanes)
    cost += 0.5F * static_cast<float>(lanes) / length;
  if (across && !operation.is_plain_fold()) cost += 0.03F;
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

}  // namespace

Row choose_row(const Nest& nest, const Operation& operation, std::size_t level) {
  const Index lanes = lanes_of(operation, level);
  if (level > 1 && !can_stage(nest, lanes)) return choose_row(nest, operation, level - 1);
  if (operation.steering != nullptr) {
    const std::size_t asked = operation.steering->vector_loop(nest);
    if (asked != nest.depth) return row_from(nest, asked, level, lanes);
  }
  Row best = row_from(nest, nest.depth - 1, level, lanes);
  if (!operation.folds() && best.count == 1 && best.staged == 0 && joins_short_rows(nest, lanes))
    return row_from(nest, nest.depth - 1, level, lanes, 2);
  // A small map is done sooner than a better row could be found.
  if (!operation.folds() && best.length >= lanes && (best.staged == 0 || is_small(nest)))
    return best;
  // No row beats a long one of results that every array has in place.
  if (const auto results = std::ranges::count_if(nest.active(), std::not_fn(is_tap<Loop>));
      operation.folds() && nest.loops[static_cast<std::size_t>(results - 1)].extent >= 16 * lanes) {
    const Row row = row_from(nest, static_cast<std::size_t>(results - 1), level, lanes);
    if (row.staged == 0) return row;
  }
  float least = time_of(nest, best, operation);
  const auto consider = [&](const Row& row) {
    const float time = time_of(nest, row, operation);
    if (time >= least) return;
    least = time;
    best = row;
  };
  for (std::size_t i = nest.depth - 1; i-- != 0;) consider(row_from(nest, i, level, lanes));
  // The baseline has no fused multiply-add, so its maths functions give other bits.
  const std::size_t lowest = operation.kernel->cost < least_approximate_cost ? 0 : 1;
  for (std::size_t narrower = level; narrower-- > lowest;) {
    for (std::size_t i = nest.depth; i-- != 0;) {
      if (nest.loops[i].extent < 2 * lanes)
        consider(row_from(nest, i, narrower, lanes_of(operation, narrower)));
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

}  // namespace pleat::detail
