// Padding with a value, and the adjoint of every selection: the input lands on a lattice in the
// result, and all other cells get one value.

#include "run/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class EmbedStage final : public Stage {
 public:
  EmbedStage(Pipeline& pipeline, const Stage& input, std::span<const Coordinate> coordinates,
             const void* value, Result result)
      : Stage("pad", pipeline.keep(result), input.element_bytes),
        input_{&input, false},
        coordinates_(pipeline.keep(coordinates)),
        value_(pipeline.keep_bytes(value, static_cast<std::size_t>(input.element_bytes))) {
    AxisSet used = 0;
    for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
      Coordinate& c = coordinates_[axis];
      if (c.step != 0 && input.sizes[c.axis] == 1) c.step = 0;
      if (c.step == 0) continue;
      is_box_ = is_box_ && magnitude(c.step) == 1 && !contains(used, c.axis);
      used |= axis_bit(c.axis);
      grain.want(axis,
                 std::min(input.grain.extent[c.axis], input.sizes[c.axis]) * magnitude(c.step));
      if (contains(input.grain.whole, c.axis)) grain.whole |= axis_bit(axis);
    }
    is_steady = is_box_;
    if (is_box_) image_ = image_of(Region::whole(input.sizes));
    set_inputs({&input_, 1});
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    if (worker.describing()) return describe(worker, region, to);
    confine(worker, region);
    const Region inner = footprint(0, region);
    if (inner.empty()) return worker.set(region, to, value_, element_bytes);
    Placement landing{to.data, {}, to.stream && is_box_, to.is_cold};
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      const Coordinate& c = coordinates_[axis];
      const Index first = c.origin + c.step * inner.origin[c.axis];
      landing.data = advance(landing.data, first - region.origin[axis], to.stride[axis]);
      landing.stride[c.axis] = wrapping_mul_add(c.step, to.stride[axis], landing.stride[c.axis]);
    }
    if (is_box_ && !has_short_borders(region, inner, to)) {
      for_each_around(image_of(inner), region, [&](const Region& slab) {
        worker.set(slab, to.cached().of(slab, region), value_, element_bytes);
      });
    } else {
      worker.set(region, to.cached(), value_, element_bytes);
    }
    worker.fill(*input_.stage, inner, landing);
  }

  std::optional<Placement> find(const Worker& worker, const Region& region) const override {
    confine(worker, region);
    const Region inner = footprint(0, region);
    if (!is_box_ || inner.volume() != region.volume()) return std::nullopt;
    const std::optional<Placement> from = worker.find(*input_.stage, inner);
    if (!from) return from;
    Placement found{from->data, {}, false, from->is_cold};
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      const Coordinate& c = coordinates_[axis];
      found.stride[axis] = c.step * from->stride[c.axis];
      if (c.step < 0) found.data = advance(found.data, 1 - region.extent[axis], found.stride[axis]);
    }
    return found;
  }

  Region part_in_place(const Worker& worker, const Region& region) const override {
    const Region inner = footprint(0, region);
    if (!is_box_ || inner.empty()) return Region::none();
    const Region part = worker.part_in_place(*input_.stage, inner);
    return part.empty() ? part : image_of(part);
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override {
    Region inner = Region::whole(input_.stage->sizes);
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      const Coordinate& c = coordinates_[axis];
      Index low = region.origin[axis] - c.origin;
      Index high = region.end(axis) - 1 - c.origin;
      if (c.step == 0) {
        if (low > 0 || high < 0) return Region::none();
        continue;
      }
      if (c.step < 0) low = -std::exchange(high, -low);
      inner.set(c.axis, std::max(inner.origin[c.axis], ceil_div(low, magnitude(c.step))),
                std::min(inner.end(c.axis), floor_div(high, magnitude(c.step)) + 1));
    }
    return inner;
  }

 private:
  void confine(const Worker& worker, const Region& region) const {
    for (std::size_t axis = 0; axis != image_.rank; ++axis)
      worker.confine(region, axis,
                     std::array{Index{0}, image_.origin[axis], image_.end(axis), sizes[axis]});
  }

  Region image_of(const Region& inner) const {
    Region image{sizes.size()};
    for (std::size_t axis = 0; axis != image.rank; ++axis) {
      const Coordinate& c = coordinates_[axis];
      const Index first = c.origin + c.step * inner.origin[c.axis];
      const Index last = c.origin + c.step * (inner.end(c.axis) - 1);
      image.set(axis, std::min(first, last), std::max(first, last) + 1);
    }
    return image;
  }

  /// Filling a short row whole is quicker than filling its ends.
  bool has_short_borders(const Region& region, const Region& inner, const Placement& to) const {
    const Region image = image_of(inner);
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      if (to.stride[axis] == element_bytes && image.extent[axis] != region.extent[axis] &&
          region.extent[axis] * element_bytes <= 4 * cache_line)
        return !to.stream;
    }
    return false;
  }

  /// The typical tile may miss the input, which is described anyway.
  void describe(Worker& worker, const Region& region, const Placement& to) const {
    const Region& all = worker.entry(*this).footprint;
    const Region needed = footprint(0, all);
    worker.remark({"borders are filled apart: ",
                   all.volume() - (needed.empty() ? 0 : needed.volume()), " cells"});
    if (needed.empty()) return;
    Region inner = footprint(0, region);
    if (inner.empty()) inner = {needed.rank, needed.origin, filled<max_axes>(1)};
    worker.fill(*input_.stage, inner, Placement::dense(to.data, inner, element_bytes));
  }

  Input input_;
  std::span<Coordinate> coordinates_;
  const void* value_;
  /// The lattice has no gaps.
  bool is_box_ = true;
  /// Where such an input lands.
  Region image_;
};

/// The move that undoes a selection which leaves out nothing.
const Source& inverse(Pipeline& pipeline, const Source& input, std::span<const Coordinate> source,
                      Extents sizes) {
  std::array<Coordinate, max_axes> back{};
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    const Coordinate& c = source[axis];
    if (sizes[axis] != 1) back[c.axis] = along(axis, c.origin, c.step);
  }
  return add_move(pipeline, input, {sizes, std::span(back).first(input.sizes.size())});
}

}  // namespace

const Source& add_embed(Pipeline& pipeline, const Source& input, std::span<const Coordinate> source,
                        const void* fill, Result result) {
  if (input.empty()) return pipeline.constant(fill, input.element_bytes, result.sizes);
  if (volume(input.sizes) == volume(result.sizes))
    return inverse(pipeline, input, source, result.sizes);
  return pipeline.source(
      pipeline.make<EmbedStage>(pipeline, stage_of(pipeline, input), source, fill, result),
      result.sizes);
}

}  // namespace pleat::detail
