// The stage that runs one kernel, and the ways to make a stage of any source.

#include "run/run_body.hpp"
#include "stages/build.hpp"
#include "stages/finished_folds.hpp"
#include "stages/joining_map.hpp"
#include "stages/repeats.hpp"
#include "stages/siblings.hpp"
#include "stages/whole_window.hpp"

namespace pleat::detail {
namespace {

const char* name_of(const Body& body) {
  static constexpr std::array names{"copy", "map", "reduce", "contract"};
  const Operation& operation = body.operation;
  return operation.work == Work::summary ? operation.summary->name()
                                         : names[static_cast<std::size_t>(operation.work)];
}

class BodyStage final : public Stage {
 public:
  BodyStage(Pipeline& pipeline, const Body& nest, Identity id, bool is_costly)
      : Stage(name_of(nest), {id, {}}, nest.element_bytes), body_(nest) {
    body_.analyse(pipeline);
    body = &body_;
    is_nest = is_steady = true;
    sizes = body_.output_sizes();
    grain = body_.grain;
    grain.whole &= first_axes(body_.outputs);
    reads = static_cast<double>(body_.taps());
    costly = is_costly;
    largest_read = body_.largest_read;
    set_inputs(body_.inputs(pipeline));
    joining_ = JoiningMap::of(pipeline, body_);
    window_ = WholeWindow::of(pipeline, body_);
    if (body_.operation.work == Work::copy && body_.feeds.empty()) {
      const Form& address = body_.links[0].forms[0];
      memory = &pipeline.make<Placement>(Placement{static_cast<Address>(address.origin),
                                                   address.step, false, body_.operation.cold != 0});
    }
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    const Body& chosen = choose_body(worker, region, to);
    run_body(worker, *this, chosen, chosen.with_taps(region), to, false);
  }

  std::optional<Placement> find(const Worker& worker, const Region& region) const override {
    if (!body_.forwards) return std::nullopt;
    const Feed& feed = body_.feeds[0];
    const Region read = feed.footprint(region);
    const std::optional<Placement> from = worker.find(*feed.stage, read);
    if (!from) return from;
    Form address{static_cast<Index>(from->of(Region{read.rank}, read).data)};
    for (std::size_t axis = 0; axis != read.rank; ++axis)
      address.add(feed.forms[axis], from->stride[axis], region.rank);
    return Placement{static_cast<Address>(address.at(region)), address.step, false, from->is_cold};
  }

  Region part_in_place(const Worker& worker, const Region& region) const override {
    if (!body_.forwards) return Region::none();
    const Feed& feed = body_.feeds[0];
    return feed.loops_within(worker.part_in_place(*feed.stage, feed.footprint(region)), region,
                             region.rank);
  }

  Region footprint(std::size_t input, const Region& region) const override {
    const Feed& feed = body_.feeds[input];
    // The scheduler asks often, and a box takes as long to copy as to map.
    return body_.loops.rank == region.rank ? feed.footprint(region)
                                           : feed.footprint(body_.with_taps(region));
  }

  void for_each_nest(const Region& region, NestVisitor visit) const override {
    visit(body_, body_.with_taps(region));
  }

  Index scratch_bytes(Index capacity) const override {
    return std::max(body_scratch_bytes(body_, capacity),
                    window_ == nullptr ? 0 : body_scratch_bytes(window_->body, capacity));
  }

 private:
  /// Its own, or one that also does the work of an input.
  const Body& choose_body(const Worker& worker, const Region& region, const Placement& to) const {
    if (joining_ != nullptr && joining_->can_fill(worker, region, to)) {
      worker.remark({"s", worker.entry(*joining_->join).place, " is the cat within these loops"});
      return joining_->body;
    }
    if (window_ == nullptr || worker.steps_within(*this) != nullptr ||
        !window_->can_fill(worker, region, to))
      return body_;
    for (const Stage* part : window_->parts)
      worker.remark({"s", worker.entry(*part).place, " is folded within these loops"});
    return window_->body;
  }

