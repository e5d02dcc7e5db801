#include "stages/finished_folds.hpp"

#include "loops/finish.hpp"
#include "loops/unrolled_folds.hpp"
#include "run/body.hpp"

namespace pleat::detail {
namespace {

/// Null if a move skips some of the stage's values, which the map must not see.
const Stage* stage_under(const Source& source) {
  if (source.input == nullptr) return source.stage;
  const auto has_taps = [](const Coordinate& position) { return position.tap_step != 0; };
  const bool may_skip = volume(source.sizes) < volume(source.input->sizes) ||
                        std::ranges::any_of(source.coordinates, has_taps);
  return may_skip ? nullptr : stage_under(*source.input);
}

/// A long fold ends by joining partial results, and not with a sweep of its own.
bool takes_finish(const Stage& stage) {
  if (!stage.is_nest || stage.must_store != nullptr) return false;
  const Body& fold = *stage.body;
  return (fold.operation.work == Work::fold || fold.contracts()) &&
         fold.operation.finish == nullptr && !fold.is_long_fold() && !fold.is_deep_product();
}

/// Makes the moves of `source` on another stage.
const Source& moved_alike(Pipeline& pipeline, const Source& source, const Stage& stage) {
  if (source.input == nullptr) return pipeline.source(stage, source.sizes);
  const Source& input = moved_alike(pipeline, *source.input, stage);
  return source.kind == Source::Kind::reshaped
             ? add_reshape(pipeline, input, source.sizes)
             : add_move(pipeline, input, {source.sizes, source.coordinates});
}

}  // namespace

const Source* add_finish(Pipeline& pipeline, const Call& map) {
  if (map.operands.size() != 1 || map.sole_operands == 0 || map.given_seams != 0 ||
      map.kernel->scalar_function != nullptr)
    return nullptr;
  const Stage* const fold = stage_under(*map.operands[0]);
  if (fold == nullptr || !takes_finish(*fold) || fold->element_bytes != map.element_bytes)
    return nullptr;
  Body body = fold->body->clone(pipeline);
  body.operation.finish = &pipeline.make<Finish>(
      *map.kernel, pipeline.keep_bytes(map.scalars.data(), map.scalars.size()));
  // A loop of its own can write a large result past the cache, but not one that runs in place.
  if (volume(fold->sizes) >= least_streamed_bytes / map.element_bytes &&
      (body.taps() > most_unrolled_taps || !may_finish_in_registers(body.operation)))
    return nullptr;
  return &moved_alike(pipeline, *map.operands[0],
                      body_stage(pipeline, body, fresh_identity(), fold->costly));
}

}  // namespace pleat::detail
