#pragma once

// The states of the summaries, and what their vector loops are given.

#include <cmath>
#include <cstring>

#include "loops/summary.hpp"

namespace pleat::detail {

/// Values whose squares would leave the range of `double` are scaled first, by a power of two.
struct MomentRange {
  static constexpr double up = 0x1p600;
  static constexpr double down = 0x1p-600;
  /// Sums are too large if either the shift or their squares pass these, and too small if both do.
  static constexpr double most_shift = 0x1p450;
  static constexpr double most_squares = 0x1p900;
  static constexpr double least_shift = 0x1p-400;
  static constexpr double least_squares = 0x1p-800;
};

/// The mean is `shift + offset`. The shift is near the values, so the offset loses no digits.
struct Moments {
  Index count : 62 = 0;
  /// The values were scaled down if this is 1, and up if it is -1.
  Index range : 2 = 0;
  double shift = 0;
  double offset = 0;
  /// Of the deviations from the mean.
  double squares = 0;

  /// From the sums of `x * scale - shift` and of its square.
  static Moments of_sums(Index count, double scale, double shift, double sum, double squares) {
    const double offset = sum / static_cast<double>(count);
    const double centred = squares - sum * offset;
    return {count, scale < 1 ? 1 : scale > 1 ? -1 : 0, shift, offset, centred < 0 ? 0 : centred};
  }

  /// What the values were divided by.
  double unit() const { return range == 0 ? 1 : range > 0 ? MomentRange::up : MomentRange::down; }

  Moments times(double factor) const {
    return {count, range, shift * factor, offset * factor, squares * factor * factor};
  }

  void merge(Moments other) {
    if (count == 0) {
      *this = other;
      return;
    }
    if (range != other.range) {
      if (range < other.range) std::swap(*this, other);
      other = other.times(other.unit() / unit());
    }
    const double apart = (other.shift - shift) + (other.offset - offset);
    const double step =
        apart * (static_cast<double>(other.count) / static_cast<double>(count + other.count));
    squares += other.squares + apart * step * static_cast<double>(count);
    offset += step;
    count += other.count;
  }

  template <class T>
  T result(const Summary& summary) const {
    if (summary.statistic == Statistic::mean) return static_cast<T>((shift + offset) * unit());
    const double variance = squares / summary.freedom;
    return static_cast<T>(
        (summary.statistic == Statistic::variance ? variance * unit() : std::sqrt(variance)) *
        unit());
  }
};

/// The first of the greatest keys. A key is a value with some bits flipped, so that one order
/// serves minima and unsigned integers too.
template <class Key>
struct Greatest {
  Key key = 0;
  Index place = -1;

  /// NaN is greater than all else.
  static bool exceeds(Key a, Key b) {
    return b == b && !(a <= b);
  }  // NOLINT(*-redundant-expression)

  void merge(const Greatest& other) {
    if (place < 0 || exceeds(other.key, key) || (!exceeds(key, other.key) && other.place < place))
      *this = other;
  }

  template <class T>
  Index result(const Summary& /*summary*/) const {
    return place;
  }
};

/// The bits that turn a value into its key.
template <class Key>
SignedOfSize<sizeof(Key)> flipped_bits(const Summary& summary) {
  using Bits = SignedOfSize<sizeof(Key)>;
  constexpr Bits sign = std::numeric_limits<Bits>::min();
  const Bits reversing = summary.statistic == Statistic::first_maximum ? 0
                         : Floating<Key>                               ? sign
                                                                       : -1;
  return summary.type.encoding == Encoding::unsigned_integer ? reversing ^ sign : reversing;
}

/// Rows of dense values, a column for each result.
struct TapPanel {
  const std::byte* values;
  Index columns;
  Index taps;
  const Index* offsets;
  /// They ascend.
  const Index* places;
};

/// Dense values of one result.
struct TapRun {
  const std::byte* values;
  Index length;
  Index first_place;
  Index place_step;
};

/// Runs that lie `pitch` bytes apart, and where their results go.
struct RunSeries {
  Index count;
  Index pitch;
  std::byte* out;
  Index out_pitch;
};

/// The loops of one summary on one target.
template <class State>
struct SummaryLoops {
  /// Merges each column into its state.
  void (*add_panel)(const Summary&, const TapPanel&, State*);
  /// Writes the dense results of a panel that has all their taps.
  void (*finish_panel)(const Summary&, const TapPanel&, std::byte*);
  void (*add_run)(const Summary&, const TapRun&, State&);
  void (*roll_windows)(const Summary&, const WindowPanels&);
  /// If it is set: for runs of at least a vector, each of which has all its result's taps.
  void (*finish_runs)(const Summary&, const TapRun&, const RunSeries&) = nullptr;
};

}  // namespace pleat::detail
