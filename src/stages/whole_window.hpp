#pragma once

// Folds of one window, axis by axis, put together again for a sweep that runs them in turns
// (`loops/separable_fold.hpp`).

#include "run/body.hpp"

namespace pleat::detail {

struct WholeWindow {
  /// It has the taps of all the folds.
  Body body;
  /// The folds that it takes in.
  std::span<const Stage* const> parts;
  /// The fewest results of a row that fill a vector.
  Index least_row;

  /// Null unless `fold` reads only folds of its own kind, and the sweep would take them all.
  static const WholeWindow* of(Pipeline& pipeline, const Body& fold);

  bool can_fill(const Worker& worker, const Region& region, const Placement& to) const;
};

}  // namespace pleat::detail