  Body body_;
  const JoiningMap* joining_;
  const WholeWindow* window_;
};

Stage& copy_stage(Pipeline& pipeline, const Source& source, Identity identity,
                  AxisSet unsplittable = 0) {
  const std::array operands{&source};
  const BodyRequest request{{}, source.element_bytes, operands, source.sizes, 0, unsplittable};
  return body_stage(pipeline, resolve(pipeline, request).body, identity, false);
}

/// A copy that is stored even if the source is memory already.
Stage& forced_stage(Pipeline& pipeline, const Source& source, Identity identity,
                    const char* reason) {
  Stage& stage = copy_stage(pipeline, source, identity);
  stage.memory = nullptr;
  stage.must_store = reason;
  return stage;
}

}  // namespace

Stage& body_stage(Pipeline& pipeline, const Body& body, Identity identity, bool costly) {
  return pipeline.make<BodyStage>(pipeline, body, identity, costly);
}

const Stage& refined_stage(Pipeline& pipeline, const Source& source) {
  const Source& plain = source.kind == Source::Kind::reshaped ? *source.input : source;
  std::array<std::size_t, max_axes> owners{};
  if (plain.kind == Source::Kind::stage && match_axes(source.sizes, plain.sizes, owners))
    return *plain.stage;
  return copy_stage(pipeline, source, fresh_identity());
}

const Stage& stored_stage(Pipeline& pipeline, const Source& source, const char* reason) {
  if (source.kind == Source::Kind::stage && source.stage->must_store != nullptr)
    return *source.stage;
  Stage& stage = copy_stage(pipeline, source, fresh_identity(), ~AxisSet{0});
  if (stage.memory == nullptr) stage.must_store = reason;
  return stage;
}

const Source& stored_copy(Pipeline& pipeline, const Source& source, const char* reason) {
  const Stage& stored = forced_stage(pipeline, source, fresh_identity(), reason);
  return pipeline.source(
      copy_stage(pipeline, pipeline.source(stored, source.sizes), fresh_identity()), source.sizes);
}

const Source& add_map(Pipeline& pipeline, const Call& call) {
  if (volume(call.sizes) == 0) return pipeline.empty(call.element_bytes, call.sizes);
  if (call.kernel == nullptr) return *call.operands[0];
  if (is_costly(*call.kernel)) return add_compact_map(pipeline, call);
  if (const Source* const finished = add_finish(pipeline, call)) return *finished;
  Body body = resolve(pipeline, call, nullptr, 0).body;
  join_siblings(pipeline, body, call.sole_operands);
  return pipeline.source(map_stage(pipeline, body, call.given_seams), call.sizes);
}

const Source& add_compact_map(Pipeline& pipeline, const Call& call) {
  if (volume(call.sizes) == 0) return pipeline.empty(call.element_bytes, call.sizes);
  if (const Source* const finished = add_finish(pipeline, call)) return *finished;
  Body body = resolve(pipeline, call, nullptr, 0).body;
  const Region loops = body.loops;
  const std::span<const Coordinate> repeats = compact(pipeline, body);
  join_siblings(pipeline, body, call.sole_operands);
  const Stage& stage = map_stage(pipeline, body, call.given_seams);
  const Source& all =
      add_move(pipeline, pipeline.source(stage, stage.sizes), {loops.extents(), repeats});
  return add_reshape(pipeline, all, call.sizes);
}

const Source& add_copy(Pipeline& pipeline, const Source& input) {
  return pipeline.source(copy_stage(pipeline, input, fresh_identity()), input.sizes);
}

const Source& add_materialized(Pipeline& pipeline, const Source& input) {
  if (input.empty()) return input;
  return pipeline.source(forced_stage(pipeline, input, fresh_identity(), "materialize asks for it"),
                         input.sizes);
}

}  // namespace pleat::detail
