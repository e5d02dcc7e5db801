// `col2im` and its kin. A tile is cut into boxes in which every tap exists, so there is no bounds
// test per element and threads need no atomics.
//
// The windows of a transposed convolution are themselves sums of products, which join the fold. Its
// input gets a margin of zeros, so that a phase is one box. A zero times an infinite weight is NaN
// where no tap should be, so a tile that holds a NaN is computed again without the margin.

#include <cmath>

#include "loops/elements.hpp"
#include "run/run_body.hpp"
#include "stages/factors.hpp"
#include "stages/phases.hpp"

namespace pleat::detail {
namespace {

constexpr std::size_t most_window_axes = max_rank / 2;
/// Below this, a stride's phases cannot fill a vector, so the lanes run over `q` instead.
constexpr Index least_dense_stride = 8;
constexpr Index tile_cells = 65536;
/// A border on the vector axis is cut into columns, whose elements are gathered one by one. That
/// beats a pass for each round only if a row is this many times as long as its borders.
constexpr Index least_row_to_border = 64;

using WindowPhases = std::array<Phases, most_window_axes>;

/// For each loop, the blocks to add at both ends so that every cell has all its rounds. None is
/// added where that would more than double the work, or where the borders are next to nothing.
Axes margins_for(const Body& body, WindowAxes windows) {
  Axes margins{};
  for (const WindowAxis& window : body.contracts() ? windows : WindowAxes()) {
    const Phases phases(window);
    const Index most_rounds = window.blocks / phases.block_shift();
    if (window.blocks > 1 && phases.round_count() - 1 <= most_rounds &&
        phases.round_count() > most_rounds / 512)
      margins[window.axis] = (phases.round_count() - 1) * phases.block_shift();
  }
  return margins;
}

class MergeStage final : public Stage {
 public:
  MergeStage(Pipeline& pipeline, const ResolvedBody& resolved, std::span<const WindowAxis> windows,
             Result result)
      : Stage("merge windows", {result.identity, {}}, resolved.body.element_bytes),
        taps_(resolved.body),
        count_(windows.size()) {
    std::array<WindowAxis, most_window_axes> on_loops;
    for (std::size_t k = 0; k != count_; ++k) {
      on_loops[k] = windows[k];
      on_loops[k].axis = resolved.loop_of_axis[windows[k].axis];
    }
    margins_ = margins_for(taps_, std::span(on_loops).first(count_));
    if (!add_zero_margins(pipeline, taps_, margins_)) margins_ = {};
    taps_.analyse(pipeline);
    body = &taps_;
    const auto extents = pipeline.keep(taps_.output_sizes());
    grain = taps_.grain;
    grain.whole &= first_axes(taps_.outputs);
    for (std::size_t k = 0; k != count_; ++k) {
      WindowAxis window = on_loops[k];
      exact_phases_[k] = Phases(window);
      window.blocks += 2 * margins_[window.axis];
      window.padding += margins_[window.axis] * window.stride;
      phases_[k] = Phases(window);
      extents[window.axis] = result.sizes[windows[k].axis];
      grain.extent[window.axis] *= std::min(window.stride, Index{1} << 10U);
      grain.period[window.axis] = std::min(phases_[k].window().stride, Index{1} << 20U);
      reads *= static_cast<double>(phases_[k].round_count());
    }
    sizes = extents;
    reads *= static_cast<double>(volume(taps_.loops.extents().subspan(taps_.outputs + count_)));
    // Counting the windows over a cell reads one value, and is cheap enough to repeat.
    costly = std::ranges::any_of(taps_.links, [](const Link& link) {
      return link.stage != nullptr || link.forms[0].step != Axes{};
    });
    frames = 3;
    largest_read = taps_.largest_read;
    set_inputs(taps_.inputs(pipeline));
    reads = static_cast<double>(taps_.taps());
    substitute(pipeline);
    // Without inputs its rows may be ragged, which a log cannot keep.
    is_steady = !inputs.empty() && margins_ == Axes{} &&
                std::ranges::all_of(std::span(phases_).first(count_),
                                    [](const Phases& each) { return each.window().stride == 1; });
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    if (is_steady) confine(worker, region);
    const std::size_t split = axis_to_split(region, to);
    const Index room = buffer_bytes(worker.capacity()) / element_bytes;
    const Axes tile = choose_tile(
        {region.extents(), region.rank, grain, to.stride,
         computes_taps(worker) ? room : tile_cells},
        [&](const Axes& t) {
          return split == count_ || split_region({region.rank, {}, t}, split).volume() <= room;
        });
    worker.for_each(region, Tiles(region, tile), [&](const Region& part) {
      const Placement at = to.of(part, region);
      if (margins_ == Axes{}) return fill_tile(worker, part, at, split, phases_);
      fill_tile(worker, part, at.cached(), split, phases_);
      const Address total = advance(worker.scratch(), 1, total_offset(worker.capacity()));
      add_up(worker, part, at, total);
      worker.perform_if([this, total] { return is_nan(total); },
                        [&] { fill_tile(worker, part, at, split, exact_phases_); });
    });
  }

