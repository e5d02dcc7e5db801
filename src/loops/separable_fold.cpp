#include "loops/separable_fold.hpp"

#include "loops/finish.hpp"
#include "loops/prefetch.hpp"
#include "loops/unrolled_folds.hpp"

namespace pleat::detail {
namespace {

/// About what one turn buffers.
constexpr Index turn_bytes = 3072;
/// A longer row of values is cut into pieces.
constexpr Index longest_piece_bytes = 4096;

/// The loops of a nest whose last tap runs along the rows. It has one operand, or two factors.
struct WindowNest {
  WindowNest(const Nest& whole, std::size_t row_loop)
      : nest(whole),
        row(nest.loops[row_loop]),
        along(nest.loops[nest.depth - 1]),
        down_taps(nest.active().first(nest.depth - 1).subspan(row_loop + 1)),
        bytes(nest.element_bytes[0]) {}

  bool is_stepped() const { return row.stride[1] == 2 * bytes; }
  bool has_factors() const { return nest.arrays == 3; }

  bool lies_in_rows() const {
    if (row.stride[0] != bytes || along.stride[1] != bytes) return false;
    if (!has_factors()) return row.stride[1] == bytes || is_stepped();
    return row.stride[1] == bytes && row.stride[2] == bytes && along.stride[2] == bytes;
  }

  /// How many values so many results of a row read.
  Index span_of(Index results) const {
    return (results - 1) * (is_stepped() ? 2 : 1) + along.extent;
  }

  /// It stops counting above what a loop unrolls.
  Index count_down_taps() const {
    constexpr Index many = most_unrolled_taps + 1;
    Index taps = 1;
    for (const Loop& tap : down_taps) taps = std::min(taps * std::min(tap.extent, many), many);
    return taps;
  }

  TileLoop down_loop(Folding folding, std::size_t level) const {
    const RowForm form = !has_factors()          ? RowForm::dense
                         : reads_one_array(nest) ? RowForm::squared
                                                 : RowForm::paired;
    return unrolled_fold(folding, form, count_down_taps(), level);
  }

  TileLoop along_loop(Folding folding, std::size_t level) const {
    return unrolled_fold(folding, is_stepped() ? RowForm::stepped : RowForm::dense, along.extent,
                         level);
  }

  const Nest& nest;
  const Loop& row;
  const Loop& along;
  std::span<const Loop> down_taps;
  Index bytes;
};

bool gains_by_turns(const WindowNest& window, const Operation& operation) {
  constexpr Index least_row_of_pairs = 12;
  // A larger window on a picture is no faster in turns.
  if (window.has_factors()) return window.along.extent <= 3 && window.count_down_taps() <= 3;
  // Short rows of pairs are faster joined into one.
  if (window.is_stepped())
    return window.along.extent > 2 || window.row.extent >= least_row_of_pairs;
  // Other loops take fewer taps in one go, and share loads between the rows of a picture.
  return operation.reads_cold() && window.down_taps.size() > 1 &&
         window.along.extent > most_unrolled_taps / window.count_down_taps() &&
         window.row.extent <= turn_bytes / 2 / window.bytes;
}

/// The calls of one of the two loops.
struct TurnFold {
  TurnFold(TileLoop code, std::span<const Loop> taps, std::size_t operands) : loop(code) {
    tile.slots = slots.data();
    tile.tap_offsets = tap_offsets.data();
    for_each_point(taps, operands + 1, Nest::Addresses{}, [&](const Nest::Addresses& offsets) {
      for (std::size_t k = 0; k != operands; ++k)
        tap_offsets[static_cast<std::size_t>(tile.taps) * operands + k] =
            static_cast<Index>(offsets[k + 1]);
      ++tile.taps;
    });
  }

  void run(Address to, Index rows, Index length) {
    tile.out = pointer_to(to);
    tile.rows = rows;
    tile.length = length;
    tile.prefetch = slots[0].ahead != 0 || tile.out_ahead != 0;
    loop(tile);
  }

  TileLoop loop;
  Tile tile{};
  std::array<Slot, 2> slots{};
  std::array<Index, 2 * most_unrolled_taps> tap_offsets;
};

class SeparableFold {
 public:
  SeparableFold(const Nest& nest, const Operation& operation, const SweepPlan& plan)
      : window_(nest, plan.own_row),
        rows_(plan.own_row == 0 ? Loop{1, {}} : nest.loops[plan.own_row - 1]),
        down_(window_.down_loop(operation.reducer->folding, plan.level), window_.down_taps,
              nest.arrays - 1),
        along_(window_.along_loop(operation.reducer->folding, plan.level), {&window_.along, 1}, 1),
        piece_(piece_length()) {
    const bool is_whole = piece_ == window_.row.extent;
    const Index span_bytes = window_.span_of(piece_) * window_.bytes;
    is_one_run_ =
        is_whole && rows_.stride[1] == span_bytes && rows_.stride[nest.arrays - 1] == span_bytes;
    const Index pitch = is_one_run_ ? span_bytes : round_up(span_bytes, cache_line);
    rows_a_turn_ = std::max<Index>(turn_bytes / pitch, 1);
    const auto ahead = [&](std::size_t k) {
      if (((operation.cold >> k) & 1U) == 0) return Index{0};
      return is_whole || goes_down_first() ? ceil_div(prefetched_bytes, pitch) * rows_.stride[k]
                                           : prefetched_bytes;
    };
    for (std::size_t k = 1; k != nest.arrays; ++k)
      down_.slots[k - 1] = {nullptr, rows_.stride[k], Spread::dense, 0, ahead(k)};
    down_.tile.out_row_stride = pitch;
    along_.slots[0] = {buffer_.data(), pitch, Spread::dense, 0, 0};
    along_.tile.out_row_stride = rows_.stride[0];
    along_.tile.out_ahead = ahead(0);
    along_.tile.finish = plan.finishes ? operation.finish : nullptr;
  }

