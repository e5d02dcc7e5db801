// Runs the methods that work on rows.

#include <bit>

#include "loops/copy.hpp"
#include "loops/prefetch.hpp"
#include "loops/streaming.hpp"
#include "loops/sweep_plan.hpp"

namespace pleat::detail {
namespace {

/// Walks the tiles of a plan: stages operands, calls the kernel, and writes staged results back.
class Sweeper {
 public:
  Sweeper(const Nest& nest, const SweepPlan& plan, const Operation& operation)
      : nest_(nest),
        plan_(plan),
        operation_(operation),
        kernel_(*operation.kernel),
        code_(kernel_.loops[plan.level]),
        slot_count_(kernel_.operands + kernel_.seams.size()) {
    lay_out_buffers();
    order_walk();
    if (!kernel_.seams.empty())
      skipped_ = operation.wiring->set_internal_slots(kernel_, slots_.data());
  }

  void run() { walk(0, nest_.data, operation_.accumulate); }

 private:
  std::size_t array_of(std::size_t slot) const {
    return operation_.wiring->array_of(kernel_, slot);
  }

  /// The loops that leave every staged array in place go innermost, so that each tile of those is
  /// staged once.
  void order_walk() {
    for (const bool moves : {true, false}) {
      for (std::size_t i = 0; i != nest_.depth; ++i) {
        if (plan_.tile[i] == nest_.loops[i].extent) continue;
        bool moves_staged = plan_.staged == 0 || plan_.stages(0);
        for (std::size_t k = 1; k != nest_.arrays; ++k)
          moves_staged = moves_staged || (plan_.stages(k) && nest_.loops[i].stride[k] != 0);
        if (moves_staged == moves) walked_[walked_count_++] = i;
      }
    }
  }

  void lay_out_buffers() {
    Address next = plan_.stages_in_workspace ? operation_.workspace : address_of(buffer_.data());
    for (std::size_t i = 0; i != nest_.depth; ++i) tile_[i] = nest_.loops[i];
    for (std::size_t k = 0; k != nest_.arrays; ++k) {
      if (!plan_.stages(k)) continue;
      Index bytes = nest_.element_bytes[k];
      for (std::size_t i = nest_.depth; i-- != 0;) {
        if (i < plan_.first_of_row && nest_.loops[i].stride[k] == 0) continue;
        tile_[i].stride[k] = bytes;
        bytes *= plan_.tile[i];
        // Each row starts at a whole vector.
        if (i != plan_.first_of_row) continue;
        bytes = round_up(bytes, plan_.lanes * nest_.element_bytes[k]);
        if (plan_.stages_in_workspace && bytes % aliasing_pitch == 0) bytes += cache_line;
      }
      buffers_[k] = next;
      held_[k] = 0;
      next = advance(next, 1, round_up(bytes, cache_line));
    }
    term_buffer_ = next;
  }

  void walk(std::size_t number, Nest::Addresses at, bool accumulate) {
    if (number == walked_count_) return run_tile(at, accumulate);
    const std::size_t i = walked_[number];
    const Loop& loop = nest_.loops[i];
    const Index least = i == plan_.first_of_row ? plan_.least_row_extent : 1;
    for (Index left = loop.extent; left != 0;) {
      Index extent = std::min(plan_.tile[i], left);
      if (left != extent && left - extent < least) extent = left - least;
      if (extent != tile_[i].extent) forget_staged();
      tile_[i].extent = extent;
      walk(number + 1, at, accumulate);
      for (std::size_t k = 0; k != nest_.arrays; ++k)
        at[k] = advance(at[k], extent, loop.stride[k]);
      accumulate = accumulate || is_tap(loop);
      left -= extent;
    }
  }

  void forget_staged() {
    std::fill_n(held_.begin(), nest_.arrays, 0);
    taps_ = 0;
  }

  void transfer(std::size_t k, Address memory, bool into_buffer) {
    CopyNest nest = into_buffer ? copy_nest(buffers_[k], memory, nest_.element_bytes[k])
                                : copy_nest(memory, buffers_[k], nest_.element_bytes[k]);
    for (std::size_t i = 0; i != nest_.depth; ++i) {
      const Index near = tile_[i].stride[k];
      const Index far = nest_.loops[i].stride[k];
      if (near != 0)
        nest.add({tile_[i].extent, {into_buffer ? near : far, into_buffer ? far : near}});
    }
    copy(nest, {.stream = !into_buffer && operation_.stream});
    if (plan_.padded && into_buffer) pad_rows(k);
  }