  Region footprint(std::size_t input, const Region& region) const override {
    Region loops = taps_.with_taps(region);
    for (const Phases& phases : std::span(phases_).first(count_)) {
      const std::size_t axis = phases.window().axis;
      const Interval blocks = phases.blocks_over({region.origin[axis], region.end(axis)});
      loops.set(axis, blocks.first, blocks.end);
    }
    return loops.empty() ? Region::none() : taps_.feeds[input].footprint(loops);
  }

  void for_each_nest(const Region& region, NestVisitor visit) const override {
    Region loops = gather_.loops;
    for (std::size_t axis = 0; axis != region.rank; ++axis)
      loops.set(axis, region.origin[axis], region.end(axis));
    visit_boxes(region, 0, loops, visit);
  }

  Index scratch_bytes(Index capacity) const override { return total_offset(capacity) + cache_line; }

 private:
  struct Accumulation {
    Worker& worker;
    const WindowPhases& phases;
    const Region& cells;
    /// Where the cells accumulate. On the split axis, it gives the stride of `q`.
    Placement sums;
    std::size_t split;
    Index phase_stride;
    Region loops;
    Placement to;
    /// The windows whose rounds each take a pass. Those passes accumulate.
    AxisSet by_round = 0;
    /// For the last window.
    Index ragged_lanes = 0;
  };

  /// The boxes are alike only where each cell has all its taps.
  void confine(const Worker& worker, const Region& region) const {
    for (const Phases& phases : std::span(phases_).first(count_)) {
      const std::size_t axis = phases.window().axis;
      Interval room = phases.interior();
      if (region.origin[axis] < room.first || region.end(axis) > room.end)
        room = {region.origin[axis], region.end(axis)};
      worker.confine(region, axis, std::array{room.first, room.end});
    }
  }

  Index total_offset(Index capacity) const {
    const bool may_split = std::ranges::any_of(std::span(phases_).first(count_), has_short_stride);
    return body_scratch_bytes(gather_, capacity) + (may_split ? buffer_bytes(capacity) : 0);
  }

  void add_up(Worker& worker, const Region& cells, const Placement& from, Address total) const {
    Nest nest;
    nest.arrays = 2;
    nest.data = {total, from.data};
    nest.element_bytes = {element_bytes, element_bytes};
    for (std::size_t axis = 0; axis != cells.rank; ++axis)
      nest.add({cells.extent[axis], {0, from.stride[axis]}});
    worker.sweep(nest, plain_fold(*taps_.operation.reducer, false));
  }

  bool is_nan(Address value) const {
    return element_bytes == 4 ? std::isnan(read_at<float>(value))
                              : std::isnan(read_at<double>(value));
  }