  void run_plane(const Nest::Addresses& at) {
    const Index band = goes_down_first() ? rows_.extent : rows_a_turn_;
    for (Index first = 0; first < rows_.extent; first += band) {
      const Index end = std::min(first + band, rows_.extent);
      for (Index left = 0; left != window_.row.extent;) {
        const Index length = length_from(left);
        for (Index top = first; top < end; top += rows_a_turn_)
          take_turn(at, {top, left}, std::min(rows_a_turn_, end - top), length);
        left += length;
      }
    }
  }

 private:
  /// A window that moves by one reads each row again, so those must stay in the first cache.
  bool goes_down_first() const { return !window_.is_stepped(); }

  /// In results. A piece is whole cache lines of them.
  Index piece_length() const {
    constexpr Index near_bytes = 20 << 10;
    const Index near_rows =
        (window_.count_down_taps() + 1) * (reads_one_array(window_.nest) ? 1 : 2);
    const Index most = window_.has_factors() ? std::min(near_bytes / near_rows, longest_piece_bytes)
                                             : longest_piece_bytes;
    const Loop& row = window_.row;
    const Index pieces = ceil_div(row.extent, most / row.stride[1]);
    return pieces == 1 ? row.extent
                       : round_up(ceil_div(row.extent, pieces), cache_line / window_.bytes);
  }

  /// It leaves the next piece at least a vector.
  Index length_from(Index first) const {
    const Index rest = window_.row.extent - first;
    const Index line = cache_line / window_.bytes;
    return rest <= piece_ ? rest : rest - piece_ < line ? piece_ - line : piece_;
  }

  void take_turn(const Nest::Addresses& plane, std::array<Index, 2> corner, Index rows,
                 Index length) {
    const auto place = [&](std::size_t k) {
      return advance(advance(plane[k], corner[0], rows_.stride[k]), corner[1],
                     window_.row.stride[k]);
    };
    for (std::size_t k = 1; k != window_.nest.arrays; ++k)
      down_.slots[k - 1].data = pointer_to(place(k));
    const Index span = window_.span_of(length);
    down_.run(address_of(buffer_.data()), is_one_run_ ? 1 : rows, is_one_run_ ? rows * span : span);
    along_.run(place(0), rows, length);
  }

  WindowNest window_;
  Loop rows_;
  TurnFold down_;
  TurnFold along_;
  Index piece_;
  /// The rows of values have no gaps between them.
  bool is_one_run_;
  Index rows_a_turn_;
  /// A piece is rounded up by under two lines, and its last window reaches under two further.
  alignas(cache_line) std::array<std::byte, longest_piece_bytes + 4 * cache_line> buffer_;
};

}  // namespace

bool plan_separable_fold(const Nest& nest, const Operation& operation, SweepPlan& plan) {
  if (!(operation.is_plain_fold() || operation.work == Work::contraction) || operation.accumulate ||
      operation.steering != nullptr)
    return false;
  const auto taps = static_cast<std::size_t>(std::ranges::count_if(nest.active(), is_tap<Loop>));
  if (taps < 2 || taps == nest.depth) return false;
  const std::size_t row_loop = nest.depth - taps - 1;
  const WindowNest window(nest, row_loop);
  if (!window.lies_in_rows() || !gains_by_turns(window, operation)) return false;
  const auto lanes_at = [&](std::size_t level) { return operation.kernel->loops[level].lanes; };
  std::size_t level = plan.level;
  while (level != 0 && window.row.extent < lanes_at(level)) --level;
  const Folding folding = operation.reducer->folding;
  if (window.row.extent < lanes_at(level) || window.down_loop(folding, level) == nullptr ||
      window.along_loop(folding, level) == nullptr)
    return false;
  plan.level = level;
  plan.own_row = row_loop;
  plan.finishes = may_finish_in_registers(operation);
  return true;
}

void fold_separably(const Nest& nest, const Operation& operation, const SweepPlan& plan) {
  SeparableFold fold(nest, operation, plan);
  const auto planes = nest.active().first(std::max<std::size_t>(plan.own_row, 1) - 1);
  for_each_point(planes, nest.arrays, nest.data,
                 [&](const Nest::Addresses& at) { fold.run_plane(at); });
}

}  // namespace pleat::detail