  /// Repeats each row's first element, so the user's function sees only real ones.
  void pad_rows(std::size_t k) {
    const Index bytes = nest_.element_bytes[k];
    CopyNest nest = copy_nest(advance(buffers_[k], row_length(), bytes), buffers_[k], bytes);
    for (std::size_t i = 0; i != plan_.first_of_row; ++i) {
      const Index stride = tile_[i].stride[k];
      if (stride != 0) nest.add({tile_[i].extent, {stride, stride}});
    }
    nest.add({plan_.lanes - row_length(), {bytes, 0}});
    copy(nest);
  }

  Index row_length() const {
    Index length = 1;
    for (std::size_t i = plan_.first_of_row; i != nest_.depth; ++i) length *= tile_[i].extent;
    return length;
  }

  void run_tile(const Nest::Addresses& memory, bool accumulate) {
    Nest::Addresses at = memory;
    for (std::size_t k = 0; k != nest_.arrays; ++k) {
      if (!plan_.stages(k)) continue;
      if (k == 0 ? accumulate : held_[k] != memory[k]) transfer(k, memory[k], true);
      held_[k] = memory[k];
      at[k] = buffers_[k];
    }
    if (operation_.folds() && taps_ == 0) list_taps();
    run_planes(0, at, accumulate);
    if (plan_.stages(0)) transfer(0, memory[0], false);
  }

  void list_taps() {
    if (plan_.use == RowUse::direct) {
      const auto taps =
          std::span(tile_).subspan(plan_.first_tap, plan_.first_of_row - plan_.first_tap);
      for_each_point(taps, nest_.arrays, Nest::Addresses{}, [&](const Nest::Addresses& offsets) {
        for (std::size_t k = 0; k != slot_count_; ++k)
          tap_offsets_[static_cast<std::size_t>(taps_) * slot_count_ + k] =
              static_cast<Index>(offsets[array_of(k)]);
        ++taps_;
      });
    } else if (plan_.use == RowUse::across_in_registers) {
      // The blocks of a row are the taps of one block.
      const Index block = block_of_totals();
      Index* next = tap_offsets_.data();
      for (; taps_ != std::min(max_taps_at_once, row_length() / block); ++taps_) {
        for (std::size_t k = 0; k != slot_count_; ++k)
          *next++ = taps_ * block * step_of(array_of(k));
      }
    } else if (plan_.use == RowUse::buffered) {
      for (; taps_ != innermost_taps(); ++taps_) tap_offsets_.data()[taps_] = taps_ * term_pitch();
    }
  }

  /// The extent of the last loop of taps outside the row.
  Index innermost_taps() const {
    return plan_.first_tap == plan_.first_of_row ? 1 : tile_[plan_.first_of_row - 1].extent;
  }

  Index step_of(std::size_t array) const { return tile_[nest_.depth - 1].stride[array]; }
  Index block_of_totals() const { return total_vectors(row_length(), plan_.lanes) * plan_.lanes; }
  Index term_pitch() const { return std::max(row_length(), plan_.lanes) * nest_.element_bytes[0]; }

  /// Loops over all that the kernel's rows and table of taps leave out.
  void run_planes(std::size_t i, const Nest::Addresses& first, bool accumulate) {
    const std::size_t end = plan_.use == RowUse::direct ? plan_.first_tap : plan_.first_of_row;
    if (i == end) return run_plane(nullptr, first, accumulate);
    if (i + 1 == end && (plan_.use != RowUse::buffered || is_tap(tile_[i])))
      return run_plane(&tile_[i], first, accumulate);
    Nest::Addresses at = first;
    for (Index left = tile_[i].extent; left != 0; --left) {
      run_planes(i + 1, at, accumulate);
      for (std::size_t k = 0; k != nest_.arrays; ++k) at[k] = advance(at[k], 1, tile_[i].stride[k]);
      accumulate = accumulate || is_tap(tile_[i]);
    }
  }