  /// The windows are pulled from a costly stage, of which no value should be asked for twice.
  bool computes_taps(const Worker& worker) const {
    return !taps_.contracts() && std::ranges::any_of(inputs, [&](const Input& input) {
      return input.stage->holds_costly && !worker.in_memory(*input.stage);
    });
  }

  static bool has_short_stride(const Phases& phases) {
    return phases.window().stride > 1 && phases.window().stride < least_dense_stride;
  }

  Index buffer_bytes(Index capacity) const {
    const Index most = capacity / element_bytes;
    return round_up(
        std::min(std::min(volume(sizes), most) * least_dense_stride, most) * element_bytes,
        cache_line);
  }

  /// Rewrites the loops `(block..., tap..., rest...)` as `(q..., phase..., round..., rest...)`.
  void substitute(Pipeline& pipeline) {
    gather_ = taps_.clone(pipeline);
    gather_.outputs += count_;
    gather_.loops.rank += count_;
    const auto make_room = [this](Axes& values) {
      std::copy_backward(&values[gather_.outputs], &values[taps_.loops.rank],
                         values.data() + gather_.loops.rank);
    };
    const auto for_each_form = [this](const auto& visit) {
      for (const Link& link : gather_.links) std::ranges::for_each(link.forms, visit);
      for (const Feed& feed : gather_.feeds) std::ranges::for_each(feed.forms, visit);
    };
    make_room(gather_.loops.extent);
    make_room(gather_.grain.extent);
    for_each_form([&](Form& form) { make_room(form.step); });
    for (std::size_t k = 0; k != count_; ++k) {
      const Phases& phases = phases_[k];
      const std::size_t q = phases.window().axis;
      const std::size_t phase = taps_.outputs + k;
      const std::size_t round = phase + count_;
      gather_.loops.extent[q] += phases.block_shift() * (phases.round_count() - 1);
      gather_.loops.extent[phase] = phases.phase_count();
      gather_.loops.extent[round] = phases.round_count();
      gather_.grain.extent[round] = phases.round_count();
      for_each_form([&](Form& form) {
        form.step[round] =
            wrapping_mul_add(phases.tap_period(), form.step[phase],
                             wrapping_mul_add(-phases.block_shift(), form.step[q], 0));
      });
    }
  }

  /// The window axis that is the destination's fastest, or `count_`.
  std::size_t fastest_window(const Region& region, const Placement& to) const {
    std::size_t fastest = region.rank;
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      if (region.extent[axis] == 1) continue;
      if (fastest == region.rank || magnitude(to.stride[axis]) < magnitude(to.stride[fastest]))
        fastest = axis;
    }
    std::size_t k = 0;
    while (k != count_ && phases_[k].window().axis != fastest) ++k;
    return k;
  }

  /// The window axis whose phases accumulate apart and are then interleaved, or `count_`.
  std::size_t axis_to_split(const Region& region, const Placement& to) const {
    const std::size_t k = fastest_window(region, to);
    return k != count_ && has_short_stride(phases_[k]) ? k : count_;
  }

  /// The region of the buffer: the split axis counts phases, and a new last axis counts `q`.
  Region split_region(Region region, std::size_t split) const {
    const WindowAxis& window = phases_[split].window();
    region.extent[region.rank++] = ceil_div(region.extent[window.axis], window.stride);
    region.extent[window.axis] = window.stride;
    return region;
  }

  /// Or 0, unless the last window reads dense rows of memory, and writes dense rows.
  Index lanes_for_ragged_rows(const Accumulation& tile) const {
    const Reducer& reducer = *gather_.operation.reducer;
    const WindowAxis& window = phases_[count_ - 1].window();
    const std::size_t q = window.axis;
    const bool writes_rows =
        tile.split + 1 == count_ ||
        (tile.split == count_ && window.stride == 1 && tile.sums.stride[q] == element_bytes);
    const bool suits = gather_.operation.kernel == &reducer.bare && gather_.feeds.empty() &&
                       gather_.taps() <= most_ragged_taps &&
                       gather_.links[0].forms[0].step[q] == element_bytes && writes_rows;
    return suits ? ragged_lanes(reducer.folding, current_level()) : 0;
  }

