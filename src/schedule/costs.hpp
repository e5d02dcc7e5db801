#pragma once

// The cost model. Times are in nanoseconds on a core with 256-bit vectors; only their ratios count.

#include "run/schedule.hpp"

namespace pleat::detail {

/// What one more pass costs, however small.
inline constexpr double time_of_pass = 1500;

/// The stage's own arithmetic for one element, if its operands are in the cache.
double time_an_element(const Stage& stage);

/// What a call costs, however small its box.
double overhead_of(const Stage& stage);

/// What it adds to plan a call that reads several joins, such as rolls. Each edge of its box is a
/// call of its own, which asks for them all.
double time_to_plan_edges(const Stage& stage);

/// One call for a box of the stage, or for a plain nest, of all its loops.
double time_of_call(const Stage& stage, const Region& box);

/// Its whole footprint, in the boxes that suit it best.
double least_time(const Entry& entry);

/// Writing `bytes` and reading them back, while `working_set` bytes are in use.
double time_of_round_trip(double bytes, double working_set);

/// Moving the lines that stay in a buffer to its front.
double time_to_move(double bytes);

/// What a temporary for the stage adds. Its pass reads `memory_read` bytes, which its readers
/// might have found in the cache.
double time_to_store(const Entry& entry, double memory_read);

/// What it adds to visit a box of an array that is far from the cache, rather than whole rows.
double time_of_gaps(const Region& box, const Region& whole, const Axes& strides);

/// The bytes that the line buffers of a step should stay within.
double cache_budget();

inline double bytes_in(const Region& box, const Stage& stage) {
  return static_cast<double>(box.volume()) * static_cast<double>(stage.element_bytes);
}

}  // namespace pleat::detail
