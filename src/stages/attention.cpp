// A sum of values that a softmax weighs, as in `matmul(softmax(scores, -1), values)`. It takes the
// scores a tile at a time, so a row of them may have any length.

#include "loops/online_softmax.hpp"
#include "run/run_body.hpp"
#include "stages/factors.hpp"

namespace pleat::detail {
namespace {

/// A shorter row fits the cache whole.
constexpr Index least_keys = 128;
constexpr Index most_keys_at_once = 256;
constexpr Index most_queries_at_once = 256;

class AttentionStage final : public Stage {
 public:
  /// The first link of `sum` reads the scores. The softmax runs along loop `keys`.
  AttentionStage(Pipeline& pipeline, const Body& sum, std::size_t keys, Identity id)
      : Stage("softmax and sum", {id, {}}, sum.element_bytes),
        scores_{sum.links[0].stage, sum.links[0].forms},
        weighted_(sum.clone(pipeline)),
        keys_(keys),
        key_count_(sum.loops.extent[keys]) {
    weighted_.links[0] = {nullptr, element_bytes, pipeline.array<Form>(1)};
    for (std::size_t i = 0; i != sum.loops.rank; ++i) {
      if (!sum.links[0].moves_with(i)) continue;
      weighted_.links[0].forms[0].step[i] = element_bytes;
      if (i < sum.outputs) queries_ |= axis_bit(i);
    }
    weighted_.loops.extent[keys] = std::min(key_count_, most_keys_at_once);
    weighted_.analyse(pipeline);
    sizes = weighted_.output_sizes();
    grain = weighted_.grain;
    grain.whole = first_axes(sum.outputs) & ~queries_;
    reads = static_cast<double>(key_count_);
    costly = true;
    sources_ = {Input{scores_.stage, false}, Input{weighted_.feeds[0].stage, true, true}};
    set_inputs(sources_);
    // The register tile does several products in the time of another stage's operation.
    cost = reads / 2;
    frames = 2;
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Index most = queries_at_once(worker.capacity());
    const Axes tile =
        choose_tile({region.extents(), region.rank, grain, to.stride, region.volume()},
                    [&](const Axes& extents) {
                      return queries_in({region.rank, {}, extents}).volume() <= most;
                    });
    worker.for_each(region, Tiles(region, tile), [&](const Region& part) {
      fill_tile(worker, part, to.of(part, region).cached());
    });
  }

  Region footprint(std::size_t input, const Region& region) const override {
    const Region loops = weighted_.with_taps(region).with(keys_, 0, key_count_);
    return (input == 0 ? scores_ : weighted_.feeds[0]).footprint(loops);
  }

  Index scratch_bytes(Index capacity) const override {
    return body_scratch_bytes(weighted_, capacity) + 3 * state_bytes(capacity) +
           queries_at_once(capacity) * row_bytes();
  }

 private:
  Index row_bytes() const {
    return round_up(weighted_.loops.extent[keys_] * element_bytes, cache_line);
  }

  Index queries_at_once(Index capacity) const {
    const Index all = queries_in(Region::whole(sizes)).volume();
    return std::clamp<Index>(capacity / row_bytes(), 1, std::min(all, most_queries_at_once));
  }

  Index state_bytes(Index capacity) const {
    return round_up(queries_at_once(capacity) * element_bytes, cache_line);
  }

  Region queries_in(Region region) const {
    for (std::size_t i = 0; i != region.rank; ++i) {
      if (!contains(queries_, i)) region.extent[i] = 1;
    }
    return region;
  }

  /// The strides of an array that has `bytes` for each query of `region`.
  Axes by_query(const Region& region, Index bytes) const {
    Axes strides = Placement::dense(0, queries_in(region), bytes).stride;
    for (std::size_t i = 0; i != region.rank; ++i) strides[i] *= contains(queries_, i) ? 1 : 0;
    return strides;
  }

