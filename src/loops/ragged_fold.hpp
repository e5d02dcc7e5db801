#pragma once

// A fold of one array along rows whose ends lack some taps, as a merge of windows has. The vector
// at each end is loaded where the tap does exist, and its lanes are then shifted into place. So a
// row is one pass, and no load leaves a tap's own elements.

#include "loops/reducer.hpp"

namespace pleat::detail {

/// The two innermost loops of such a fold. Both arrays are dense along the row.
struct RaggedRow {
  Index length;
  Index rounds;
  Index round_stride;
  /// Round `r` exists in the `span` columns from `start + r * shift`.
  Index start;
  Index shift;
  Index span;

  Index first(Index round) const { return std::max<Index>(start + round * shift, 0); }
  Index end(Index round) const { return std::min(start + round * shift + span, length); }

  bool suits(Index lanes) const {
    return length >= 2 * lanes && first(rounds - 1) <= lanes && end(0) >= length - lanes &&
           end(0) - first(rounds - 1) >= lanes;
  }
};

/// Rounds and other taps together.
inline constexpr Index most_ragged_taps = 128;

/// The lanes of the loop for this fold, or 0 if there is none.
Index ragged_lanes(Folding folding, std::size_t level);

/// `nest` is simplified, and has the loops outside the row. `cold` is as in `Operation`.
void fold_ragged(const Nest& nest, const RaggedRow& row, Folding folding, bool cold,
                 std::size_t level);

}  // namespace pleat::detail
