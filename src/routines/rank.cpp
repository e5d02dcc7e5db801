// `median`, `nanmedian` and `quantile`. Each tile takes the cheapest of four ways:
//
//   a network in registers    the median of a few elements, read where they lie
//   a network in memory       any rank of short lines, a line in each lane
//   sliding                   overlapping lines: one sort serves a run of them
//   sorting each line         all else

#include <cmath>
#include <numeric>
#include <pleat/geometry/reduction.hpp>
#include <pleat/graph/lines.hpp>

#include "grad/adjoints.hpp"
#include "grad/algebra.hpp"
#include "graph/line_routine.hpp"
#include "routines/lanes_of_lines.hpp"
#include "routines/rank_set.hpp"
#include "routines/small_medians.hpp"

namespace pleat::detail {
namespace {

/// Every `phases`-th line along `loop` is the one before, moved `step` places along `tap`.
struct Slide {
  std::size_t loop = 0;
  std::size_t tap = 0;
  Index phases = 0;
  Index step = 0;
  /// The lines that one sort serves.
  Index run = 0;
  double time = std::numeric_limits<double>::infinity();
};

/// For each element of a run: its key, pair, rank, bit and result.
constexpr Index bytes_to_slide = 37;

Slide best_slide(const LineTile& tile) {
  constexpr Index least_sorted = 1024;
  constexpr Index longest = Index{1} << 28U;
  constexpr double time_to_enter = 6;
  Slide best;
  for (std::size_t loop = 0; loop != tile.lines.depth && tile.length <= longest; ++loop) {
    for (std::size_t tap = 0; tap != tile.taps.depth; ++tap) {
      const Index apart = tile.lines.loops[loop].stride[0];
      const Index tap_stride = magnitude(tile.taps.loops[tap].stride[0]);
      const Index size = tile.taps.loops[tap].extent;
      if (apart == 0 || tap_stride == 0) continue;
      const Index phases = tap_stride / std::gcd(apart, tap_stride);
      const Index step = apart / std::gcd(apart, tap_stride);
      if (step >= size) continue;
      const Index column = tile.length / size;
      const Index run = std::min(ceil_div(tile.lines.loops[loop].extent, phases),
                                 std::max(3 * size, least_sorted / column) / step);
      const Index sorted = ((run - 1) * step + size) * column;
      const double time = (time_to_sort(sorted, 8) + time_to_enter * static_cast<double>(sorted)) /
                          static_cast<double>(run);
      if (time < best.time && sorted * bytes_to_slide + 8 * cache_line <= tile.workspace_bytes())
        best = {loop, tap, phases, step, run, time};
    }
  }
  return best;
}

class Rank final : public LineRoutine {
 public:
  /// `shift` moves the chosen rank up.
  Rank(const char* what, const Node& input, Index length, RankChoice choice, Index shift)
      : LineRoutine(what, length <= 32 ? 4 : 30, input.type.bytes),
        type_(input.type),
        code_(input.type, false, false),
        length_(length),
        choice_(choice),
        shift_(shift),
        whole_(place_among(length)),
        network_(length, [this](Index place) { return is_read(place); }) {
    // A run is at most four lines long.
    sliding_workspace_an_element = 4 * bytes_to_slide;
  }

  static Handle node(const char* name, const Handle& input, AxisSet axes, RankChoice choice,
                     Index shift = 0) {
    Index length = 1;
    for (std::size_t axis = 0; axis != input->sizes.size(); ++axis)
      length *= contains(axes, axis) ? input->sizes[axis] : 1;
    if (length == 0)
      fail(name, {"a reduced dim of ", Extents(input->sizes), " is empty, so it has no ", name});
    return nodes::lines(std::make_shared<Rank>(name, *input, length, choice, shift), input,
                        {axes, 1, input->type},
                        {std::bit_cast<Index>(choice.share), choice.interpolates ? 1 : 0,
                         choice.skips_nan ? 1 : 0, shift});
  }

  void run(const LineTile& tile) const override {
    const bool is_middle = whole_.rank == length_ / 2 && whole_.fraction == 0 && !skips_nan();
    if (is_middle && find_small_medians(tile, type_)) return;
    with_key(type_, [&]<class Key>(Key) {
      const Slide slide = best_slide(tile);
      if (network_.beats_sorting<Key>(tile) && network_.time<Key>(tile) < slide.time)
        return by_network<Key>(tile);
      if (slide.time < time_to_sort(length_, bytes_of<Key>)) return sliding<Key>(tile, slide);
      line_by_line<Key>(tile);
    });
  }

