// The stage that hands whole lines to a routine. Where the lines are windows, it computes what lies
// under them, and the routine reads that through strides.

#include "graph/line_routine.hpp"
#include "stages/build.hpp"
#include "stages/tile_input.hpp"

namespace pleat::detail {
namespace {

/// The one stage that `lines` reads, if it only moves that stage's values and repeats some.
const Feed* feed_under_windows(const Stage& lines) {
  const Body* const body = lines.body;
  if (!lines.is_nest || body->operation.work != Work::copy || body->feeds.empty()) return nullptr;
  return body->feeds[0].is_read_again(body->loops) ? body->feeds.data() : nullptr;
}

class LineStage final : public Stage {
 public:
  LineStage(Pipeline& pipeline, const Node& node, const Source& source, Result result)
      : Stage(routine_of(node).name, pipeline.keep(result), node.type.bytes),
        routine_(routine_of(node)),
        axes_(node.axes),
        axis_(result_axis(axes_)),
        lines_(stage_of(pipeline, source)),
        windows_(feed_under_windows(lines_)),
        input_{windows_ == nullptr ? &lines_ : windows_->stage, false, windows_ != nullptr} {
    const Region one{sizes.size(), {}, filled<max_axes>(1)};
    length_ = whole_lines(one).volume();
    const Stage& input = *input_.stage;
    if (input.memory == nullptr &&
        footprint(0, one).volume() > longest_pulled_line / input.element_bytes) {
      input_.stage = &stored_stage(pipeline, pipeline.source(input, input.sizes),
                                   "a line of it is too long for a tile");
    } else if (windows_ == nullptr) {
      input_.stage = &cuttable(pipeline, input, ~axes_);
    }
    if (sizes[axis_] > longest_pulled_line / element_bytes)
      must_store = "a line of it is too long for a tile";
    indivisible = axis_bit(axis_);
    costly = true;
    frames = 2;
    reads = static_cast<double>(length_) / static_cast<double>(sizes[axis_]);
    set_inputs({&input_, 1});
    const bool slides = choose_grain();
    const Index an_element =
        slides ? routine_.sliding_workspace_an_element : routine_.workspace_an_element;
    workspace_bytes_ = LineTile::least_workspace +
                       round_up(std::max(length_, sizes[axis_]) * an_element, cache_line);
    lane_by_lane = routine_.lane_by_lane;
    // Lines that overlap share most of their work.
    cost = routine_.cost * (slides ? std::min(reads, 32.0) : reads);
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    if (worker.in_memory(*input_.stage)) return fill_tile(worker, region, to);
    const std::optional<Region> inner = interior(worker, region, to);
    if (!inner) return fill_by_tiles(worker, region, to);
    fill_tile(worker, *inner, to.of(*inner, region));
    for_each_around(*inner, region,
                    [&](const Region& rim) { fill_by_tiles(worker, rim, to.of(rim, region)); });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override {
    return windows_ == nullptr ? whole_lines(region) : windows_->footprint(whole_lines(region));
  }

  Index scratch_bytes(Index /*capacity*/) const override {
    return buffer_bytes() + workspace_bytes_;
  }

 private:
  Index buffer_bytes() const {
    const Stage& input = *input_.stage;
    if (input.memory != nullptr) return 0;
    return tile_buffer_bytes(input, 4 * longest_pulled_line / input.element_bytes);
  }

  Region whole_lines(Region region) const {
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      if (contains(axes_, axis)) region.set(axis, 0, lines_.sizes[axis]);
    }
    return region;
  }

  /// Places `lines`, given that `input` places their footprint.
  Placement through_windows(const Placement& input, const Region& lines) const {
    if (windows_ == nullptr) return input;
    const Region read = windows_->footprint(lines);
    Form address{static_cast<Index>(input.of(Region{read.rank}, read).data)};
    for (std::size_t axis = 0; axis != read.rank; ++axis)
      address.add(windows_->forms[axis], input.stride[axis], lines.rank);
    return {static_cast<Address>(address.at(lines)), address.step};
  }

