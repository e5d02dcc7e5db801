// The stage that runs one kernel, and the ways to make a stage of any source.

#include "run/run_body.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

const char* name_of(const Body& body) {
  if (body.operation.reducer != nullptr) return body.contracts ? "contract" : "reduce";
  return body.operation.kernel == nullptr ? "copy" : "map";
}

class BodyStage final : public Stage {
 public:
  BodyStage(Pipeline& pipeline, const Body& nest, Identity id, bool is_costly)
      : Stage(name_of(nest), {id, {}}, nest.element_bytes), body_(nest) {
    body_.analyse(pipeline);
    body = &body_;
    is_nest = true;
    sizes = body_.output_sizes();
    grain = body_.grain;
    grain.whole &= first_axes(body_.outputs);
    reads = static_cast<double>(body_.taps());
    costly = is_costly;
    largest_read = body_.largest_read;
    set_inputs(body_.inputs(pipeline));
    if (body_.operation.kernel == nullptr && body_.feeds.empty()) {
      const Form& address = body_.links[0].forms[0];
      memory =
          &pipeline.make<Placement>(Placement{static_cast<Address>(address.origin), address.step});
    }
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    run_body(worker, *this, body_, body_.with_taps(region), to, false);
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
    return Placement{static_cast<Address>(address.at(region)), address.step};
  }

  Region footprint(std::size_t input, const Region& region) const override {
    return body_.feeds[input].footprint(body_.with_taps(region));
  }

  void for_each_nest(const Region& region, NestVisitor visit) const override {
    visit(body_, body_.with_taps(region));
  }

  Index scratch_bytes(Index capacity) const override { return body_scratch_bytes(body_, capacity); }

 private:
  Body body_;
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

/// Shrinks a map to its distinct values: drops each loop that nothing moves along, and makes one
/// loop of overlapping windows. Returns the move back to the old loops.
std::span<const Coordinate> compact(Pipeline& pipeline, Body& body) {
  const std::size_t rank = body.loops.rank;
  Axes& extent = body.loops.extent;
  const auto source = pipeline.array<Coordinate>(rank);
  for (std::size_t i = 0; i != rank; ++i) {
    const auto moves = [i](const Link& link) {
      return std::ranges::any_of(link.forms, [i](const Form& form) { return form.step[i] != 0; });
    };
    if (std::ranges::none_of(body.links, moves)) extent[i] = 1;
    if (extent[i] != 1) source[i] = along(i);
  }
  for (std::size_t block = 0; block != rank; ++block) {
    for (std::size_t tap = 0; tap != rank && source[block].tap_step == 0; ++tap) {
      if (tap == block || extent[block] == 1 || extent[tap] == 1 || source[tap].tap_step != 0)
        continue;
      const std::optional<Index> step = body.window_step(block, tap);
      if (!step || *step == extent[tap]) continue;
      source[block] = {0, *step, 1, source[block].axis, source[tap].axis};
      source[tap] = {};
      extent[block] = (extent[block] - 1) * *step + std::exchange(extent[tap], 1);
      for (const Link& link : body.links) {
        for (Form& form : link.forms) form.step[block] = std::exchange(form.step[tap], 0);
      }
    }
  }
  return source;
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
  const ResolvedBody resolved = resolve(pipeline, call, nullptr, 0);
  return pipeline.source(body_stage(pipeline, resolved.body, fresh_identity(), false), call.sizes);
}

const Source& add_compact_map(Pipeline& pipeline, const Call& call) {
  if (volume(call.sizes) == 0) return pipeline.empty(call.element_bytes, call.sizes);
  Body body = resolve(pipeline, call, nullptr, 0).body;
  const Region loops = body.loops;
  const std::span<const Coordinate> repeats = compact(pipeline, body);
  const Stage& stage = body_stage(pipeline, body, fresh_identity(), false);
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
