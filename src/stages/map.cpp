// The stage that runs one kernel, and the ways to make a stage of any source.

#include "graph/run_body.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

const char* name_of(const Body& body) {
  if (body.operation.reducer != nullptr) return body.contracts ? "contract" : "reduce";
  return body.operation.kernel == nullptr ? "copy" : "map";
}

class BodyStage final : public Stage {
 public:
  BodyStage(Graph& graph, const Body& nest, Identity id, bool is_costly)
      : Stage(name_of(nest), {id, {}}, nest.element_bytes), body_(nest) {
    body_.analyse(graph);
    body = &body_;
    sizes = body_.output_sizes();
    grain = body_.grain;
    grain.whole &= first_axes(body_.outputs);
    reads = static_cast<double>(body_.taps());
    costly = is_costly;
    largest_read = body_.largest_read;
    set_inputs(body_.inputs(graph));
    if (body_.operation.kernel == nullptr && body_.feeds.empty()) {
      const Form& address = body_.links[0].forms[0];
      memory =
          &graph.make<Placement>(Placement{static_cast<Address>(address.origin), address.step});
    }
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    run_body(worker, *this, body_, body_.with_taps(region), to, false);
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

Stage& copy_stage(Graph& graph, const Source& source, Identity identity, AxisSet unsplittable = 0) {
  const std::array operands{&source};
  const BodyRequest request{{}, source.element_bytes, operands, source.sizes, 0, unsplittable};
  return body_stage(graph, resolve(graph, request).body, identity, false);
}

/// A copy that is stored even if the source is memory already.
Stage& forced_stage(Graph& graph, const Source& source, Identity identity, const char* reason) {
  Stage& stage = copy_stage(graph, source, identity);
  stage.memory = nullptr;
  stage.must_store = reason;
  return stage;
}

}  // namespace

Stage& body_stage(Graph& graph, const Body& body, Identity identity, bool costly) {
  return graph.make<BodyStage>(graph, body, identity, costly);
}

const Stage& refined_stage(Graph& graph, const Source& source) {
  const Source& plain = source.kind == Source::Kind::reshaped ? *source.input : source;
  std::array<std::size_t, max_axes> owners{};
  if (plain.kind == Source::Kind::stage && match_axes(source.sizes, plain.sizes, owners))
    return *plain.stage;
  return copy_stage(graph, source, fresh_identity());
}

const Stage& stored_stage(Graph& graph, const Source& source, const char* reason) {
  Stage& stage = copy_stage(graph, source, fresh_identity(), ~AxisSet{0});
  if (stage.memory == nullptr) stage.must_store = reason;
  return stage;
}

const Source& stored_copy(Graph& graph, const Source& source, const char* reason) {
  const Stage& stored = forced_stage(graph, source, fresh_identity(), reason);
  return graph.source(copy_stage(graph, graph.source(stored, source.sizes), fresh_identity()),
                      source.sizes);
}

const Source& add_map(Graph& graph, const Fused& body) {
  if (volume(body.sizes) == 0) return graph.empty(body.element_bytes, body.sizes);
  if (body.kernel == nullptr) return graph.operand(body.operands[0], body.sizes);
  const ResolvedBody resolved = resolve(graph, body, nullptr, 0);
  return graph.source(body_stage(graph, resolved.body, fresh_identity(), false), body.sizes);
}

const Source& add_shared(Graph& graph, const Source& input, Identity identity, bool whole) {
  if (input.empty() || (input.kind == Source::Kind::memory && !whole)) return input;
  const Stage& stage = whole ? forced_stage(graph, input, identity, "materialize asks for it")
                             : copy_stage(graph, input, identity);
  return graph.source(stage, input.sizes);
}

}  // namespace pleat::detail
