#pragma once

// Folds that carry several values in one pass: a count, a mean and a sum of squares; or an extreme
// and its place.

#include <pleat/graph/node.hpp>

#include "loops/nest.hpp"

namespace pleat::detail {

/// What a summary holds of the values that it has seen.
inline constexpr Index state_bytes_of_summary = 32;

struct Summary {
  Statistic statistic;
  /// Of the values: a real accumulator type.
  ElementType type;
  /// What a variance divides by.
  double freedom;

  bool locates() const { return statistic >= Statistic::first_maximum; }
  Index result_bytes() const { return locates() ? bytes_of<Index> : type.bytes; }
  const char* name() const;
};

struct SummaryTarget {
  /// The destination holds states, and not results.
  bool is_partial;
  /// They hold some values already.
  bool accumulates;
};

/// The arrays of the simplified `nest` are the destination, the values, and their places, which are
/// the addresses of the last.
void summarize(const Nest& nest, const Summary& summary, SummaryTarget target, std::size_t level);

/// Merges the states of array 1, along the taps of a simplified nest, into array 0.
void merge_states(const BasicNest<2>& nest, const Summary& summary, SummaryTarget target);

/// Long windows on several lines. Each panel has a row for each position, and a column for each
/// line. The window at start `s` holds the head from `s` on, the middle, and `s` rows of the tail.
struct WindowPanels {
  Address head;
  Address tail;
  /// A state for each line, or 0 if there is no middle.
  Address middle;
  Index middle_length;
  Address results;
  /// 16 bytes for each cell of the head.
  Address scratch;
  Index head_rows;
  Index starts;
  Index lines;
  /// The bytes from one row of the head or the tail to the next.
  Index pitch;
};

/// It never subtracts a value, so an outlier or a NaN touches only its own windows.
void summarize_windows(const WindowPanels& panels, const Summary& summary, std::size_t level);

}  // namespace pleat::detail
