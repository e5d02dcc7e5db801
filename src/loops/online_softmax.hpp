#pragma once

// A softmax whose rows arrive in pieces. Each piece is weighed against the largest score so far,
// and what was summed of the earlier ones is scaled to match.

#include "loops/nest.hpp"

namespace pleat::detail {

struct SoftmaxPiece {
  Index element_bytes;
  /// Rows that each start at a cache line. Their scores become weights.
  Address scores;
  Index rows;
  Index length;
  /// These have a value for each row.
  Address largest;
  Address totals;
  /// The factor for what the earlier pieces gave.
  Address factors;
  bool is_first;

  Index pitch() const { return round_up(length * element_bytes, cache_line); }
};

void weigh_scores(const SoftmaxPiece& piece);

/// Sets each factor to that which makes a row's weights sum to 1.
void finish_softmax(const SoftmaxPiece& piece);

}  // namespace pleat::detail