  /// Returns whether the cells must start as the fold's identity.
  bool choose_passes(Accumulation& tile) const {
    const std::size_t fastest = fastest_window(tile.cells, tile.sums);
    bool covered = true;
    for (std::size_t k = 0; k != count_; ++k) {
      const WindowAxis& window = phases_[k].window();
      const Interval cells{tile.cells.origin[window.axis], tile.cells.end(window.axis)};
      const bool is_vector_axis = k == fastest && window.stride < least_dense_stride;
      if (is_vector_axis && k + 1 == count_) tile.ragged_lanes = lanes_for_ragged_rows(tile);
      const Index width = is_vector_axis ? tile.phases[k].border_width(cells) : 0;
      const Index length = tile.cells.extent[window.axis] / window.stride;
      const bool masks = width <= tile.ragged_lanes && length >= 2 * tile.ragged_lanes;
      if (computes_taps(tile.worker) ||
          (!masks && length > 2 && width > length / least_row_to_border))
        tile.by_round |= axis_bit(k);
      covered = covered && tile.by_round == 0 && tile.phases[k].covers(cells);
    }
    return !covered;
  }

  void fill_tile(Worker& worker, const Region& cells, const Placement& to, std::size_t split,
                 const WindowPhases& phases) const {
    const void* const nothing = taps_.operation.reducer->identity;
    Accumulation tile{worker, phases, cells, to, split, 0, gather_.loops, {}};
    for (std::size_t axis = 0; axis != cells.rank; ++axis)
      tile.loops.set(axis, cells.origin[axis], cells.end(axis));
    const bool needs_clearing = choose_passes(tile);
    worker.remark({tile.by_round != 0   ? "borders: each tap of some axes adds to its own cells"
                   : margins_ != Axes{} ? "borders read a margin of zeros"
                                        : "borders are boxes of their own, each with all its taps",
                   split != count_ ? "; the phases of the stride are interleaved at the end" : ""});
    if (split == count_) {
      if (needs_clearing) worker.set(cells, to.cached(), nothing, element_bytes);
      tile.to = needs_clearing ? to.cached() : to;
      return fold_boxes(tile, 0, to.data);
    }
    Region buffered = split_region(cells, split);
    const Address buffer =
        advance(worker.scratch(), 1, body_scratch_bytes(gather_, worker.capacity()));
    const WindowAxis& window = phases_[split].window();
    // With the phases outermost, all rows interleave as one.
    Placement from = Placement::dense(buffer, buffered.with(window.axis, 0, 1), element_bytes);
    from.stride[window.axis] = buffered.volume() / window.stride * element_bytes;
    if (needs_clearing) worker.set(buffered, from, nothing, element_bytes);
    tile.sums = from;
    tile.phase_stride = std::exchange(tile.sums.stride[window.axis], element_bytes);
    tile.to = tile.sums;
    fold_boxes(tile, 0, buffer);

    Placement interleaved = to.cached();
    interleaved.stride[cells.rank] = to.stride[window.axis] * window.stride;
    const Index whole = cells.extent[window.axis] / window.stride;
    buffered.extent[cells.rank] = whole;
    if (whole != 0) worker.copy(buffered, interleaved, from, element_bytes);
    buffered.extent[cells.rank] = 1;
    buffered.extent[window.axis] = cells.extent[window.axis] % window.stride;
    interleaved.data = advance(to.data, whole, interleaved.stride[cells.rank]);
    from.data = advance(from.data, whole, element_bytes);
    if (!buffered.empty()) worker.copy(buffered, interleaved, from, element_bytes);
  }

