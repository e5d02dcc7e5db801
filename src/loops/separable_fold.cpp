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

/// The loops of a nest whose last tap runs along the rows.
struct WindowNest {
  WindowNest(const Nest& nest, std::size_t row_loop)
      : row(nest.loops[row_loop]),
        along(nest.loops[nest.depth - 1]),
        down_taps(nest.active().first(nest.depth - 1).subspan(row_loop + 1)),
        bytes(nest.element_bytes[0]) {}

  bool is_stepped() const { return row.stride[1] == 2 * bytes; }
  /// How many values so many results of a row read.
  Index span_of(Index results) const {
    return (results - 1) * (is_stepped() ? 2 : 1) + along.extent;
  }

  /// Or more than a loop unrolls.
  Index count_down_taps() const {
    constexpr Index many = most_unrolled_taps + 1;
    Index taps = 1;
    for (const Loop& tap : down_taps) taps = std::min(taps * std::min(tap.extent, many), many);
    return taps;
  }

  TileLoop down_loop(Folding folding, std::size_t level) const {
    return unrolled_fold(folding, RowForm::dense, count_down_taps(), level);
  }

  TileLoop along_loop(Folding folding, std::size_t level) const {
    return unrolled_fold(folding, is_stepped() ? RowForm::stepped : RowForm::dense, along.extent,
                         level);
  }

  const Loop& row;
  const Loop& along;
  std::span<const Loop> down_taps;
  Index bytes;
};

bool gains_by_turns(const WindowNest& window, const Operation& operation) {
  constexpr Index least_row_of_pairs = 12;
  // Short rows of pairs are faster joined into one.
  if (window.is_stepped())
    return window.along.extent > 2 || window.row.extent >= least_row_of_pairs;
  // Other loops take fewer taps in one go, share loads between the rows of a picture, and keep
  // long rows near.
  return window.row.stride[1] == window.bytes && operation.reads_cold() &&
         window.along.extent > most_unrolled_taps / window.count_down_taps() &&
         window.down_taps.size() > 1 && window.row.extent <= turn_bytes / 2 / window.bytes;
}

/// The calls of one of the two loops.
class TurnFold {
 public:
  TurnFold(TileLoop loop, std::span<const Loop> taps) : loop_(loop) {
    tile.slots = &values;
    tile.tap_offsets = offsets_.data();
    for_each_point(taps, 2, Nest::Addresses{}, [this](const Nest::Addresses& offsets) {
      offsets_.data()[tile.taps++] = static_cast<Index>(offsets[1]);
    });
  }

  void run(Address from, Address to, Index rows, Index length) {
    values.data = pointer_to(from);
    tile.out = pointer_to(to);
    tile.rows = rows;
    tile.length = length;
    tile.prefetch = values.ahead != 0 || tile.out_ahead != 0;
    loop_(tile);
  }

  Slot values{nullptr, 0, Spread::dense, 0, 0};
  Tile tile{};

 private:
  TileLoop loop_;
  std::array<Index, most_unrolled_taps> offsets_;
};

}  // namespace

bool plan_separable_fold(const Nest& nest, const Operation& operation, SweepPlan& plan) {
  if (!operation.is_plain_fold() || operation.accumulate || operation.steering != nullptr)
    return false;
  const auto taps = static_cast<std::size_t>(std::ranges::count_if(nest.active(), is_tap<Loop>));
  if (taps < 2 || taps == nest.depth) return false;
  const std::size_t row_loop = nest.depth - taps - 1;
  const WindowNest window(nest, row_loop);
  if (window.row.stride[0] != window.bytes || window.along.stride[1] != window.bytes ||
      !gains_by_turns(window, operation))
    return false;
  std::size_t level = plan.level;
  while (level != 0 && window.row.extent < operation.kernel->loops[level].lanes) --level;
  const Index lanes = operation.kernel->loops[level].lanes;
  const Folding folding = operation.reducer->folding;
  if (window.row.extent < lanes || window.down_loop(folding, level) == nullptr ||
      window.along_loop(folding, level) == nullptr)
    return false;
  plan.level = level;
  plan.own_row = row_loop;
  plan.finishes = may_finish_in_registers(operation);
  return true;
}

void fold_separably(const Nest& nest, const Operation& operation, const SweepPlan& plan) {
  const WindowNest window(nest, plan.own_row);
  const Loop& row = window.row;
  const Loop rows = plan.own_row == 0 ? Loop{1, {}} : nest.loops[plan.own_row - 1];
  const Index pieces = ceil_div(row.extent * row.stride[1], longest_piece_bytes);
  const Index span_bytes = window.span_of(ceil_div(row.extent, pieces)) * window.bytes;
  const bool is_one_run = pieces == 1 && rows.stride[1] == span_bytes;
  const Index pitch = is_one_run ? span_bytes : round_up(span_bytes, cache_line);
  const Index rows_a_turn = std::max<Index>(turn_bytes / pitch, 1);
  const auto ahead = [&](std::size_t k) {
    if (((operation.cold >> k) & 1U) == 0) return Index{0};
    return pieces == 1 ? ceil_div(prefetched_bytes, pitch) * rows.stride[k] : prefetched_bytes;
  };

  const Folding folding = operation.reducer->folding;
  TurnFold down(window.down_loop(folding, plan.level), window.down_taps);
  down.values.row_stride = rows.stride[1];
  down.values.ahead = ahead(1);
  down.tile.out_row_stride = pitch;
  TurnFold along(window.along_loop(folding, plan.level), {&window.along, 1});
  along.values.row_stride = pitch;
  along.tile.out_row_stride = rows.stride[0];
  along.tile.out_ahead = ahead(0);
  along.tile.finish = plan.finishes ? operation.finish : nullptr;

  alignas(cache_line) std::array<std::byte, longest_piece_bytes + 2 * cache_line> room;
  const Address buffer = address_of(room.data());
  const auto planes = nest.active().first(std::max<std::size_t>(plan.own_row, 1) - 1);
  for_each_point(planes, 2, nest.data, [&](const Nest::Addresses& at) {
    for (Index top = 0; top < rows.extent; top += rows_a_turn) {
      const Index count = std::min(rows_a_turn, rows.extent - top);
      for (Index done = 0, left = pieces; left != 0; --left) {
        const Index length = left == 1 ? row.extent - done : (row.extent - done) / left;
        const Index span = window.span_of(length);
        const auto place = [&](std::size_t k) {
          return advance(advance(at[k], top, rows.stride[k]), done, row.stride[k]);
        };
        down.run(place(1), buffer, is_one_run ? 1 : count, is_one_run ? count * span : span);
        along.run(buffer, place(0), count, length);
        done += length;
      }
    }
  });
}

}  // namespace pleat::detail
