#include "loops/sweep.hpp"

#include "loops/contraction.hpp"
#include "loops/copy.hpp"
#include "loops/streaming.hpp"
#include "loops/sweep_plan.hpp"

namespace pleat::detail {
namespace {

/// Walks the tiles of a plan: stages operands, calls the kernel, and writes staged results back.
class Sweeper {
 public:
  Sweeper(const Nest& nest, const SweepPlan& plan, const Operation& operation, std::size_t level)
      : nest_(nest),
        plan_(plan),
        operation_(operation),
        level_(level),
        code_(operation.kernel->loops[level]) {
    lay_out_buffers();
  }

  void run() { walk(0, nest_.data, operation_.accumulate); }

 private:
  void lay_out_buffers() {
    Address next = address_of(buffer_.data());
    for (std::size_t i = 0; i != nest_.depth; ++i) tile_[i] = nest_.loops[i];
    for (std::size_t k = 0; k != nest_.arrays; ++k) {
      if (!plan_.stages(k)) continue;
      Index bytes = nest_.element_bytes[k];
      for (std::size_t i = nest_.depth; i-- != 0;) {
        if (i < plan_.first_of_row && nest_.loops[i].stride[k] == 0) continue;
        tile_[i].stride[k] = bytes;
        bytes *= plan_.tile[i];
        // Each row starts at a whole vector.
        if (i == plan_.first_of_row) bytes = round_up(bytes, plan_.lanes * nest_.element_bytes[k]);
      }
      buffers_[k] = next;
      held_[k] = 0;
      next = advance(next, 1, round_up(bytes, cache_line));
    }
    term_buffer_ = next;
  }

