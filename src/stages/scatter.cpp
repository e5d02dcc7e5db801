// The scatter: a base is written to the destination, and each element of a source is added there,
// by the index in its own place. Tasks share out the result and not the source, so no two threads
// add to one element.

#include "stages/indexing.hpp"

namespace pleat::detail {
namespace {

/// Many integers that go to a few sums are shared out after all, as their order does not matter.
constexpr Index scatter_parts = 16;
constexpr Index most_shared_sums = 4096;
constexpr Index least_shared_indices = Index{1} << 19U;

class ScatterStage final : public Stage {
 public:
  ScatterStage(Pipeline& pipeline, const Source& base, const Indexing& indexing,
               const Source& source, ElementType type, Result result)
      : Stage("scatter", pipeline.keep(result), type.bytes),
        base_(&stage_of(pipeline, base)),
        indices_(&stage_of(pipeline, indexing.indices)),
        source_(&stage_of(pipeline, source)),
        axis_(indexing.axis),
        indexed_{indexing.type, indexing.rule.outside, sizes[axis_]},
        type_(type) {
    const Extents terms = source_->sizes;
    for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
      if (axis == axis_ || terms[axis] != sizes[axis]) summed_ |= axis_bit(axis);
      grain.want(axis, std::max(base_->grain.extent[axis], source_->grain.extent[axis]));
    }
    // Any box of the result has to look at all the indices of its lines.
    if (constexpr Index few = 4; summed_ != axis_bit(axis_) || terms[axis_] > few) {
      indivisible = axis_bit(axis_);
      must_store = "any index may add to any element";
      grain.whole = indivisible;
    }
    lane_by_lane = "two lanes may add to one element";
    reads = std::max(1.0, static_cast<double>(volume(terms)) / static_cast<double>(volume(sizes)));
    is_shared_ = !type.is_inexact() && volume(sizes) <= most_shared_sums &&
                 volume(terms) >= least_shared_indices;

    const Stage* const check = check_stage(pipeline, *indices_, indexing, indexed_.extent);
    const bool is_cut = must_store == nullptr && sizes[axis_] > most_shared_sums;
    const std::array<Input, 4> all{
        {{base_, false},
         {source_, true, is_cut},
         {indices_, true, is_cut || volume(indices_->sizes) < volume(terms)},
         {check, false}}};
    set_inputs(pipeline.keep(std::span(all).first(check == nullptr ? 3 : 4)));
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    worker.fill(*base_, region, to.cached());
    const Region terms = footprint(1, region);
    const Index most = indices_a_tile(worker, inputs);
    const Axes strides = Placement::dense(0, terms, 1).stride;
    const Axes tile =
        choose_tile({terms.extents(), terms.rank, source_->grain, strides, most},
                    [&](const Axes& t) { return volume({t.data(), terms.rank}) <= most; });
    const Tiles tiles(terms, tile);
    if (is_shared_ && worker.can_share()) return add_in_parts(worker, region, tiles, to);
    worker.for_each(terms, tiles, [&](const Region& part) { add(worker, part, region, to); });
  }

  Region footprint(std::size_t input, const Region& region) const override {
    if (input == 0) return region;
    Region terms = region;
    for (std::size_t axis = 0; axis != terms.rank; ++axis) {
      if (contains(summed_, axis)) terms.set(axis, 0, source_->sizes[axis]);
    }
    return input == 1 ? terms : broadcast_box(*indices_, terms);
  }

  Index scratch_bytes(Index /*capacity*/) const override {
    return is_shared_ ? scatter_parts * part_bytes() : 0;
  }

 private:
  Index part_bytes() const { return round_up(volume(sizes) * element_bytes, cache_line); }

  /// Adds the box `part` of the source to `region`, which `to` places.
  void add(Worker& worker, const Region& part, const Region& region, Placement to) const {
    IndexedAxis indexed = indexed_;
    indexed.first = region.origin[axis_];
    indexed.count = region.extent[axis_];
    indexed.stride = to.stride[axis_];
    for (std::size_t axis = 0; axis != part.rank; ++axis) {
      if (contains(summed_, axis)) to.stride[axis] = 0;
    }
    Worker::Lease source_lease;
    Worker::Lease index_lease;
    const Placement source = worker.fetch(*source_, part, source_lease);
    const Placement indices = worker.fetch(*indices_, broadcast_box(*indices_, part), index_lease);
    const IndexedNest nest =
        indexed_nest(part, source, repeated(*indices_, indices), to.of(part, region),
                     {element_bytes, indices_->element_bytes, element_bytes});
    worker.perform([nest, indexed, type = type_] { scatter_elements(nest, indexed, type); });
  }

  void add_in_parts(Worker& worker, const Region& region, const Tiles& tiles,
                    const Placement& to) const {
    const Reducer& sum = reducer_for({FoldKind::sum, type_});
    const Index parts = std::min(scatter_parts, tiles.count());
    const Placement partials = Placement::dense(worker.scratch(), region, element_bytes);
    worker.share(parts, [&](Worker& helper, Index number) {
      const Placement own{advance(partials.data, number, part_bytes()), partials.stride};
      helper.set(region, own, sum.identity, element_bytes);
      const auto bound = [&](Index n) {
        return static_cast<Index>(WideIndex{tiles.count()} * n / parts);
      };
      const Index end = helper.describing() ? 1 : bound(number + 1);
      for (Index tile = bound(number); tile != end; ++tile) add(helper, tiles[tile], region, own);
    });
    if (!worker.describing())
      worker.fold(sum, region, to.cached(), partials, parts, part_bytes(), true);
  }

  const Stage* base_;
  const Stage* indices_;
  const Stage* source_;
  std::size_t axis_;
  IndexedAxis indexed_;
  ElementType type_;
  /// The axes of the source that any element of the result takes whole.
  AxisSet summed_ = 0;
  bool is_shared_;
};

}  // namespace

const Source& add_scatter(Pipeline& pipeline, const Source& base, const Indexing& indexing,
                          const Source& source, ElementType type, Result result) {
  if (base.empty() || source.empty()) return base;
  return pipeline.source(
      pipeline.make<ScatterStage>(pipeline, base, indexing, source, type, result), result.sizes);
}

}  // namespace pleat::detail
