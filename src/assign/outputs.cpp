#include "assign/outputs.hpp"

#include <pleat/geometry/broadcast.hpp>
#include <pleat/graph/gradient.hpp>

#include "schedule/hazards.hpp"
#include "schedule/order.hpp"
#include "schedule/passes.hpp"
#include "stages/lower.hpp"
#include "support/target.hpp"

namespace pleat::detail {
namespace {

/// Says how `to` stands to the caches, if it places one of so many `results` like `root`.
void set_caching(Placement& to, const Stage& root, Index results = 1) {
  constexpr Index mebibyte = Index{1} << 20U;
  const WideIndex written = WideIndex{volume(root.sizes)} * root.element_bytes * results;
  // Large inputs push a smaller destination out of the last cache, too.
  to.stream = written >= least_streamed_bytes ||
              (written >= 2 * mebibyte && root.largest_read >= 24 * mebibyte);
  to.is_cold = to.stream || written >= least_cold_bytes;
}

void require_apart(std::span<const Output> outputs) {
  for (std::size_t later = 0; later != outputs.size(); ++later) {
    for (std::size_t earlier = 0; earlier != later; ++earlier) {
      const MemoryRef& a = outputs[earlier].destination;
      const MemoryRef& b = outputs[later].destination;
      if (a.data != nullptr && b.data != nullptr && may_share_memory(a, b))
        fail("assign", {"destinations ", earlier, " and ", later, " overlap"});
    }
  }
}

void with_joint_schedule(Pipeline& pipeline, std::span<const Output> outputs,
                         const Choices& choices, UseSchedule use) {
  require_apart(outputs);
  const auto targets = pipeline.array<Target>(outputs.size());
  Lowering lowering(pipeline);
  for (const Output& output : outputs) lowering.expect(output.value);
  std::size_t count = 0;
  const auto add = [&](const Output& output) {
    const MemoryRef& destination = output.destination;
    if (volume(destination.sizes) == 0) return;
    Target& target = targets[count++];
    target = {&stage_of(pipeline, lowering.result(output.value, destination.sizes)),
              checked_placement(destination)};
    set_caching(target.to, *target.stage, std::ssize(outputs));
  };
  const Output& leader = leading_output(outputs);
  add(leader);
  for (const Output& output : outputs) {
    if (&output != &leader) add(output);
  }
  Placement to = targets[0].to;
  to.stream = std::ranges::any_of(targets, [](const Target& target) { return target.to.stream; });
  Schedule schedule(pipeline.arena(), to);
  list_stages(pipeline, together_stage(pipeline, targets.first(count)), schedule);
  for (const Output& output : outputs) {
    if (output.destination.data != nullptr && volume(output.destination.sizes) != 0)
      avoid_joint_hazards(schedule, layout_of(output.destination), pipeline.arena());
  }
  plan_passes(pipeline, choices, schedule);
  use(schedule);
}

}  // namespace

void check_broadcast(Extents sizes, Extents destination) {
  if (!broadcasts_to(sizes, destination)) {
    fail("assign",
         {"a value of sizes ", sizes, " does not broadcast to the destination's ", destination});
  }
}

Placement checked_placement(const MemoryRef& destination) {
  if (volume(destination.sizes) == 0) return {};
  const Layout layout = layout_of(destination);
  if (may_overlap_itself(layout)) {
    fail("assign", {"the destination, of sizes ", destination.sizes, " and strides ",
                    Extents(destination.strides, destination.sizes.size()), ", overlaps itself"});
  }
  Placement to{layout.data};
  std::copy_n(layout.strides.begin(), layout.extents.size(), to.stride.begin());
  return to;
}

void with_schedule(Pipeline& pipeline, const Source& value, const Placement& to,
                   const Choices& choices, UseSchedule use) {
  const auto attempt = [&](const Source& source) {
    const Stage& root =
        choices.names_axes() ? stage_of(pipeline, source) : refined_stage(pipeline, source);
    Placement refined = refine(to, source.sizes, root.sizes);
    set_caching(refined, root);
    Schedule schedule(pipeline.arena(), refined);
    list_stages(pipeline, root, schedule);
    if (to.data != 0 && !avoid_hazards(schedule, refined, pipeline.arena())) return false;
    plan_passes(pipeline, choices, schedule);
    use(schedule);
    return true;
  };
  if (!attempt(value))
    attempt(stored_copy(pipeline, value, "the destination overlaps what it reads"));
}

void with_schedule(Pipeline& pipeline, std::span<const Output> outputs, const Hints& hints,
                   UseSchedule use) {
  for (const Output& output : outputs) {
    check_broadcast(output.value->sizes, output.destination.sizes);
    Differentiation::check_computable(output.value);
  }
  const Output& leader = leading_output(outputs);
  const Placement to = checked_placement(leader.destination);
  const Choices choices(hints, leader.destination.sizes, to);
  if (volume(leader.destination.sizes) == 0) return;
  const LevelScope scope(choices.level);
  if (outputs.size() > 1) return with_joint_schedule(pipeline, outputs, choices, use);
  with_schedule(pipeline, Lowering(pipeline).only_result(leader.value, leader.destination.sizes),
                to, choices, use);
}

const Output& leading_output(std::span<const Output> outputs) {
  return *std::ranges::max_element(
      outputs, {}, [](const Output& output) { return volume(output.destination.sizes); });
}

}  // namespace pleat::detail
