// Several results in one pass. Each tile of the largest stands for the same share of every other,
// so what they have in common is still in the cache when the next one reads it.

#include "run/body.hpp"
#include "run/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class TogetherStage final : public Stage {
 public:
  TogetherStage(Pipeline& pipeline, std::span<const Target> targets)
      : Stage("together", {fresh_identity(), targets[0].stage->sizes},
              targets[0].stage->element_bytes),
        targets_(pipeline.keep(targets)) {
    const auto all = pipeline.array<Input>(targets.size());
    for (std::size_t i = 0; i != targets.size(); ++i) {
      const Stage& stage = *targets[i].stage;
      all[i] = {&stage, false};
      for (std::size_t axis = 0; axis != std::min(sizes.size(), stage.sizes.size()); ++axis) {
        const Index finer = sizes[axis] / stage.sizes[axis];
        grain.want(axis, std::min(stage.grain.extent[axis], stage.sizes[axis]) *
                             std::max<Index>(finer, 1));
        if (contains(stage.grain.whole, axis)) grain.whole |= axis_bit(axis);
      }
    }
    reads = static_cast<double>(targets.size());
    set_inputs(all);
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    Index wanted = 1;
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      const Index extent = region.extent[axis];
      wanted *= contains(grain.whole, axis) ? extent : std::min(grain.extent[axis], extent);
    }
    Index results =
        std::max(tile_bytes / std::max(largest_read / volume(sizes), element_bytes), wanted);
    for (const Target& target : targets_) {
      if (is_held_back(worker, target))
        results = std::min(results, worker.capacity() / target.stage->element_bytes);
    }
    const Axes tile =
        choose_tile({region.extents(), region.rank, grain, to.stride, results},
                    [&](const Axes& t) { return volume({t.data(), region.rank}) <= results; });
    worker.for_each(region, Tiles(region, tile), [&](const Region& part) {
      for (const Target& target : targets_) {
        // The buffer keeps the values for `write`, as nothing asks this stage for any others.
        Worker::Lease lease;
        if (is_held_back(worker, target)) worker.fetch(*target.stage, part, lease);
      }
      if (worker.describing()) return describe(worker, part);
      for (std::size_t i = 0; i != targets_.size(); ++i)
        write(worker, targets_[i], footprint(i, part));
    });
  }

  Region footprint(std::size_t input, const Region& region) const override {
    Region part = Region::whole(targets_[input].stage->sizes);
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      if (axis >= part.rank && region.origin[axis] != 0) return Region::none();
      if (axis >= part.rank) continue;
      const auto scaled = [extent = part.extent[axis], own = sizes[axis]](Index position) {
        return static_cast<Index>(ceil_div<WideIndex>(WideIndex{position} * extent, own));
      };
      part.set(axis, scaled(region.origin[axis]), scaled(region.end(axis)));
    }
    return part;
  }

  double bytes_written(const Region& /*whole*/) const override {
    double bytes = 0;
    for (const Target& target : targets_)
      bytes += target.stage->bytes_written(Region::whole(target.stage->sizes));
    return bytes;
  }

 private:
  /// Keeps what a tile reads within the second cache.
  static constexpr Index tile_bytes = Index{192} << 10U;

  static bool is_held_back(const Worker& worker, const Target& target) {
    return worker.entry(*target.stage).held_back && !worker.in_memory(*target.stage);
  }

  /// The typical tile may hold nothing of a smaller result, but the first always does.
  void describe(Worker& worker, const Region& tile) const {
    for (std::size_t i = 0; i != targets_.size(); ++i) {
      Region part = footprint(i, tile);
      if (part.empty()) part = footprint(i, {tile.rank, {}, tile.extent});
      write(worker, targets_[i], part);
    }
  }

  static void write(Worker& worker, const Target& target, const Region& part) {
    if (part.empty()) return;
    const Stage& stage = *target.stage;
    const Placement to = target.to.of(part, Region{part.rank});
    if (!is_held_back(worker, target)) return worker.fill(stage, part, to);
    Worker::Lease lease;
    worker.copy(part, to, worker.fetch(stage, part, lease), stage.element_bytes);
  }

  std::span<const Target> targets_;
};

}  // namespace

const Stage& together_stage(Pipeline& pipeline, std::span<const Target> targets) {
  return pipeline.make<TogetherStage>(pipeline, targets);
}

}  // namespace pleat::detail