  /// Equal elements share the cotangent, as they do for `amax`.
  Handle pull(const Handle& y, const Handle& g) const override {
    const Handle& x = y->inputs[0];
    const auto share = [&](const Handle& chosen, const Handle& cotangent) {
      const Handle wins = algebra::matches(x, chosen);
      const Handle ties = nodes::reduce(gradient_name, wins, FoldKind::sum, y->axes, y->sizes);
      return algebra::choose(wins, algebra::divide(cotangent, ties), algebra::number(g, 0));
    };
    if (whole_.fraction == 0) return share(y, g);
    const auto part = [&](Index shift, double weight) {
      return share(node(name, x, y->axes, {choice_.share}, shift),
                   algebra::multiply(g, algebra::number(g, weight)));
    };
    return algebra::add(part(0, 1 - whole_.fraction), part(1, whole_.fraction));
  }

 private:
  struct Place {
    Index rank;
    /// Of the way to the next.
    double fraction;
  };

  Place place_among(Index count) const {
    const double exact = choice_.share * static_cast<double>(count - 1);
    const double lower = std::floor(exact);
    const Index rank =
        lower < static_cast<double>(count - 1) ? static_cast<Index>(lower) : count - 1;
    return {rank + shift_, choice_.interpolates ? exact - lower : 0};
  }

  bool skips_nan() const { return choice_.skips_nan && type_.is_inexact(); }

  /// The last place tells whether a line holds NaN.
  bool is_read(Index place) const {
    return skips_nan() || place == whole_.rank ||
           (whole_.fraction != 0 && place == whole_.rank + 1) ||
           (type_.is_inexact() && place == length_ - 1);
  }

  template <class Key>
  bool is_nan(Key key) const {
    return code_.infinity != 0 && key == std::numeric_limits<Key>::max();
  }

  template <class Key>
  static Key between(Key low, Key high, double fraction) {
    if constexpr (sizeof(Key) >= 4) {
      using Real = std::conditional_t<sizeof(Key) == 4, float, double>;
      const auto mirror = [](Key bits) {
        return bits < 0 ? bits ^ std::numeric_limits<Key>::max() : bits;
      };
      const double a = std::bit_cast<Real>(mirror(low));
      const double b = std::bit_cast<Real>(mirror(high));
      // This form neither overflows nor subtracts infinities.
      const double mixed = std::clamp(a * (1 - fraction) + b * fraction, a, b);
      return mirror(std::bit_cast<Key>(static_cast<Real>(mixed)));
    }
    return low;
  }

  /// The key of the result for a line that has `numbers` elements which are not NaN.
  template <class Key, class Sorted>
  Key chosen(Index numbers, Sorted&& key_at) const {
    if (numbers != length_ && (numbers == 0 || !choice_.skips_nan))
      return std::numeric_limits<Key>::max();
    const Place place = numbers == length_ ? whole_ : place_among(numbers);
    const Key low = key_at(place.rank);
    return place.fraction == 0 ? low : between(low, key_at(place.rank + 1), place.fraction);
  }

  template <class Key>
  Key chosen_of_sorted(const Key* keys, Index stride) const {
    Index numbers = length_;
    while (numbers != 0 && is_nan(keys[(numbers - 1) * stride]))
      numbers = choice_.skips_nan ? numbers - 1 : 0;
    return chosen<Key>(numbers, [=](Index rank) { return keys[rank * stride]; });
  }

  template <class Key>
  void by_network(const LineTile& tile) const {
    const KeyLoops<Key>& loops = key_loops<Key>();
    const Index width = network_.row_length<Key>(tile);
    Key* const keys = std::get<0>(arrays_in<Key>(tile, network_.rows() * width));
    Key* const results = keys + whole_.rank * width;
    tile.for_each_batch(width, [&](const LineBatch& batch) {
      tile.pack(batch, as_columns(keys, width));
      loops.encode(keys, length_ * width, code_);
      network_.run(keys, width, batch.count);
      const Key* const greatest = keys + (length_ - 1) * width;
      for (Index line = 0; type_.is_inexact() && line != batch.count; ++line) {
        if (whole_.fraction != 0 || is_nan(greatest[line]))
          results[line] = chosen_of_sorted(keys + line, width);
      }
      loops.decode(results, batch.count, code_);
      tile.unpack(as_columns(results, width), batch);
    });
  }