  /// `box` is that of the last window.
  void fold_box(Accumulation& tile, const PhaseBox& box) const {
    if (!box.ragged)
      return run_body(tile.worker, *this, gather_, tile.loops, tile.to, tile.by_round != 0);
    const Phases& phases = phases_[count_ - 1];
    const std::size_t round = gather_.loops.rank - 1;
    const RaggedRow row = phases.row_of(box, gather_.links[0].forms[0].step[round]);
    Body rows = gather_;
    rows.operation.ragged = &row;
    tile.loops.extent[phases.window().axis] = tile.loops.extent[round] = 1;
    run_body(tile.worker, *this, rows, tile.loops, tile.to, false);
  }

  void fold_boxes(Accumulation& tile, std::size_t k, Address data) const {
    const Phases& phases = tile.phases[k];
    const WindowAxis& window = phases.window();
    const std::size_t q = window.axis;
    const Index skipped = &tile.phases == &phases_ ? 0 : margins_[q];
    const std::size_t phase = taps_.outputs + k;
    const Index stride = tile.sums.stride[q];
    const Phases::Options options{k == tile.split, contains(tile.by_round, k),
                                  k + 1 == count_ ? tile.ragged_lanes : 0};
    if (k != tile.split) {
      tile.to.stride[q] = wrapping_mul_add(stride, window.stride, 0);
      tile.to.stride[phase] = wrapping_mul_add(stride, window.dilation, 0);
    }
    phases.cover({tile.cells.origin[q], tile.cells.end(q)}, options, [&](const PhaseBox& box) {
      tile.loops.set(q, skipped + box.q.first, skipped + box.q.end);
      tile.loops.set(phase, box.phases.first, box.phases.end);
      tile.loops.set(phase + count_, box.rounds.first, box.rounds.end);
      const Index cell = phases.first_cell(box) - tile.cells.origin[q];
      tile.to.data = k != tile.split ? advance(data, cell, stride)
                                     : advance(advance(data, cell / window.stride, stride),
                                               cell % window.stride, tile.phase_stride);
      if (k + 1 == count_) return fold_box(tile, box);
      fold_boxes(tile, k + 1, tile.to.data);
    });
  }

  void visit_boxes(const Region& cells, std::size_t k, Region& loops, NestVisitor visit) const {
    if (k == count_) return visit(gather_, loops);
    const std::size_t q = phases_[k].window().axis;
    phases_[k].cover({cells.origin[q], cells.end(q)}, {}, [&](const PhaseBox& box) {
      loops.set(q, box.q.first, box.q.end);
      loops.set(taps_.outputs + k, box.phases.first, box.phases.end);
      loops.set(taps_.outputs + k + count_, box.rounds.first, box.rounds.end);
      visit_boxes(cells, k + 1, loops, visit);
    });
  }

  /// The windows as they are given.
  Body taps_;
  Body gather_;
  std::size_t count_;
  /// For each loop.
  Axes margins_{};
  /// With the margins, and without.
  WindowPhases phases_;
  WindowPhases exact_phases_;
};

}  // namespace

const Source& add_merge(Pipeline& pipeline, const Call& body, Folding folding, WindowAxes axes,
                        bool reads_alone, Result result) {
  if (volume(body.sizes) == 0 || volume(result.sizes) == 0) {
    return pipeline.constant(reducer_for(folding).identity, body.element_bytes, result.sizes);
  }
  const AxisSet taps = first_axes(body.sizes.size()) & ~first_axes(result.sizes.size());
  AxisSet windowed = taps;
  for (const WindowAxis& window : axes) windowed |= axis_bit(window.axis);
  const std::size_t most_loops = max_axes - axes.size();
  ResolvedBody resolved = resolve(pipeline, body, &folding, taps, windowed, most_loops);
  if (reads_alone) absorb_products(pipeline, resolved.body, most_loops);
  return pipeline.source(pipeline.make<MergeStage>(pipeline, resolved, axes, result), result.sizes);
}

}  // namespace pleat::detail
