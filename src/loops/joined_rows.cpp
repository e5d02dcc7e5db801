#include "loops/joined_rows.hpp"

#include <numeric>

#include "loops/prefetch.hpp"
#include "loops/streaming.hpp"

namespace pleat::detail {
namespace {

/// The calls of one map, each on a few rows. All but their addresses is worked out once.
class RowMapper {
 public:
  /// Arrays in `cold` are prefetched, a turn of `rows` ahead.
  void prepare(const Nest& nest, const Loop& down, const RowPart& map, std::size_t level,
               std::uint32_t cold, Index rows) {
    const Kernel& kernel = *map.operation.kernel;
    code_ = &kernel.loops[level];
    slot_count_ = kernel.operands + kernel.seams.size();
    tile_.scalars = map.operation.scalars;
    tile_.slots = slots_.data();
    length_ = map.length;
    tile_.skipped = map.operation.wiring->set_internal_slots(kernel, slots_.data());
    steps_[0] = kernel.result_bytes;
    for (std::size_t slot = 0; slot != slot_count_; ++slot) {
      const std::size_t own = map.operation.wiring->array_of(kernel, slot);
      const std::size_t k = arrays_[slot] = own == 0 ? 0 : own + map.arrays_before;
      const Index step = steps_[slot + 1] = k == 0 ? 0 : nest.loops[nest.depth - 1].stride[k];
      if (k == 0) continue;
      const bool is_cold = step != 0 && ((cold >> k) & 1U) != 0;
      slots_[slot] = {nullptr, down.stride[k], step == 0 ? Spread::uniform : Spread::dense, 0,
                      is_cold ? rows * down.stride[k] : 0};
      cold &= ~(1U << k);
      tile_.prefetch = tile_.prefetch || is_cold;
      has_gaps_ = has_gaps_ || down.stride[k] != step * map.length;
    }
  }

  void prefetch_results(Index ahead) {
    tile_.out_ahead = ahead;
    tile_.prefetch = true;
  }

  void run(const Nest::Addresses& at, Address out, Index out_pitch, Index rows, bool stream) {
    for (std::size_t slot = 0; slot != slot_count_; ++slot) {
      if (arrays_[slot] != 0) slots_[slot].data = pointer_to(at[arrays_[slot]]);
    }
    const bool is_one_run = !has_gaps_ && out_pitch == length_ * steps_[0];
    tile_.out = pointer_to(out);
    tile_.out_row_stride = is_one_run ? 0 : out_pitch;
    tile_.rows = is_one_run ? 1 : rows;
    tile_.length = is_one_run ? rows * length_ : length_;
    if (!stream) return code_->map(tile_);
    run_streaming(code_->map, tile_, std::span(steps_).first(slot_count_ + 1), code_->lanes,
                  code_->streams);
  }

 private:
  const Loops* code_;
  Tile tile_;
  Index length_;
  bool has_gaps_ = false;
  std::size_t slot_count_;
  std::array<Slot, max_slots> slots_;
  std::array<std::size_t, max_slots> arrays_;
  std::array<Index, max_slots + 1> steps_;
};

/// How many rows a turn takes. Its results are whole cache lines if they can be, for streaming.
class Turns {
 public:
  Turns(const Loop& down, Index buffer_pitch) : out_pitch_(down.stride[0]) {
    const Index period = cache_line / std::gcd(out_pitch_, cache_line);
    rows_ = std::min(round_up(ceil_div(prefetched_bytes, buffer_pitch), period),
                     longest_joined_row_bytes / buffer_pitch);
  }

  Index rows() const { return rows_; }

  Index first_rows(Address out) const {
    Index rows = rows_;
    while (rows != 0 && advance(out, rows, out_pitch_) % cache_line != 0) --rows;
    return rows == 0 ? rows_ : rows;
  }

 private:
  Index out_pitch_;
  Index rows_;
};

/// The cold arrays, but for those that lie within the rows of an earlier one.
std::uint32_t leading_arrays(const Nest& nest, const Loop& down, std::uint32_t cold) {
  const Loop& row = nest.loops[nest.depth - 1];
  for (std::size_t k = 1; k != nest.arrays; ++k) {
    for (std::size_t first = 1; first != k; ++first) {
      if (((cold >> first) & 1U) != 0 && down.stride[first] == down.stride[k] &&
          nest.data[k] - nest.data[first] < static_cast<Address>(row.extent * row.stride[first]))
        cold &= ~(1U << k);
    }
  }
  return cold;
}

}  // namespace

void map_joined_rows(const Nest& nest, const Operation& operation, const SweepPlan& plan) {
  const JoinedRow& joined = *operation.joined;
  const Index length = nest.loops[nest.depth - 1].extent;
  const Index bytes = nest.element_bytes[joined.array];
  Loop down = nest.depth == 1 ? Loop{1, {}} : nest.loops[nest.depth - 2];
  const Index pitch = down.stride[joined.array] = length * bytes;
  const Turns turns(down, pitch);
  const std::uint32_t cold = leading_arrays(nest, down, operation.cold);

  std::array<RowMapper, most_row_parts> parts;
  for (std::size_t i = 0; i != joined.parts.size(); ++i)
    parts[i].prepare(nest, down, joined.parts[i], plan.level, cold, turns.rows());
  RowMapper whole;
  whole.prepare(nest, down, {operation, 0, length}, plan.level, cold, turns.rows());
  if ((cold & 1U) != 0) whole.prefetch_results(turns.rows() * down.stride[0]);

  alignas(cache_line) std::array<std::byte, longest_joined_row_bytes> buffer;
  const auto planes = nest.active().first(std::max<std::size_t>(nest.depth, 2) - 2);
  for_each_point(planes, nest.arrays, nest.data, [&](Nest::Addresses at) {
    Index rows = turns.first_rows(at[0]);
    for (Index left = down.extent; left > 0; left -= std::exchange(rows, turns.rows())) {
      rows = std::min(rows, left);
      Address piece = at[joined.array] = address_of(buffer.data());
      for (std::size_t i = 0; i != joined.parts.size(); ++i) {
        parts[i].run(at, piece, pitch, rows, false);
        piece = advance(piece, joined.parts[i].length, bytes);
      }
      whole.run(at, at[0], down.stride[0], rows, operation.stream);
      for (std::size_t k = 0; k != nest.arrays; ++k) at[k] = advance(at[k], rows, down.stride[k]);
    }
  });
}

}  // namespace pleat::detail
