#pragma once

// The adjoint of a window on one axis, as a gather.
//
// With `g = gcd(stride, dilation)`, write tap `k` as `phase + round * stride / g`, and put
// `q = block + round * dilation / g`. That tap of that block lies at
// `stride * q + dilation * phase - padding`, whatever the round. So each cell has one `(q, phase)`
// and folds over the rounds, and all of it is affine.

#include <pleat/geometry/window.hpp>

#include "loops/ragged_fold.hpp"
#include "support/function_ref.hpp"

namespace pleat::detail {

struct Interval {
  Index first = 0;
  Index end = 0;
};

/// A box of `(q, phase, round)` in which every tap exists.
struct PhaseBox {
  Interval q;
  Interval phases;
  Interval rounds;
  /// Except that its ends lack some rounds.
  bool ragged = false;
};

class Phases {
 public:
  Phases() = default;
  explicit Phases(const WindowAxis& window);

  Index tap_period() const { return tap_period_; }
  Index block_shift() const { return block_shift_; }
  Index phase_count() const;
  Index round_count() const { return ceil_div(window_.kernel, tap_period_); }
  const WindowAxis& window() const { return window_; }

  /// The cell of the box's first `(q, phase)`.
  Index first_cell(const PhaseBox& box) const;
  RaggedRow row_of(const PhaseBox& box, Index round_stride) const;

  /// The blocks that have a tap in `cells`, or some more.
  Interval blocks_over(Interval cells) const;

  struct Options {
    bool one_phase;
    /// Give each round a box of its own, rather than cut `q` wherever the rounds change.
    bool by_round;
    /// If not 0, a row that suits so many lanes is one box, in which the ends lack some rounds.
    Index ragged_lanes;
  };

  /// Visits boxes that together hold, once each, the taps that fall in `cells`. Unless they go by
  /// round, no two share a cell.
  void cover(Interval cells, Options options, FunctionRef<void(const PhaseBox&)> visit) const;

  /// For a stride of 1: the cells that have every tap.
  Interval interior() const {
    return {block_shift_ * (round_count() - 1) - window_.padding, window_.blocks - window_.padding};
  }

  /// Roughly how many values of `q` in `cells` lack some round.
  Index border_width(Interval cells) const;
  /// Whether each of `cells` has a tap.
  bool covers(Interval cells) const;

 private:
  void cover_rounds(PhaseBox box, Options options, FunctionRef<void(const PhaseBox&)> visit) const;

  WindowAxis window_;
  Index tap_period_ = 1;
  Index block_shift_ = 1;
};

}  // namespace pleat::detail
