// `argmax` and `argmin`, in one pass. Each chunk of the axis is folded twice while it is in the
// cache: for its extreme, and for the first index that holds it. Chunks go from last to first, so a
// match in an earlier one replaces any found before.

#include "run/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class LocateStage final : public Stage {
 public:
  LocateStage(Pipeline& pipeline, const Stage& input, const Stage& positions, Folding folding,
              std::size_t axis, Identity id)
      : Stage("locate extreme", {id, {}}, bytes_of<Index>),
        inputs_{{{&positions, true}, {&input, true}}},
        folding_(folding),
        axis_(axis) {
    const auto results = pipeline.keep(input.sizes);
    results[axis] = 1;
    sizes = results;
    grain = input.grain;
    costly = true;
    reads = static_cast<double>(input.sizes[axis]);
    set_inputs(inputs_);
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Region all = footprint(1, region);
    const Index room = std::min(worker.capacity() / bytes_of<Index>, most_at_once);
    const Axes tile =
        choose_tile({all.extents(), all.rank, grain, Placement::dense(0, all, 1).stride, room},
                    [&](const Axes& t) { return volume({t.data(), all.rank}) <= room; });
    worker.for_each(region, Tiles(region, tile), [&](const Region& results) {
      const Region values = footprint(1, results);
      const Tiles chunks(values, tile, axis_, axis_ + 1);
      const Placement at = to.of(results, region);
      if (worker.describing()) {
        return worker.for_each(values, chunks,
                               [&](const Region& chunk) { fold(worker, chunk, at, false); });
      }
      for (Index n = chunks.count(); n-- != 0;)
        fold(worker, chunks[n], at, n + 1 != chunks.count());
    });
  }

  Region footprint(std::size_t input, const Region& region) const override {
    return input == 0 ? Region::whole(inputs_[0].stage->sizes)
                      : region.with(axis_, 0, inputs_[0].stage->sizes[0]);
  }

  Index scratch_bytes(Index /*capacity*/) const override {
    return std::min(volume(sizes), most_at_once) * bytes_of<Index>;
  }

 private:
  static constexpr Index most_at_once = 8192;

  void fold(Worker& worker, const Region& chunk, const Placement& to, bool accumulate) const {
    const Stage& input = *inputs_[1].stage;
    std::array<Worker::Lease, 2> leases;
    const Placement positions = worker.fetch(
        *inputs_[0].stage, {1, {chunk.origin[axis_]}, {chunk.extent[axis_]}}, leases[0]);
    const Placement values = worker.fetch(input, chunk, leases[1]);
    const Region results = chunk.with(axis_, 0, 1);
    const auto extremes = Placement::dense(worker.scratch(), results, input.element_bytes);
    worker.fold(reducer_for(folding_), results, extremes, values, chunk.extent[axis_],
                values.stride[axis_], accumulate);
    match(worker, chunk, {to, values, extremes, positions}, accumulate);
  }

  /// Not inlined, so that its large frame is not part of the recursion through the stages.
  [[gnu::noinline]] void match(Worker& worker, const Region& chunk,
                               const std::array<Placement, 4>& arrays, bool accumulate) const {
    const auto& [to, values, extremes, positions] = arrays;
    const Index bytes = inputs_[1].stage->element_bytes;
    Nest nest;
    nest.arrays = arrays.size();
    nest.data = {to.data, values.data, extremes.data, positions.data};
    nest.element_bytes = {element_bytes, bytes, bytes, element_bytes};
    for (std::size_t a = 0; a != chunk.rank; ++a) {
      nest.add(a == axis_ ? Loop{chunk.extent[a], {0, values.stride[a], 0, positions.stride[0]}}
                          : Loop{chunk.extent[a],
                                 {to.stride[a], values.stride[a], extremes.stride[a], 0}});
    }
    worker.sweep(nest, {&first_match_kernel(folding_.type), &max_index,
                        &reducer_for({FoldKind::minimum, Accumulator::int64}), accumulate});
  }

  std::array<Input, 2> inputs_;
  Folding folding_;
  std::size_t axis_;
};

}  // namespace

const Source& add_locate(Pipeline& pipeline, const Source& input, Folding folding, std::size_t axis,
                         Result result) {
  if (input.empty()) return pipeline.empty(bytes_of<Index>, result.sizes);
  const Source& positions = add_iota(pipeline, {fresh_identity(), input.sizes.subspan(axis, 1)});
  return pipeline.source(
      pipeline.make<LocateStage>(pipeline, stage_of(pipeline, input), *positions.stage, folding,
                                 axis, result.identity),
      result.sizes);
}

}  // namespace pleat::detail
