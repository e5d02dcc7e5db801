// The gather: each result is found in a line of a table, by the index in its own place.

#include "stages/indexing.hpp"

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

/// The longest step from one known index to the next, if tiles can follow it; or else 0.
Index short_gap_of(Extents known) {
  constexpr Index longest = 8;
  Index gap = known.empty() ? 0 : 1;
  for (std::size_t i = 1; i < known.size() && gap <= longest; ++i)
    gap = std::max(gap, magnitude(known[i] - known[i - 1]));
  return gap <= longest ? gap : 0;
}

/// Whether a tile can hold whole lines of the table, and no other tile needs them again.
bool has_own_lines(Extents table, std::size_t axis, Extents result, Index element_bytes) {
  for (std::size_t other = 0; other != table.size(); ++other) {
    if (other != axis && table[other] != result[other]) return false;
  }
  return volume(table.subspan(axis)) <= longest_pulled_line / element_bytes &&
         result[axis] / 4 <= table[axis];
}

class GatherStage final : public Stage {
 public:
  /// Without `fill`, it searches.
  GatherStage(Pipeline& pipeline, const Source& table, const Indexing& indexing, const void* fill,
              Index bytes, Result result)
      : Stage(indexing.rule.operation, pipeline.keep(result), bytes),
        axis_(indexing.axis),
        indexed_{indexing.type, indexing.rule.outside, table.sizes[axis_]},
        known_(indexing.known),
        gap_(short_gap_of(known_)),
        fill_(fill) {
    const bool pulls = gap_ != 0 || has_own_lines(table.sizes, axis_, sizes, table.element_bytes);
    table_ = pulls ? &stage_of(pipeline, table)
                   : &stored_stage(pipeline, table, "it is read in the order of the indices");
    frames = 2;
    indices_ = &stage_of(pipeline, indexing.indices);
    pulls_table_ = pulls && table_->memory == nullptr;
    if (pulls_table_) grain = table_->grain;
    if (pulls_table_ && gap_ == 0) grain.whole |= axis_bit(axis_);
    for (std::size_t axis = 0; axis != sizes.size(); ++axis)
      grain.want(axis, indices_->grain.extent[axis]);
    if (fill == nullptr)
      reads = static_cast<double>(std::bit_width(static_cast<std::uint64_t>(indexed_.extent)));

    const Stage* const check = check_stage(pipeline, *indices_, indexing, indexed_.extent);
    const std::array<Input, 3> all{{{table_, false},
                                    {indices_, true, volume(indices_->sizes) < volume(sizes)},
                                    {check, false}}};
    set_inputs(pipeline.keep(std::span(all).first(check == nullptr ? 2 : 3)));
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Index most = indices_a_tile(worker, inputs);
    const bool computes_table = !worker.in_memory(*table_);
    const auto fits = [&](Axes tile) {
      if (volume({tile.data(), region.rank}) > most) return false;
      const Index line = indexed_.extent;
      tile[axis_] = gap_ == 0 ? line : std::min(line, (tile[axis_] - 1) * gap_ + 1);
      return !computes_table || volume({tile.data(), region.rank}) <= table_room(worker.capacity());
    };
    const Axes tile = choose_tile({region.extents(), region.rank, grain, to.stride, most}, fits);
    worker.for_each(region, Tiles(region, tile),
                    [&](const Region& part) { fill_tile(worker, part, to.of(part, region)); });
  }

  Region footprint(std::size_t input, const Region& region) const override {
    if (input != 0) return broadcast_box(*indices_, region);
    return broadcast_box(*table_, known_.empty() ? region.with(axis_, 0, indexed_.extent)
                                                 : selected_box(region, axis_, known_));
  }

  Index scratch_bytes(Index capacity) const override {
    return pulls_table_ ? tile_buffer_bytes(*table_, table_room(capacity)) : 0;
  }

 private:
  Index table_room(Index capacity) const {
    return std::max(capacity / 2, longest_pulled_line) / table_->element_bytes;
  }

  void fill_tile(Worker& worker, const Region& part, const Placement& to) const {
    const Region lines = footprint(0, part);
    Placement table = repeated(*table_, find_or_fill(worker, *table_, lines, worker.scratch()));
    IndexedAxis indexed = indexed_;
    indexed.first = lines.origin[axis_];
    indexed.count = lines.extent[axis_];
    indexed.stride = std::exchange(table.stride[axis_], 0);
    Worker::Lease lease;
    const Placement indices =
        repeated(*indices_, worker.fetch(*indices_, footprint(1, part), lease));
    const IndexedNest nest = indexed_nest(
        part, to, indices, table, {element_bytes, indices_->element_bytes, table_->element_bytes});
    worker.perform([nest, indexed, fill = fill_] {
      fill == nullptr ? search_elements(nest, indexed) : gather_elements(nest, indexed, fill);
    });
  }

  std::size_t axis_;
  IndexedAxis indexed_;
  /// It belongs to the expression, which outlives its stages. So does `fill_`.
  Extents known_;
  Index gap_;
  const void* fill_;
  const Stage* table_;
  const Stage* indices_;
  bool pulls_table_;
};

}  // namespace

const Source& add_gather(Pipeline& pipeline, const Source& table, const Indexing& indexing,
                         const void* fill, Result result) {
  const Index bytes = table.element_bytes;
  if (volume(result.sizes) == 0) return pipeline.empty(bytes, result.sizes);
  if (table.empty()) return pipeline.constant(fill, bytes, result.sizes);
  if (table.kind != Source::Kind::memory && !indexing.known.empty() &&
      is_sparse(table, indexing.axis, indexing.known, result.sizes)) {
    return pipeline.source(pipeline.make<PickStage>(pipeline, stage_of(pipeline, table),
                                                    indexing.axis, indexing.known, result),
                           result.sizes);
  }
  return pipeline.source(pipeline.make<GatherStage>(pipeline, table, indexing, fill, bytes, result),
                         result.sizes);
}

const Source& add_search(Pipeline& pipeline, const Source& sorted, const Indexing& indexing,
                         Result result) {
  constexpr Index zero = 0;
  if (volume(result.sizes) == 0 || sorted.empty())
    return pipeline.constant(&zero, bytes_of<Index>, result.sizes);
  // Vectors search dense tables.
  const bool is_worth_copying = sorted.kind == Source::Kind::memory &&
                                sorted.strides.back() != sorted.element_bytes &&
                                volume(result.sizes) >= sorted.sizes.back() / 16;
  const Source& table = is_worth_copying ? add_materialized(pipeline, sorted) : sorted;
  return pipeline.source(
      pipeline.make<GatherStage>(pipeline, table, indexing, nullptr, bytes_of<Index>, result),
      result.sizes);
}

}  // namespace pleat::detail
