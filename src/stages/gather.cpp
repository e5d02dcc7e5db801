// `index_select` and its adjoint.

#include "run/worker.hpp"
#include "stages/build.hpp"
#include "stages/lines.hpp"

namespace pleat::detail {
namespace {

/// The box of the input that `region` selects from.
Region selected_box(const Region& region, std::size_t axis, Extents indices) {
  const auto [least, most] = std::minmax_element(indices.begin() + region.origin[axis],
                                                 indices.begin() + region.end(axis));
  return region.with(axis, *least, *most + 1);
}

/// Selects from a lazy input by computing each slice where it goes.
class PickStage final : public Stage {
 public:
  PickStage(Pipeline& pipeline, const Stage& input, std::size_t axis, Extents indices,
            Result result)
      : Stage("index_select", pipeline.keep(result), input.element_bytes),
        input_{&input, false},
        axis_(axis),
        indices_(indices) {
    grain = input.grain;
    set_inputs({&input_, 1});
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    Axes slice = region.extent;
    slice[axis_] = 1;
    worker.for_each(region, Tiles(region, slice), [&](const Region& part) {
      worker.fill(*input_.stage, footprint(0, part), to.of(part, region).cached());
    });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override {
    return selected_box(region, axis_, indices_);
  }

 private:
  Input input_;
  std::size_t axis_;
  Extents indices_;
};

/// Whether the slices lie so far apart that a call for each costs less than all that lies between.
bool is_sparse(const Source& input, std::size_t axis, Extents indices, Extents result) {
  constexpr Index cost_of_call = 2048;
  const WideIndex picking = 2 * (volume(result) + WideIndex{std::ssize(indices)} * cost_of_call);
  // The first test spares most calls a pass over the indices.
  return picking < volume(input.sizes) &&
         picking < selected_box(Region::whole(result), axis, indices).volume();
}

/// A stage that reads its input from memory.
class IndexedStage : public Stage {
 public:
  void fill(Worker& worker, const Region& region, const Placement& to) const final {
    if (worker.describing()) return;
    // Only the place of index 0 is wanted, which need not be in the input's footprint.
    Worker::Lease lease;
    const Placement from = worker.fetch(*input_.stage, region.with(axis_, 0, 1), lease);
    if (start_ != nullptr) worker.set(region, to.cached(), start_, element_bytes);
    worker.perform([this, region, to, from] { move_lines(region, to, from); });
  }

 protected:
  IndexedStage(const char* what, Pipeline& pipeline, const Source& input, std::size_t axis,
               Extents indices, Result result)
      : Stage(what, pipeline.keep(result), input.element_bytes),
        input_{&stored_stage(pipeline, input, "it is read in the order of the indices"), false},
        axis_(axis),
        indices_(indices) {
    set_inputs({&input_, 1});
  }
  ~IndexedStage() = default;

  virtual void move_lines(const Region& region, const Placement& to,
                          const Placement& from) const = 0;

  Input input_;
  std::size_t axis_;
  /// They belong to the expression, which outlives its graph.
  Extents indices_;
  /// The value that each result has before `move_lines`, if it needs one.
  const void* start_ = nullptr;
};

class GatherStage final : public IndexedStage {
 public:
  GatherStage(Pipeline& pipeline, const Source& input, std::size_t axis, Extents indices,
              Result result)
      : IndexedStage("index_select", pipeline, input, axis, indices, result) {}

  Region footprint(std::size_t /*input*/, const Region& region) const override {
    return selected_box(region, axis_, indices_);
  }

 private:
  template <std::size_t Bytes>
  static void gather(const Lines& lines, Extents indices, Index to_step, Index from_step) {
    const bool dense = lines.to_stride == Bytes && lines.from_stride == Bytes && lines.count > 4;
    Address to = lines.to;
    for (const Index index : indices) {
      const Address from = advance(lines.from, index, from_step);
      if (dense)
        std::memcpy(pointer_to(to), pointer_to(from),
                    static_cast<std::size_t>(lines.count) * Bytes);
      for (Index n = 0; !dense && n != lines.count; ++n) {
        std::memcpy(pointer_to(advance(to, n, lines.to_stride)),
                    pointer_to(advance(from, n, lines.from_stride)), Bytes);
      }
      to = advance(to, 1, to_step);
    }
  }

  void move_lines(const Region& region, const Placement& to, const Placement& from) const override {
    static constexpr std::array by_size{gather<1>, gather<2>, gather<4>, gather<8>, gather<16>};
    const auto code = by_size.data()[std::countr_zero(static_cast<unsigned>(element_bytes))];
    const Extents wanted = indices_.subspan(static_cast<std::size_t>(region.origin[axis_]),
                                            static_cast<std::size_t>(region.extent[axis_]));
    for_each_lines(region, axis_, to, from, [&](const Lines& lines) {
      code(lines, wanted, to.stride[axis_], from.stride[axis_]);
    });
  }
};

class ScatterStage final : public IndexedStage {
 public:
  ScatterStage(Pipeline& pipeline, const Source& input, ElementType type, std::size_t axis,
               Extents indices, Result result)
      : IndexedStage("scatter", pipeline, input, axis, indices, result), type_(type) {
    indivisible = axis_bit(axis);
    must_store = "any index may add to any element";
    lane_by_lane = "two lanes may add to one element";
    start_ = reducer_for({FoldKind::sum, type}).identity;
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override {
    return region.with(axis_, 0, std::ssize(indices_));
  }

 private:
  void move_lines(const Region& region, const Placement& to, const Placement& from) const override {
    with_accumulator(type_, [&]<class T>(T) {
      for_each_lines(region, axis_, to, from, [&](const Lines& lines) {
        Address source = lines.from;
        for (const Index index : indices_) {
          const Address target = advance(lines.to, index, to.stride[axis_]);
          for (Index n = 0; index < region.extent[axis_] && n != lines.count; ++n) {
            const Address at = advance(target, n, lines.to_stride);
            write_at(at, wrapping_add(read_at<T>(at),
                                      read_at<T>(advance(source, n, lines.from_stride))));
          }
          source = advance(source, 1, from.stride[axis_]);
        }
      });
    });
  }

  ElementType type_;
};

}  // namespace

const Source& add_gather(Pipeline& pipeline, const Source& input, std::size_t axis, Extents indices,
                         Result result) {
  if (volume(result.sizes) == 0) return pipeline.empty(input.element_bytes, result.sizes);
  if (input.kind != Source::Kind::memory && is_sparse(input, axis, indices, result.sizes)) {
    return pipeline.source(
        pipeline.make<PickStage>(pipeline, stage_of(pipeline, input), axis, indices, result),
        result.sizes);
  }
  return pipeline.source(pipeline.make<GatherStage>(pipeline, input, axis, indices, result),
                         result.sizes);
}

const Source& add_scatter(Pipeline& pipeline, const Source& input, ElementType type,
                          std::size_t axis, Extents indices, Result result) {
  if (input.empty()) {
    return pipeline.constant(reducer_for({FoldKind::sum, type}).identity, input.element_bytes,
                             result.sizes);
  }
  return pipeline.source(pipeline.make<ScatterStage>(pipeline, input, type, axis, indices, result),
                         result.sizes);
}

}  // namespace pleat::detail