  /// Bit `k` is for array `k`.
  std::uint32_t arrays_to_prefetch() const {
    constexpr int several = 3;
    const std::uint32_t cold = operation_.cold & ~plan_.staged;
    const bool reads_long_runs = !operation_.folds() && (cold & 1U) != 0 &&
                                 std::popcount(cold >> 1U) >= several &&
                                 row_length() * nest_.element_bytes[0] >= prefetched_bytes;
    return reads_long_runs && !has_room_for_far_prefetches() ? 0 : cold;
  }

  /// How far ahead array `k` is prefetched, or 0.
  Index distance_ahead(const Loop* rows, std::size_t k) const {
    constexpr Index near = prefetched_bytes / 2;
    constexpr Index longest_tile = 4 * staging_bytes;
    const Index bytes = row_length() * nest_.element_bytes[k];
    if (plan_.use == RowUse::across_in_registers) return near;
    const bool has_rows = rows != nullptr && rows->stride[k] != 0;
    if (has_rows && rows != tile_.data() && rows->extent * bytes <= small_plane_bytes) {
      const Loop& planes = rows[-1];
      if (planes.extent > 1 && planes.stride[k] != 0)
        return ceil_div(prefetched_bytes, rows->extent * bytes) * planes.stride[k];
    }
    if (has_rows && bytes <= small_plane_bytes)
      return ceil_div(prefetched_bytes, bytes) * rows->stride[k];
    // Other stages may come between this run and the next, so all of that is fetched now.
    const bool is_whole = tile_[nest_.depth - 1].extent == nest_.loops[nest_.depth - 1].extent;
    if (!has_rows && is_whole && bytes <= longest_tile) return std::max(bytes, near);
    if (operation_.folds()) return prefetched_bytes;
    return k == 0 ? 0 : near;
  }

  void run_plane(const Loop* rows, const Nest::Addresses& at, bool accumulate) {
    std::uint32_t cold = arrays_to_prefetch();
    std::array<Index, max_slots + 1> steps;
    steps[0] = step_of(0);
    const bool writes_cold = (cold & 1U) != 0 && plan_.use == RowUse::direct;
    const Index out_ahead = writes_cold ? distance_ahead(rows, 0) : 0;
    bool prefetch = out_ahead != 0;
    for (std::size_t slot = 0; slot != slot_count_; ++slot) {
      const std::size_t k = array_of(slot);
      steps[slot + 1] = k == 0 ? 0 : step_of(k);
      if (k == 0) continue;
      const bool dense = step_of(k) != 0;
      slots_[slot] = {pointer_to(at[k]), rows == nullptr ? 0 : rows->stride[k],
                      dense ? Spread::dense : Spread::uniform, 0,
                      dense && ((cold >> k) & 1U) != 0 ? distance_ahead(rows, k) : 0};
      cold &= ~(1U << k);
      prefetch = prefetch || slots_[slot].ahead != 0;
    }
    Tile tile{.scalars = operation_.scalars,
              .slots = slots_.data(),
              .skipped = skipped_,
              .out = pointer_to(at[0]),
              .out_row_stride = rows == nullptr ? 0 : rows->stride[0],
              .rows = rows == nullptr ? 1 : rows->extent,
              .length = std::max(row_length(), plan_.lanes),
              .accumulate = accumulate,
              .prefetch = prefetch,
              .out_ahead = out_ahead,
              .taps = taps_,
              .tap_offsets = tap_offsets_.data(),
              .taps_a_run = innermost_taps(),
              .finish = plan_.finishes ? operation_.finish : nullptr};
    switch (plan_.use) {
      case RowUse::direct:
        break;
      case RowUse::buffered:
        return fold_buffer(tile);
      case RowUse::across_in_place:
        return fold_across(tile, slots_[0].data, slots_[0].row_stride);
      case RowUse::across_in_registers:
        return fold_blocks(tile, steps);
      case RowUse::across_buffered:
        return fold_across(tile, map_to_buffer(tile), term_pitch());
    }
    const TileLoop loop = tile.length < plan_.least_length ? code_.fold : plan_.loop;
    if (!operation_.stream || plan_.stages(0)) return loop(tile);
    run_streaming(loop, tile, std::span(steps).first(slot_count_ + 1), plan_.lanes, plan_.streams);
  }

