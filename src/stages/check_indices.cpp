// The pass that refuses a bad index before the destination is written. It stores nothing.

#include <string>

#include "stages/indexing.hpp"
#include "support/element_types.hpp"

namespace pleat::detail {
namespace {

class CheckStage final : public Stage {
 public:
  CheckStage(const Stage& indices, const Indexing& indexing, Index extent)
      : Stage("check indices", {fresh_identity(), indices.sizes}, 0),
        input_{&indices, true},
        axis_{indexing.type, indexing.rule.outside, extent},
        rule_(indexing.rule) {
    grain = indices.grain;
    must_store = "a bad index is refused before the first write";
    set_inputs({&input_, 1});
  }

  void fill(Worker& worker, const Region& region, const Placement& /*to*/) const override {
    const Index most = indices_a_tile(worker, inputs);
    const Axes strides = Placement::dense(0, region, 1).stride;
    const Axes tile =
        choose_tile({region.extents(), region.rank, grain, strides, most},
                    [&](const Axes& t) { return volume({t.data(), region.rank}) <= most; });
    worker.for_each(region, Tiles(region, tile), [&](const Region& part) {
      Worker::Lease lease;
      const Placement from = worker.fetch(*input_.stage, part, lease);
      worker.perform([this, nest = indexed_nest(part, from, from, {}, {})] {
        if (const std::optional<WideIndex> stray = find_stray_index(nest, axis_)) refuse(*stray);
      });
    });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override { return region; }

 private:
  [[noreturn]] void refuse(WideIndex index) const {
    const std::string number = index < 0 ? std::to_string(static_cast<Index>(index))
                                         : std::to_string(static_cast<std::uint64_t>(index));
    const auto out_of_range = [&](const char* noun, const char* things) {
      fail(rule_.operation, {noun, number.c_str(), " is out of range for ", axis_.extent, things});
    };
    if (rule_.noun == IndexNoun::index) out_of_range("index ", " elements");
    if (rule_.noun == IndexNoun::value) out_of_range("value ", " bins");
    if (rule_.noun == IndexNoun::label) out_of_range("label ", " classes");
    fail(rule_.operation, {"the range of the values is not finite"});
  }

  Input input_;
  IndexedAxis axis_;
  IndexRule rule_;
};

}  // namespace

const Stage* check_stage(Pipeline& pipeline, const Stage& indices, const Indexing& indexing,
                         Index extent) {
  if (!indexing.rule.refuses()) return nullptr;
  const bool always_fits = with_integer(indexing.type, [&]<class I>(I) {
    return WideIndex{std::numeric_limits<I>::max()} < extent &&
           (std::is_unsigned_v<I> || indexing.rule.outside == Outside::from_end);
  });
  return always_fits ? nullptr : &pipeline.make<CheckStage>(indices, indexing, extent);
}

}  // namespace pleat::detail