  /// Returns whether neighbouring lines overlap.
  bool choose_grain() {
    const Stage& input = *input_.stage;
    const Region all = Region::whole(lines_.sizes);
    Axes strides = through_windows(input.memory != nullptr
                                       ? *input.memory
                                       : Placement::dense(0, Region::whole(input.sizes), 1),
                                   all)
                       .stride;
    if (windows_ == nullptr && input.must_store == nullptr) grain = input.grain;
    bool slides = false;
    for (std::size_t tap = 0; tap != all.rank; ++tap) {
      if (!contains(axes_, tap)) continue;
      const Index tap_stride = magnitude(std::exchange(strides[tap], 0));
      for (std::size_t axis = 0; axis != all.rank && tap_stride != 0; ++axis) {
        const Index step = magnitude(strides[axis]) / tap_stride;
        if (contains(axes_, axis) || step == 0 || step >= all.extent[tap]) continue;
        grain.want(axis, 8 * (all.extent[tap] / step));
        slides = true;
      }
    }
    // Enough lines to fill the lanes of a vector.
    grain.want_run(sizes, strides, length_ < 256 ? 256 : 16);
    grain.want(axis_, sizes[axis_]);
    grain.whole = (grain.whole & ~axes_) | (sizes[axis_] == 1 ? 0 : axis_bit(axis_));
    return slides;
  }

  /// The windows of a large `region` that reach no border, if they can be read in place. The rims
  /// stay wide enough for vectors.
  std::optional<Region> interior(const Worker& worker, const Region& region,
                                 const Placement& to) const {
    if (windows_ == nullptr || worker.describing() ||
        footprint(0, region).volume() <= buffer_bytes() / input_.stage->element_bytes)
      return std::nullopt;
    const Region one = footprint(0, {region.rank, {}, filled<max_axes>(1)});
    const Extents window = one.extents();
    Region inner = region;
    for (std::size_t read = 0; read != window.size(); ++read) {
      for (std::size_t axis = 0; axis != region.rank && window[read] != 1; ++axis) {
        if (contains(axes_, axis) || windows_->forms[read].step[axis] == 0) continue;
        const Index rim = std::max(
            window[read], to.stride[axis] == element_bytes ? cache_line / element_bytes : 0);
        inner.set(axis, std::max(inner.origin[axis], rim),
                  std::min(inner.end(axis), sizes[axis] - rim));
      }
    }
    if (inner.empty() || !worker.find(*input_.stage, footprint(0, inner))) return std::nullopt;
    return inner;
  }

  void fill_by_tiles(Worker& worker, const Region& region, const Placement& to) const {
    const Region starts = region.with(axis_, 0, 1);
    const Index room = buffer_bytes() / input_.stage->element_bytes;
    Axes tile = choose_tile(
        {starts.extents(), starts.rank, grain, to.stride, room}, [&](const Axes& extent) {
          const Region lines = whole_lines({region.rank, {}, extent});
          return (windows_ == nullptr ? lines.volume()
                                      : windows_->volume(lines.extent, lines.rank)) <= room;
        });
    tile[axis_] = region.extent[axis_];
    worker.for_each(region, Tiles(region, tile),
                    [&](const Region& part) { fill_tile(worker, part, to.of(part, region)); });
  }

  void fill_tile(Worker& worker, const Region& region, const Placement& to) const {
    const Placement from =
        through_windows(find_or_fill(worker, *input_.stage, footprint(0, region), worker.scratch()),
                        whole_lines(region));
    const Address workspace = advance(worker.scratch(), 1, buffer_bytes());
    worker.perform([this, region, to, from, workspace] { run(region, to, from, workspace); });
  }

  void run(const Region& region, const Placement& to, const Placement& from,
           Address workspace) const {
    LineTile tile({pointer_to(workspace), static_cast<std::size_t>(workspace_bytes_)});
    tile.lines.arrays = 2;
    tile.lines.data = {from.data, to.data};
    tile.lines.element_bytes = {lines_.element_bytes, element_bytes};
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      if (contains(axes_, axis)) {
        tile.taps.add({lines_.sizes[axis], {from.stride[axis]}});
      } else {
        tile.lines.add({region.extent[axis], {from.stride[axis], to.stride[axis]}});
      }
    }
    tile.lines.simplify();
    tile.length = length_;
    tile.results = sizes[axis_];
    tile.first_wanted = region.origin[axis_];
    tile.wanted = region.extent[axis_];
    tile.result_stride = to.stride[axis_];
    routine_.run(tile);
  }

  /// It belongs to the expression, which outlives its graph.
  const LineRoutine& routine_;
  AxisSet axes_;
  std::size_t axis_;
  const Stage& lines_;
  const Feed* windows_;
  Input input_;
  Index length_;
  Index workspace_bytes_;
};

}  // namespace

const Source& add_lines(Pipeline& pipeline, const Node& node, const Source& input, Result result) {
  if (volume(result.sizes) == 0) return pipeline.empty(node.type.bytes, result.sizes);
  return pipeline.source(pipeline.make<LineStage>(pipeline, node, input, result), result.sizes);
}

}  // namespace pleat::detail