  const std::byte* map_to_buffer(Tile tile) const {
    tile.out = pointer_to(term_buffer_);
    tile.out_row_stride = term_pitch();
    code_.map(tile);
    return tile.out;
  }

  /// The tile's rows are taps.
  void fold_buffer(Tile tile) const {
    const Slot values{map_to_buffer(tile), 0, Spread::dense, 0, 0};
    tile.slots = &values;
    tile.rows = 1;
    tile.prefetch = false;
    operation_.reducer->bare.loops[plan_.level].fold(tile);
  }

  void fold_across(const Tile& tile, const std::byte* values, Index pitch) const {
    operation_.reducer->fold_rows[plan_.level](
        {values, pitch, tile.rows, tile.length, tile.out, tile.out_row_stride, tile.accumulate});
  }

  /// Folds the whole blocks of each row into one, maps the rest beside that, and folds across both.
  /// It overwrites `tile` and its `slots_`, as copying them would wait for the stores that set
  /// them.
  void fold_blocks(Tile& tile, std::span<const Index> steps) {
    constexpr Index rows_at_once = 8;
    constexpr Index pitch = (2 * total_vectors(max_index, 1) + 1) * cache_line * 2;
    alignas(cache_line) std::array<std::byte, rows_at_once * pitch> totals;
    const Index all_rows = tile.rows;
    const Index block = block_of_totals();
    const Index rest = tile.length % block;
    const Index blocks = tile.length / block - (rest != 0 && rest < plan_.lanes ? 1 : 0);
    const Index folded = blocks == 0 ? 0 : block;
    const Index left = tile.length - blocks * block;
    RowFold across{.in = totals.data(),
                   .row_stride = pitch,
                   .rows = 0,
                   .length = folded + left,
                   .out = tile.out,
                   .out_stride = tile.out_row_stride,
                   .accumulate = tile.accumulate};
    std::array<const std::byte*, max_operands> starts;
    for (std::size_t k = 0; k != slot_count_; ++k) starts[k] = slots_[k].data;
    tile.out_row_stride = pitch;
    for (Index row = 0; row < all_rows; row += rows_at_once) {
      tile.rows = across.rows = std::min(rows_at_once, all_rows - row);
      const auto run = [&](TileLoop loop, Index first, Index length, Index column) {
        for (std::size_t k = 0; k != slot_count_; ++k)
          slots_[k].data = starts[k] + row * slots_[k].row_stride + first * steps[k + 1];
        tile.out = totals.data() + column * nest_.element_bytes[0];
        tile.length = length;
        loop(tile);
      };
      for (Index done = 0; done != blocks; done += tile.taps) {
        tile.taps = tile.taps_a_run = std::min(taps_, blocks - done);
        tile.accumulate = done != 0;
        run(code_.fold, done * block, block, 0);
      }
      if (left != 0) run(code_.map, blocks * block, left, folded);
      operation_.reducer->fold_rows[plan_.level](across);
      across.out += across.rows * across.out_stride;
      across.accumulate = across.accumulate || across.out_stride == 0;
    }
  }

  const Nest& nest_;
  const SweepPlan& plan_;
  const Operation& operation_;
  const Kernel& kernel_;
  const Loops& code_;
  std::size_t slot_count_;
  /// The current tile's extents, with the strides of the buffers for staged arrays.
  std::array<Loop, max_axes + 2> tile_;
  /// The loops that are cut into tiles, the outermost first.
  std::array<std::size_t, max_axes + 2> walked_;
  std::size_t walked_count_ = 0;
  Nest::Addresses buffers_;
  /// Where each buffer's contents came from.
  Nest::Addresses held_;
  Address term_buffer_ = 0;
  std::array<Slot, max_slots> slots_;
  std::uint64_t skipped_ = 0;
  Index taps_ = 0;
  std::array<Index, max_taps_at_once * most_folded_operands> tap_offsets_;
  alignas(cache_line) std::array<std::byte, staging_bytes> buffer_;
};

}  // namespace

void run_rows(const Nest& nest, const Operation& operation, const SweepPlan& plan) {
  Sweeper(nest, plan, operation).run();
}

}  // namespace pleat::detail