  void walk(std::size_t i, Nest::Addresses at, bool accumulate) {
    for (; i != nest_.depth && plan_.tile[i] == nest_.loops[i].extent; ++i) {
      tile_[i].extent = plan_.tile[i];
    }
    if (i == nest_.depth) return run_tile(at, accumulate);
    const Loop& loop = nest_.loops[i];
    const Index least = i == plan_.first_of_row ? plan_.least_row_extent : 1;
    for (Index left = loop.extent; left != 0;) {
      Index extent = std::min(plan_.tile[i], left);
      if (left != extent && left - extent < least) extent = left - least;
      if (extent != tile_[i].extent) forget_staged();
      tile_[i].extent = extent;
      walk(i + 1, at, accumulate);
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
    copy(nest, !into_buffer && operation_.stream);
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
    if (operation_.reducer != nullptr && !plan_.across && taps_ == 0) list_taps();
    run_planes(0, at, accumulate);
    if (plan_.stages(0)) transfer(0, memory[0], false);
  }

  void list_taps() {
    Index* next = tap_offsets_.data();
    const auto taps =
        std::span(tile_).subspan(plan_.first_tap, plan_.first_of_row - plan_.first_tap);
    for_each_point(taps, nest_.arrays, Nest::Addresses{}, [&](const Nest::Addresses& offsets) {
      for (std::size_t k = 1; k != nest_.arrays; ++k) *next++ = static_cast<Index>(offsets[k]);
      ++taps_;
    });
  }

  /// Loops over all that the kernel's rows and table of taps leave out.
  void run_planes(std::size_t i, Nest::Addresses at, bool accumulate) {
    const std::size_t end = plan_.across ? plan_.first_of_row : plan_.first_tap;
    if (i + 1 >= end) return run_plane(i == end ? nullptr : &tile_[i], at, accumulate);
    for (Index left = tile_[i].extent; left != 0; --left) {
      run_planes(i + 1, at, accumulate);
      for (std::size_t k = 0; k != nest_.arrays; ++k) at[k] = advance(at[k], 1, tile_[i].stride[k]);
      accumulate = accumulate || is_tap(tile_[i]);
    }
  }

  /// The hardware follows long runs by itself, but not rows with gaps between them.
  Index distance_ahead(const Loop* rows, std::size_t k) const {
    constexpr Index near = 1024;
    constexpr Index long_row = 16384;
    const Index bytes = row_length() * nest_.element_bytes[k];
    if (rows == nullptr || rows->stride[k] == 0) {
      // Many taps hide the wait. A short run is one tile among stages, so fetch the next one.
      return taps_ > 4 ? 0 : bytes <= staging_bytes ? bytes : near;
    }
    return bytes > long_row ? near : ceil_div(near, bytes) * rows->stride[k];
  }

  void run_plane(const Loop* rows, const Nest::Addresses& at, bool accumulate) {
    std::array<TileOperand, max_operands> operands;
    bool prefetch = false;
    for (std::size_t k = 1; k != nest_.arrays; ++k) {
      const bool dense = tile_[nest_.depth - 1].stride[k] != 0;
      operands[k - 1] = {pointer_to(at[k]), rows == nullptr ? 0 : rows->stride[k], dense, 0};
      if (dense && ((operation_.cold >> k) & 1U) != 0 && !plan_.stages(k)) {
        operands[k - 1].ahead = distance_ahead(rows, k);
        prefetch = prefetch || operands[k - 1].ahead != 0;
      }
    }
    const Tile tile{.scalars = operation_.scalars,
                    .operands = operands.data(),
                    .out = pointer_to(at[0]),
                    .out_row_stride = rows == nullptr ? 0 : rows->stride[0],
                    .rows = rows == nullptr ? 1 : rows->extent,
                    .length = std::max(row_length(), plan_.lanes),
                    .accumulate = accumulate,
                    .prefetch = prefetch,
                    .taps = taps_,
                    .tap_offsets = tap_offsets_.data()};
    if (plan_.across) return fold_across(tile);
    const TileLoop loop = tile.length < plan_.least_length ? code_.fold : plan_.loop;
    if (!operation_.stream || plan_.stages(0)) return loop(tile);
    run_streaming(loop, tile, std::span(tile_[nest_.depth - 1].stride).first(nest_.arrays),
                  plan_.lanes, loop == code_.map && code_.streams);
  }

  void fold_across(Tile tile) const {
    const Reducer& reducer = *operation_.reducer;
    RowFold job{nullptr, 0, tile.rows, tile.length, tile.out, tile.out_row_stride, tile.accumulate};
    if (operation_.kernel == &reducer.bare && tile.operands[0].dense) {
      job.in = tile.operands[0].data;
      job.row_stride = tile.operands[0].row_stride;
    } else {
      job.in = tile.out = pointer_to(term_buffer_);
      job.row_stride = tile.out_row_stride = tile.length * nest_.element_bytes[0];
      code_.map(tile);
    }
    reducer.fold_rows[level_](job);
  }

  const Nest& nest_;
  const SweepPlan& plan_;
  const Operation& operation_;
  std::size_t level_;
  const Loops& code_;
  /// The current tile's extents, with the strides of the buffers for staged arrays.
  std::array<Loop, max_axes + 2> tile_;
  Nest::Addresses buffers_;
  /// Where each buffer's contents came from.
  Nest::Addresses held_;
  Address term_buffer_ = 0;
  Index taps_ = 0;
  std::array<Index, max_taps_at_once * max_operands> tap_offsets_;
  alignas(cache_line) std::array<std::byte, staging_bytes> buffer_;
};

}  // namespace

Operation plain_fold(const Reducer& reducer, bool accumulate) {
  return {&reducer.bare, nullptr, &reducer, accumulate};
}

void sweep(Nest& nest, Operation operation) {
  const std::size_t level = current_level();
  SweepPlan plan;
  const SweepKind kind = prepare_sweep(nest, operation, plan, level);
  run_sweep(kind, nest, operation, plan, level);
}

void run_sweep(SweepKind kind, const Nest& nest, const Operation& operation, const SweepPlan& plan,
               std::size_t level) {
  switch (kind) {
    case SweepKind::copy: {
      CopyNest plain = copy_nest(nest.data[0], nest.data[1], nest.element_bytes[0]);
      for (const Loop& loop : nest.active())
        plain.add({loop.extent, {loop.stride[0], loop.stride[1]}});
      return copy(plain, operation.stream);
    }
    case SweepKind::contraction:
      return contract(nest, operation.accumulate, operation.workspace);
    case SweepKind::ragged:
      return fold_ragged(nest, *operation.ragged, operation.reducer->folding, operation.cold != 0,
                         level);
    case SweepKind::kernel:
      return Sweeper(nest, plan, operation, level).run();
  }
}

}  // namespace pleat::detail