  void fill_tile(Worker& worker, const Region& region, const Placement& to) const {
    const Index state = state_bytes(worker.capacity());
    const Address first =
        advance(worker.scratch(), 1, body_scratch_bytes(weighted_, worker.capacity()));
    SoftmaxPiece piece{.element_bytes = element_bytes,
                       .scores = advance(first, 3, state),
                       .rows = queries_in(region).volume(),
                       .length = 0,
                       .largest = first,
                       .totals = advance(first, 1, state),
                       .factors = advance(first, 2, state),
                       .is_first = true};
    const Region all = weighted_.with_taps(region).with(keys_, 0, key_count_);
    Axes step = all.extent;
    step[keys_] = weighted_.loops.extent[keys_];
    worker.remark({"the softmax is carried over pieces of ", step[keys_], " scores"});
    worker.for_each(all, Tiles(all, step), [&](const Region& loops) {
      piece.length = loops.extent[keys_];
      Form weights{0, by_query(region, piece.pitch())};
      weights.step[keys_] = element_bytes;
      fill_scores(worker, loops, piece.scores, weights.step);
      worker.perform([piece] { weigh_scores(piece); });
      if (!piece.is_first) scale(worker, region, to, piece.factors);

      weights.origin = static_cast<Index>(advance(piece.scores, -1, weights.at(loops)));
      std::array links{Link{nullptr, element_bytes, {&weights, 1}}, weighted_.links[1]};
      Body sum = weighted_;
      sum.links = links;
      run_body(worker, *this, sum, loops, to, !std::exchange(piece.is_first, false));
    });
    worker.perform([piece] { finish_softmax(piece); });
    scale(worker, region, to, piece.factors);
  }

  void fill_scores(Worker& worker, const Region& loops, Address data, const Axes& strides) const {
    Placement to{data};
    for (std::size_t axis = 0; axis != scores_.forms.size(); ++axis) {
      for (std::size_t i = 0; i != loops.rank; ++i)
        to.stride[axis] += scores_.forms[axis].step[i] * strides[i];
    }
    worker.fill(*scores_.stage, scores_.footprint(loops), to);
  }

  void scale(Worker& worker, const Region& region, const Placement& to, Address factors) const {
    Nest nest;
    nest.arrays = 3;
    nest.data = {to.data, to.data, factors};
    nest.element_bytes = {element_bytes, element_bytes, element_bytes};
    const Axes strides = by_query(region, element_bytes);
    for (std::size_t i = 0; i != region.rank; ++i)
      nest.add({region.extent[i], {to.stride[i], to.stride[i], strides[i]}});
    worker.sweep(nest, {Work::map, weighted_.operation.kernel});
  }

  Feed scores_;
  /// The sum over one piece, whose first factor lies in scratch.
  Body weighted_;
  std::array<Input, 2> sources_{};
  std::size_t keys_;
  Index key_count_;
  /// The outputs that each have a softmax of their own.
  AxisSet queries_ = 0;
};

/// The tap that runs along `axis` of the scores, if it is the only one and covers that axis, and
/// each other axis follows at most one output of its own.
std::optional<std::size_t> find_keys(const Body& sum, std::size_t axis) {
  const Link& scores = sum.links[0];
  std::optional<std::size_t> keys;
  AxisSet used = 0;
  for (std::size_t k = 0; k != scores.forms.size(); ++k) {
    const AxisSet before = used;
    for (std::size_t i = 0; i != sum.loops.rank; ++i) {
      const Index step = scores.forms[k].step[i];
      if (step == 0) continue;
      if (step != 1 || used != before || contains(used, i) || (k == axis) != (i >= sum.outputs))
        return std::nullopt;
      used |= axis_bit(i);
      if (k == axis) keys = i;
    }
  }
  const Index length = scores.stage->sizes[axis];
  return keys && sum.loops.extent[*keys] == length && sum.taps() == length ? keys : std::nullopt;
}

}  // namespace

bool may_attend(Extents scores, AxisSet axes) {
  return std::has_single_bit(axes) && volume(scores) != 0 &&
         scores[static_cast<std::size_t>(std::countr_zero(axes))] >= least_keys;
}

const Source* add_attention(Pipeline& pipeline, const Call& product, const Stage& scores,
                            std::size_t axis, Folding folding, AxisSet axes, Result result) {
  Body sum = resolve(pipeline, product, &folding, axes).body;
  if (sum.links[0].stage != &scores) return nullptr;
  const std::optional<std::size_t> keys = find_keys(sum, axis);
  if (!keys) return nullptr;
  if (sum.links[1].stage == nullptr) sum.links[1] = through_stage(pipeline, sum, sum.links[1]);
  return &pipeline.source(pipeline.make<AttentionStage>(pipeline, sum, *keys, result.identity),
                          result.sizes);
}

}  // namespace pleat::detail
