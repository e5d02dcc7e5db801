// A summary over long windows, at a cost that does not depend on their size.
//
// The starts are cut into blocks. A window is the end of its own block, and the beginning of the
// block that lies one window later. Blocks are independent, so they take the lanes.

#include "run/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class RollingStage final : public Stage {
 public:
  RollingStage(Pipeline& pipeline, const Stage& input, const Summary& summary, std::size_t axis,
               Index size, Identity id)
      : Stage(summary.name(), {id, {}}, summary.result_bytes()),
        input_{&input, false, true},
        summary_(summary),
        axis_(axis),
        size_(size),
        block_(std::min(size, most_cells)) {
    const auto results = pipeline.keep(input.sizes);
    results[axis] -= size - 1;
    sizes = results;
    grain = input.grain;
    grain.want(axis, std::min(16 * block_, 4 * most_cells));
    grain.period[axis] = block_;
    costly = true;
    reads = static_cast<double>(size);
    set_inputs({&input_, 1});
    cost = 16;
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    worker.remark({"windows of ", size_, " slide in blocks"});
    Axes tile = filled<max_axes>(1);
    Index lines = most_cells / block_;
    for (std::size_t axis = region.rank; axis-- != 0;) {
      const Index most = axis != axis_     ? region.extent[axis]
                         : block_ == size_ ? ceil_div(region.extent[axis], block_)
                                           : 1;
      tile[axis] = std::min(most, lines >= 16 ? lines / 16 * 16 : lines);
      lines /= tile[axis];
    }
    tile[axis_] *= block_;
    worker.for_each(region, Tiles(region, tile),
                    [&](const Region& part) { fill_tile(worker, part, to.of(part, region)); });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override {
    return region.with(axis_, region.origin[axis_], region.end(axis_) + size_ - 1);
  }

  Index scratch_bytes(Index /*capacity*/) const override {
    return Buffers::middle * buffer_bytes() + state_bytes_of_summary;
  }

 private:
  static constexpr Index most_cells = 8192;

  /// Where each starts in the scratch, counted in `buffer_bytes`.
  struct Buffers {
    static constexpr Index flat = 0, head = 2, tail = 3, results = 4, suffixes = 5, middle = 7;
  };

  Index buffer_bytes() const {
    return round_up(std::min(most_cells, 2 * std::min(most_cells, volume(input_.stage->sizes))) * 8,
                    cache_line);
  }

  Address buffer(const Worker& worker, Index number) const {
    return advance(worker.scratch(), number, buffer_bytes());
  }

  /// Summarizes what every window of a one-block tile holds.
  Address summarize_middle(Worker& worker, const Region& middle, Address states) const {
    Axes chunk = middle.extent;
    chunk[axis_] = most_cells;
    worker.for_each(middle, Tiles(middle, chunk), [&](const Region& part) {
      const Index bytes = summary_.type.bytes;
      const auto values = Placement::dense(buffer(worker, Buffers::flat), part, bytes);
      worker.fill(*input_.stage, part, values);
      Nest nest;
      nest.arrays = 3;
      nest.data = {states, values.data,
                   static_cast<Address>(part.origin[axis_] - middle.origin[axis_])};
      nest.element_bytes = {state_bytes_of_summary, bytes, 1};
      nest.add({part.extent[axis_], {0, bytes, 1}});
      worker.sweep(nest, {.work = Work::summary,
                          .accumulate = part.origin[axis_] != middle.origin[axis_],
                          .is_partial = true,
                          .summary = &summary_});
    });
    return states;
  }

  Placement flat_from(const Placement& flat, Index position) const {
    return {advance(flat.data, position, flat.stride[axis_]), flat.stride};
  }

  /// The values of `all` but for a middle, as one block more than `blocks`. Even memory is copied,
  /// as a transpose would read it out of order.
  Placement whole_blocks(Worker& worker, const Region& all, Index blocks, bool has_middle) const {
    const Index bytes = summary_.type.bytes;
    const Index first = all.origin[axis_];
    const Region padded = all.with(axis_, first, first + (blocks + 1) * block_);
    const auto flat = Placement::dense(buffer(worker, Buffers::flat), padded, bytes);
    const Region rest = all.with(axis_, first + size_, all.end(axis_));
    worker.fill(*input_.stage, has_middle ? all.with(axis_, first, first + block_) : all, flat);
    if (has_middle && !rest.empty()) worker.fill(*input_.stage, rest, flat_from(flat, block_));
    static constexpr double zero = 0;
    const Index filled = block_ + rest.extent[axis_];
    worker.set(padded.with(axis_, filled, padded.extent[axis_]), flat_from(flat, filled), &zero,
               bytes);
    return flat;
  }

  void fill_tile(Worker& worker, const Region& region, const Placement& to) const {
    const Index bytes = summary_.type.bytes;
    const Region all = footprint(0, region);
    const Index first = all.origin[axis_];
    const Index blocks = ceil_div(region.extent[axis_], block_);
    const Address middle =
        block_ == size_ ? 0
                        : summarize_middle(worker, all.with(axis_, first + block_, first + size_),
                                           buffer(worker, Buffers::middle));

    const Placement flat = whole_blocks(worker, all, blocks, middle != 0);

    // A new last axis counts the positions in a block, and is the rows of the panels.
    const Region lines = region.with(axis_, 0, blocks);
    Region cells = lines;
    cells.set(cells.rank++, 0, block_);
    const auto in_blocks = [&](Placement placement) {
      placement.stride[lines.rank] = placement.stride[axis_];
      placement.stride[axis_] *= block_;
      return placement;
    };
    const auto panel = [&](Index number, const Region& columns, Index element) {
      Placement placement = Placement::dense(buffer(worker, number), columns, element);
      placement.stride[lines.rank] = columns.volume() * element;
      return placement;
    };
    // In a single row of blocks, the tail of each is the head of the next.
    const bool shares_panel = lines.volume() == blocks;
    const Region heads = cells.with(axis_, 0, blocks + (shares_panel ? 1 : 0));
    const Placement head = panel(Buffers::head, lines.with(axis_, 0, heads.extent[axis_]), bytes);
    const Placement results = panel(Buffers::results, lines, element_bytes);
    Placement tail = panel(Buffers::tail, lines, bytes);
    worker.copy(heads, head, in_blocks(flat), bytes);
    if (shares_panel) {
      tail.data = advance(head.data, 1, bytes);
    } else {
      worker.copy(cells, tail, in_blocks(flat_from(flat, block_)), bytes);
    }
    const WindowPanels panels{head.data,      tail.data,
                              middle,         size_ - block_,
                              results.data,   buffer(worker, Buffers::suffixes),
                              block_,         std::min(block_, region.extent[axis_]),
                              lines.volume(), head.stride[lines.rank]};
    worker.perform([panels, &summary = summary_, level = current_level()] {
      summarize_windows(panels, summary, level);
    });

    const Index whole = region.extent[axis_] / block_;
    const Region full = cells.with(axis_, 0, whole);
    const Region last =
        cells.with(axis_, whole, whole + 1).with(lines.rank, 0, region.extent[axis_] % block_);
    for (const Region& part : {full, last}) {
      if (part.empty()) continue;
      worker.copy(part, in_blocks(to.cached()).of(part, cells), results.of(part, cells),
                  element_bytes);
    }
  }

  Input input_;
  const Summary& summary_;
  std::size_t axis_;
  Index size_;
  Index block_;
};

}  // namespace

const Stage& rolling_stage(Pipeline& pipeline, const Stage& input, const Summary& summary,
                           std::size_t axis, Index size, Identity identity) {
  return pipeline.make<RollingStage>(pipeline, input, summary, axis, size, identity);
}

}  // namespace pleat::detail
