// A fold over long windows. It never subtracts, so sums stay accurate and a NaN stays in its
// windows.
//
// Within a tile, folds of ever more neighbours, such as 4, 16 and 64, are each built from the one
// before. A window takes from each as many as one digit of its size says. What all windows of the
// tile have in common is cut out and folded once, so the digits are few however long the window is.

#include "run/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class LongWindowStage final : public Stage {
 public:
  LongWindowStage(Pipeline& pipeline, const Stage& input, const Reducer& reducer, std::size_t axis,
                  Index size, Index step, Identity id, bool is_costly)
      : Stage("long windows", {id, {}}, input.element_bytes),
        input_{&input, false, true},
        reducer_(reducer),
        axis_(axis),
        size_(size),
        step_(step) {
    const auto results = pipeline.keep(input.sizes);
    results[axis] = (results[axis] - size) / step + 1;
    sizes = results;
    grain = input.grain;
    grain.want(axis, std::min(size / step, Index{1} << 16U) * 8);
    costly = is_costly;
    is_steady = true;
    reads = static_cast<double>(size);
    set_inputs({&input_, 1});
    cost = 4;
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Index room = buffer_bytes(worker.capacity()) / element_bytes;
    const Axes tile =
        choose_tile({region.extents(), region.rank, grain, to.stride, 16384}, [&](const Axes& t) {
          const Index starts = (t[axis_] - 1) * step_ + 1;
          return starts - 1 + std::min(size_, starts) <=
                 room / (volume({t.data(), region.rank}) / t[axis_]);
        });
    worker.for_each(region, Tiles(region, tile), [&](const Region& part) {
      fill_tile(worker, part, to.of(part, region).cached());
    });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override {
    return region.with(axis_, region.origin[axis_] * step_,
                       (region.end(axis_) - 1) * step_ + size_);
  }

  Index scratch_bytes(Index capacity) const override { return 2 * buffer_bytes(capacity); }

 private:
  Index buffer_bytes(Index capacity) const {
    return round_up(std::min(volume(input_.stage->sizes), capacity / element_bytes) * element_bytes,
                    cache_line);
  }

  /// Folds the positions that every window of the tile holds, and gives each result that value.
  void fill_core(Worker& worker, const Region& region, const Region& core,
                 const Placement& to) const {
    const Index bytes = buffer_bytes(worker.capacity());
    const Region results = core.with(axis_, 0, 1);
    Placement total = Placement::dense(advance(worker.scratch(), 1, bytes), results, element_bytes);
    Axes chunk = core.extent;
    chunk[axis_] = std::min(bytes / element_bytes / results.volume(), Index{16384});
    worker.for_each(core, Tiles(core, chunk), [&](const Region& part) {
      const auto values = Placement::dense(worker.scratch(), part, element_bytes);
      worker.fill(*input_.stage, part, values);
      worker.fold(reducer_, results, total, values, part.extent[axis_], values.stride[axis_],
                  part.origin[axis_] != core.origin[axis_]);
    });
    total.stride[axis_] = 0;
    worker.copy(region, to, total, element_bytes);
  }

  void fill_tile(Worker& worker, const Region& region, const Placement& to) const {
    const Region all = footprint(0, region);
    const Index first = all.origin[axis_];
    const Index starts = all.extent[axis_] - size_ + 1;
    Index size = std::min(size_, starts);
    bool accumulate = size != size_;
    if (accumulate) fill_core(worker, region, all.with(axis_, first + size, first + size_), to);

    Region held = all.with(axis_, first, first + starts - 1 + size);
    Placement values = Placement::dense(worker.scratch(), held, element_bytes);
    const Index stride = values.stride[axis_];
    worker.fill(*input_.stage, all.with(axis_, first, first + size), values);
    if (starts > 1) {
      worker.fill(*input_.stage, all.with(axis_, first + size_, all.end(axis_)),
                  {advance(values.data, size, stride), values.stride});
    }

    Address spare = advance(values.data, 1, buffer_bytes(worker.capacity()));
    for (Index span = 1, taken = 0;;) {
      const Index radix = radix_for(size);
      const Index digit = size % radix;
      Placement windows{advance(values.data, taken, stride), values.stride};
      windows.stride[axis_] *= region.extent[axis_] == 1 ? 0 : step_;
      if (digit != 0)
        worker.fold(reducer_, region, to, windows, digit, span * stride,
                    std::exchange(accumulate, true));
      if (digit == size) return;
      taken += digit * span;
      held.extent[axis_] -= (radix - 1) * span;
      worker.fold(reducer_, held, {spare, values.stride}, values, radix, span * stride, false);
      std::swap(spare, values.data);
      span *= radix;
      size /= radix;
    }
  }

  /// A divisor leaves the digit 0, which spares a sweep, and an even one keeps later loads aligned.
  /// The last few levels would cost more to build than to skip, so a small size is all digit.
  static Index radix_for(Index size) {
    if (size <= 9) return size + 1;
    for (const Index radix : {8, 4, 5, 6, 7, 3}) {
      if (size % radix == 0) return radix;
    }
    return 4;
  }

  Input input_;
  const Reducer& reducer_;
  std::size_t axis_;
  Index size_;
  Index step_;
};

}  // namespace

const Stage& long_window_stage(Pipeline& pipeline, const Stage& input, const Reducer& reducer,
                               std::size_t axis, Index size, Index step, Identity identity,
                               bool costly) {
  return pipeline.make<LongWindowStage>(pipeline, input, reducer, axis, size, step, identity,
                                        costly);
}

}  // namespace pleat::detail
