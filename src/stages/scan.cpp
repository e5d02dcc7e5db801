// The stage of every scan. It takes a few lines at a time, and those in stretches, so lines of any
// length stay in the cache. Where that pays, the lines lie side by side and each takes a lane.

#include "graph/scans.hpp"
#include "loops/scans.hpp"
#include "stages/build.hpp"
#include "stages/tile_input.hpp"

namespace pleat::detail {
namespace {

class ScanStage final : public Stage {
 public:
  ScanStage(Pipeline& pipeline, const Node& node, std::span<const Source* const> sources,
            Result result)
      : Stage(name_of(scan_of(node)), pipeline.keep(result), node.type.bytes),
        kind_(scan_of(node)),
        loops_(scan_loops(kind_, node.type)),
        coefficients_(coefficients_of(node)),
        axis_(node.axis()),
        state_bytes_(scan_state_bytes * std::max<Index>(std::ssize(coefficients_) / 2, 1)),
        most_lines_(std::clamp<Index>(most_state_bytes / state_bytes_, 1, tile_elements / 2)) {
    for (std::size_t i = 0; i != sources.size(); ++i)
      inputs_[i] = {&cuttable(pipeline, stage_of(pipeline, *sources[i]), ~AxisSet{0}), false};
    if (inputs_[0].stage->must_store == nullptr) grain = inputs_[0].stage->grain;
    if (axis_ + 1 == sizes.size() && axis_ != 0) grain.want(axis_ - 1, lines_in_lanes);
    indivisible = axis_bit(axis_);
    must_store = "each running value needs all before it";
    if (!takes_lanes(Region::whole(sizes), axis_ + 1 == sizes.size())) {
      lane_by_lane = kind_ == Scan::sum ? "each sum waits for the one before it"
                                        : "each value waits for the one before it";
    }
    set_inputs(std::span(inputs_).first(sources.size()));
    cost = 1 + static_cast<double>(coefficients_.size());
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Region starts = region.with(axis_, 0, 1);
    const bool lies_along = is_innermost(region, to);
    const Index length = region.extent[axis_];
    const bool in_lanes = takes_lanes(region, lies_along);
    const Index wanted =
        !lies_along ? most_lines_ : std::max(in_lanes ? lines_in_lanes : 1, tile_elements / length);
    const Index lines = std::min(wanted, most_lines_);
    Axes tile =
        choose_tile({starts.extents(), starts.rank, {}, to.stride, lines},
                    [&](const Axes& t) { return volume({t.data(), starts.rank}) <= lines; });
    const Index steps = tile_elements / volume({tile.data(), starts.rank});
    tile[axis_] = length;
    worker.for_each(region, Tiles(region, tile), [&](const Region& whole) {
      Axes stretch = whole.extent;
      stretch[axis_] = steps;
      worker.for_each(whole, Tiles(whole, stretch), [&](const Region& part) {
        const Placement place = to.of(part, region).cached();
        in_lanes ? fill_in_lanes(worker, part, place) : fill_in_turn(worker, part, place);
      });
    });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override { return region; }

  Index scratch_bytes(Index /*capacity*/) const override {
    return 2 * buffer_bytes() + std::min(most_lines_, volume(sizes) / sizes[axis_]) * state_bytes_;
  }

 private:
  static constexpr Index tile_elements = 8192;
  static constexpr Index most_state_bytes = Index{64} << 10U;
  static constexpr Index fewest_in_lanes = 8;
  /// Enough vectors to hide the wait of each step for the one before.
  static constexpr Index lines_in_lanes = 32;

  Index buffer_bytes() const { return tile_buffer_bytes(*this, tile_elements); }
  Address buffer(const Worker& worker, std::size_t number) const {
    return advance(worker.scratch(), static_cast<Index>(number), buffer_bytes());
  }

  /// A sum is too quick to repay turning long lines on their side.
  bool takes_lanes(const Region& region, bool lies_along) const {
    const Index length = region.extent[axis_];
    return loops_.many_lines != nullptr && region.volume() / length >= fewest_in_lanes &&
           !(lies_along && length >= 32 && kind_ == Scan::sum);
  }

  bool is_innermost(const Region& region, const Placement& to) const {
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      if (region.extent[axis] != 1 && magnitude(to.stride[axis]) < magnitude(to.stride[axis_]))
        return false;
    }
    return true;
  }

  ScanRun run_of(const Worker& worker, const Region& part, Index lines,
                 const std::array<Placement, 3>& arrays) const {
    return {{arrays[0].data, arrays[1].data, arrays[2].data},
            {arrays[0].stride[axis_], arrays[1].stride[axis_], arrays[2].stride[axis_]},
            part.extent[axis_],
            lines,
            pointer_to(buffer(worker, 2)),
            part.origin[axis_] == 0,
            coefficients_};
  }

  void fill_in_turn(Worker& worker, const Region& part, const Placement& to) const {
    std::array<Placement, 3> arrays{to};
    for (std::size_t i = 0; i != inputs.size(); ++i)
      arrays[i + 1] = find_or_fill(worker, *inputs[i].stage, part, buffer(worker, i));
    worker.perform([this, part, arrays, first = run_of(worker, part, 1, arrays)] {
      BasicNest<3> lines;
      for (std::size_t a = 0; a != part.rank; ++a) {
        if (a != axis_)
          lines.add(
              {part.extent[a], {arrays[0].stride[a], arrays[1].stride[a], arrays[2].stride[a]}});
      }
      ScanRun run = first;
      for_each_point(lines.active(), 3, first.data, [&](const auto& at) {
        run.data = at;
        loops_.one_line(run);
        run.state += state_bytes_;
      });
    });
  }

  void fill_in_lanes(Worker& worker, const Region& part, const Placement& to) const {
    const Region starts = part.with(axis_, 0, 1);
    Placement rows = Placement::dense(0, starts, element_bytes);
    rows.stride[axis_] = starts.volume() * element_bytes;
    const auto is_in_rows = [&](const Placement& other) {
      for (std::size_t axis = 0; axis != part.rank; ++axis) {
        if (starts.extent[axis] != 1 && other.stride[axis] != rows.stride[axis]) return false;
      }
      return true;
    };
    std::array<Placement, 3> arrays{is_in_rows(to) ? to
                                                   : Placement{buffer(worker, 0), rows.stride}};
    for (std::size_t i = 0; i != inputs.size(); ++i) {
      const Placement room{buffer(worker, i), rows.stride};
      const Placement found = find_or_fill(worker, *inputs[i].stage, part, room);
      arrays[i + 1] = is_in_rows(found) ? found : room;
      if (!is_in_rows(found)) worker.copy(part, room, found, element_bytes);
    }
    worker.perform(
        [this, run = run_of(worker, part, starts.volume(), arrays)] { loops_.many_lines(run); });
    if (!is_in_rows(to)) worker.copy(part, to, arrays[0], element_bytes);
  }

  Scan kind_;
  ScanLoops loops_;
  /// They belong to the expression, which outlives its graph.
  std::span<const double> coefficients_;
  std::size_t axis_;
  /// For each line.
  Index state_bytes_;
  Index most_lines_;
  std::array<Input, 2> inputs_{};
};

}  // namespace

const Source& add_scan(Pipeline& pipeline, const Node& node, std::span<const Source* const> inputs,
                       Result result) {
  if (inputs[0]->empty()) return *inputs[0];
  return pipeline.source(pipeline.make<ScanStage>(pipeline, node, inputs, result), result.sizes);
}

}  // namespace pleat::detail
