// `cat`: each part fills its own piece of the destination.

#include "run/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class JoinStage final : public Stage {
 public:
  JoinStage(Pipeline& pipeline, std::span<const Input> parts, std::size_t axis, Result result)
      : Stage("join", pipeline.keep(result), parts[0].stage->element_bytes),
        axis_(axis),
        starts_(pipeline.array<Index>(parts.size() + 1)) {
    for (std::size_t i = 0; i != parts.size(); ++i) {
      const Stage& part = *parts[i].stage;
      starts_[i + 1] = starts_[i] + part.sizes[axis];
      for (std::size_t a = 0; a != sizes.size(); ++a) {
        if (!is_thin(part, parts.size())) grain.want(a, part.grain.extent[a]);
      }
      grain.whole |= part.grain.whole;
      if (part.sizes[axis] > parts[main_].stage->sizes[axis]) main_ = i;
    }
    part_starts = starts_;
    joined_axis = axis;
    may_wrap = is_steady = true;
    set_inputs(parts);
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    if (worker.describing()) return describe(worker, region, to);
    worker.confine(region, axis_, starts_);
    const Region main = footprint(main_, region);
    if (!main.empty()) worker.fill(*inputs[main_].stage, main, placement_of(main_, region, to));
    for (std::size_t i = part_at(region.origin[axis_]); starts_[i] < region.end(axis_); ++i) {
      if (i == main_) continue;
      const Stage& part = *inputs[i].stage;
      const Region piece = footprint(i, region);
      const Placement at = placement_of(i, region, to);
      if (to.stream || main.empty() || !repeats_main_part(part) ||
          !main.contains(part.footprint(0, piece))) {
        worker.fill(part, piece, at);
        continue;
      }
      const Form& form = part.body->feeds[0].forms[axis_];
      Placement from = placement_of(main_, region, to);
      from.data = advance(from.data, form.at(piece) - main.origin[axis_], to.stride[axis_]);
      from.stride[axis_] *= form.step[axis_];
      worker.copy(piece, at, from, element_bytes);
    }
  }

  std::optional<Placement> find(const Worker& worker, const Region& region) const override {
    worker.confine(region, axis_, starts_);
    const std::size_t i = part_at(region.origin[axis_]);
    if (region.end(axis_) > starts_[i + 1]) return std::nullopt;
    return worker.find(*inputs[i].stage, footprint(i, region));
  }

  Region part_in_place(const Worker& worker, const Region& region) const override {
    const std::size_t i = part_at(region.origin[axis_] + region.extent[axis_] / 2);
    Region part = worker.part_in_place(*inputs[i].stage, footprint(i, region));
    if (!part.empty()) part.origin[axis_] += starts_[i];
    return part;
  }

  Region footprint(std::size_t input, const Region& region) const override {
    const Index start = starts_[input];
    return region.with(axis_, std::max(region.origin[axis_], start) - start,
                       std::min(region.end(axis_), starts_[input + 1]) - start);
  }

 private:
  std::size_t part_at(Index position) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, position) - starts_.begin()) -
           1;
  }

  /// Places the piece of a part that lies in `region`.
  Placement placement_of(std::size_t part, const Region& region, Placement to) const {
    const Index before = std::max<Index>(starts_[part] - region.origin[axis_], 0);
    to.data = advance(to.data, before, to.stride[axis_]);
    return to;
  }

  /// Such a part, as a reflected border, can be copied from what the main one has just written.
  bool repeats_main_part(const Stage& part) const {
    if (!part.is_nest || part.body->operation.work != Work::copy || part.inputs.empty() ||
        part.inputs[0].stage->identity != inputs[main_].stage->identity)
      return false;
    for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
      const Form& form = part.body->feeds[0].forms[axis];
      Form expected = axis == axis_ ? Form{form.origin} : Form{};
      expected.step[axis] = axis == axis_ ? form.step[axis] : sizes[axis] == 1 ? 0 : 1;
      if (form != expected) return false;
    }
    return true;
  }

  /// Such a part, as a border, should not shape the tiles of the rest.
  bool is_thin(const Stage& part, std::size_t count) const {
    return part.sizes[axis_] < sizes[axis_] / 4 / static_cast<Index>(count);
  }

  /// One tile misses most parts, which are described anyway.
  void describe(Worker& worker, const Region& region, const Placement& to) const {
    const Region& all = worker.entry(*this).footprint;
    Index held = 0;
    Index border_cells = 0;
    for (std::size_t i = part_at(all.origin[axis_]); starts_[i] < all.end(axis_); ++i) {
      const Stage& part = *inputs[i].stage;
      const Region needed = footprint(i, all);
      const Index first = needed.origin[axis_];
      if (is_thin(part, inputs.size())) {
        border_cells += needed.volume();
      } else if (worker.in_memory(part)) {
        ++held;
      } else {
        const Index count = std::min(needed.extent[axis_], region.extent[axis_]);
        worker.fill(part, region.with(axis_, first, first + count), to);
      }
    }
    if (held != 0) worker.remark({held, held == 1 ? " part lies" : " parts lie", " in memory"});
    if (border_cells != 0) worker.remark({"borders are filled apart: ", border_cells, " cells"});
  }

  std::size_t axis_;
  std::span<Index> starts_;
  /// The longest part.
  std::size_t main_ = 0;
};

}  // namespace

const Source& add_join(Pipeline& pipeline, std::span<const Source* const> parts, std::size_t axis,
                       Result result) {
  if (volume(result.sizes) == 0) return pipeline.empty(parts[0]->element_bytes, result.sizes);
  const auto inputs = pipeline.array<Input>(parts.size());
  std::size_t count = 0;
  for (const Source* part : parts) {
    if (part->sizes[axis] == result.sizes[axis]) return *part;
    if (!part->empty()) inputs[count++] = {&stage_of(pipeline, *part), false};
  }
  return pipeline.source(pipeline.make<JoinStage>(pipeline, inputs.first(count), axis, result),
                         result.sizes);
}

}  // namespace pleat::detail
