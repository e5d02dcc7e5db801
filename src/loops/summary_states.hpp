#pragma once

// The states of the summaries, and what their vector loops are given.

#include <cmath>
#include <cstring>

#include "loops/summary.hpp"

namespace pleat::detail {

/// The mean is `shift + offset`. The shift is near the values, so the offset loses no digits.
struct Moments {
  double count = 0;
  double shift = 0;
  double offset = 0;
  /// Of the deviations from the mean.
  double squares = 0;

  /// From the sums of `x - shift` and of its square.
  static Moments of_sums(double count, double shift, double sum, double squares) {
    const double offset = sum / count;
    const double centred = squares - sum * offset;
    return {count, shift, offset, centred < 0 ? 0 : centred};
  }

  void merge(const Moments& other) {
    if (count == 0) {
      *this = other;
      return;
    }
    const double apart = (other.shift - shift) + (other.offset - offset);
    const double step = apart * (other.count / (count + other.count));
    squares += other.squares + apart * step * count;
    offset += step;
    count += other.count;
  }

  template <class T>
  T result(const Summary& summary) const {
    if (summary.statistic == Statistic::mean) return static_cast<T>(shift + offset);
    const double variance = squares / summary.freedom;
    return static_cast<T>(summary.statistic == Statistic::variance ? variance
                                                                   : std::sqrt(variance));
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

template <class State>
State state_at(Address address) {
  State state;
  std::memcpy(&state, pointer_to(address), sizeof(State));
  return state;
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

/// The loops of one summary on one target.
template <class State>
struct SummaryLoops {
  /// Merges each column into its state.
  void (*add_panel)(const Summary&, const TapPanel&, State*);
  /// Writes the dense results of a panel that has all their taps.
  void (*finish_panel)(const Summary&, const TapPanel&, std::byte*);
  void (*add_run)(const Summary&, const TapRun&, State&);
  void (*slide)(const Summary&, const WindowPanels&);
};

}  // namespace pleat::detail