  template <class Key>
  void line_by_line(const LineTile& tile) const {
    Key* const keys = std::get<0>(arrays_in<Key>(tile, length_));
    tile.for_each_batch(1, [&](const LineBatch& batch) {
      tile.pack(batch, as_rows(keys, length_));
      key_loops<Key>().encode(keys, length_, code_);
      sort_keys(keys, length_);
      keys[0] = chosen_of_sorted(keys, 1);
      key_loops<Key>().decode(keys, 1, code_);
      tile.unpack(as_rows(keys, 1), batch);
    });
  }

  template <class Key>
  struct SlideMemory {
    Key* keys;
    typename Placed<Key>::Pair* pairs;
    std::uint32_t* ranks;
    RankSet::Word* words;
    Key* results;
  };

  /// The results of `count` lines, each of which starts `apart` keys after the one before.
  template <class Key>
  void slide_along(const SlideMemory<Key>& memory, Index count, Index apart) const {
    const auto [keys, pairs, ranks, words, results] = memory;
    const Index all = (count - 1) * apart + length_;
    for (Index i = 0; i != all; ++i) pairs[i] = Placed<Key>::of(keys[i], i);
    sort_keys(pairs, all);
    for (Index i = 0; i != all; ++i)
      ranks[Placed<Key>::place_in(pairs[i])] = static_cast<std::uint32_t>(i);
    RankSet window(words, all);
    Index numbers = 0;
    const auto change = [&](Index first, Index end, std::int32_t by) {
      for (Index i = first; i != end; ++i) {
        window.change(memory.ranks[i], by);
        numbers += is_nan(memory.keys[i]) ? 0 : by;
      }
    };
    change(0, length_ - apart, 1);
    for (Index line = 0, first = 0; line != count; ++line, first += apart) {
      change(first + length_ - apart, first + length_, 1);
      results[line] = chosen<Key>(numbers, [&](Index rank) {
        return memory.keys[Placed<Key>::place_in(memory.pairs[window.nth(rank)])];
      });
      change(first, first + apart, -1);
    }
  }

  template <class Key>
  void sliding(const LineTile& tile, const Slide& slide) const {
    const Index size = tile.taps.loops[slide.tap].extent;
    const Index apart = slide.step * (length_ / size);
    const Index most = (slide.run - 1) * apart + length_;
    const auto memory = std::make_from_tuple<SlideMemory<Key>>(
        arrays_in<Key, typename Placed<Key>::Pair, std::uint32_t, RankSet::Word, Key>(
            tile, most, most, most, RankSet::words_for(most), slide.run));

    // A run of lines is packed as one long line, whose first axis is that of the slide.
    LineTile run = tile;
    std::swap(run.taps.loops[0], run.taps.loops[slide.tap]);
    Index& tap_stride = run.taps.loops[0].stride[0];
    if (tap_stride < 0) run.lines.data[0] = advance(run.lines.data[0], size - 1, tap_stride);
    tap_stride = magnitude(tap_stride);
    const Index lines = std::exchange(run.lines.loops[slide.loop].extent, 1);
    const auto stride = run.lines.loops[slide.loop].stride;
    for_each_point(run.lines.active(), 2, run.lines.data, [&](const auto& at) {
      for (Index phase = 0; phase != std::min(slide.phases, lines); ++phase) {
        for (Index first = phase; first < lines; first += slide.run * slide.phases) {
          const Index count = std::min(slide.run, ceil_div(lines - first, slide.phases));
          run.taps.loops[0].extent = (count - 1) * slide.step + size;
          run.pack({advance(at[0], first, stride[0]), 0, 1, 0, 0}, as_rows(memory.keys, 0));
          key_loops<Key>().encode(memory.keys, (count - 1) * apart + length_, code_);
          slide_along(memory, count, apart);
          key_loops<Key>().decode(memory.results, count, code_);
          run.unpack(as_columns(memory.results, 0),
                     {0, advance(at[1], first, stride[1]), count, 0, stride[1] * slide.phases});
        }
      }
    });
  }

  ElementType type_;
  KeyCode code_;
  Index length_;
  RankChoice choice_;
  Index shift_;
  /// For a line without NaN.
  Place whole_;
  Network network_;
};

}  // namespace

Handle nodes::rank(const char* operation, const Handle& input, AxisSet axes, Extents sizes,
                   RankChoice choice) {
  if (!(choice.share >= 0 && choice.share <= 1))
    fail(operation,
         {"q must lie between 0 and 1, but is ", std::string_view(std::to_string(choice.share))});
  if (input->sizes.size() == 0) return input;
  return reshape(operation, Rank::node(operation, input, axes, choice), sizes);
}

}  // namespace pleat::detail
