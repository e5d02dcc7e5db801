// The entry points that run or explain an assignment at once.

#include <pleat/graph/gradient.hpp>

#include "assign/direct.hpp"
#include "assign/outputs.hpp"
#include "explain/explain.hpp"
#include "loops/overlap.hpp"
#include "run/execute.hpp"
#include "stages/lower.hpp"
#include "support/block_pool.hpp"

namespace pleat::detail {
namespace {

/// Up to here one thread does all the work, so there is nothing to schedule.
constexpr Index most_unscheduled = Index{1} << 17U;

/// Enough for most small expressions, which then take nothing from the heap. It is too much for the
/// stack, of which a thread may have only 128 KiB.
constexpr std::size_t first_arena_bytes = std::size_t{48} << 10U;
constinit BlockPool<first_arena_bytes, 64> first_arenas;

void with_pipeline(FunctionRef<void(Pipeline&)> use) {
  const auto release = [](void* memory) { first_arenas.release(memory); };
  const std::unique_ptr<void, decltype(release)> memory(first_arenas.take(first_arena_bytes));
  Pipeline pipeline({static_cast<std::byte*>(memory.get()), first_arena_bytes});
  use(pipeline);
}

auto run_in(Pipeline& pipeline) {
  return [&pipeline](const Schedule& schedule) { execute(pipeline, schedule); };
}

}  // namespace

void check_destination(const MemoryRef& destination) { checked_placement(destination); }

bool may_share_memory(const MemoryRef& a, const MemoryRef& b) {
  return volume(a.sizes) != 0 && volume(b.sizes) != 0 && may_overlap(layout_of(a), layout_of(b));
}

void assign_formula(const MemoryRef& destination, const FormulaRef& value) {
  if (!same(value.sizes, destination.sizes)) check_broadcast(value.sizes, destination.sizes);
  const Index count = volume(destination.sizes);
  if (count == 0) return;
  if (count <= most_unscheduled && assign_directly(destination, value)) return;
  for (const OperandRef& operand : value.operands) {
    if (operand.node != nullptr) Differentiation::check_computable(*operand.node);
  }
  const Placement to = checked_placement(destination);
  with_pipeline([&](Pipeline& pipeline) {
    with_schedule(pipeline, Lowering(pipeline).only_result(value, destination.sizes), to, {},
                  run_in(pipeline));
  });
}

void assign_outputs(Outputs outputs, const Hints& hints) {
  if (outputs.empty()) return;
  with_pipeline(
      [&](Pipeline& pipeline) { with_schedule(pipeline, outputs, hints, run_in(pipeline)); });
}

void read_box(const MemoryRef& destination, const Handle& value, Extents origin) {
  Differentiation::check_computable(value);
  const Placement to = checked_placement(destination);
  with_pipeline([&](Pipeline& pipeline) {
    const Source& all = Lowering(pipeline).only_result(value, value->sizes);
    with_schedule(pipeline, add_box(pipeline, all, origin, destination.sizes), to, {},
                  run_in(pipeline));
  });
}

void read_formula(void* element, const FormulaRef& value, Extents index) {
  if (read_directly(element, value, index)) return;
  static constexpr Axes ones = filled<max_axes>(1);
  read_box({element, value.arithmetic->type.bytes, Extents(ones).first(index.size()), ones.data()},
           nodes::map(value), index);
}

Explanation explain_outputs(std::span<const Output> outputs, const Hints& hints) {
  Explanation result = explain_nothing();
  with_pipeline([&](Pipeline& pipeline) {
    with_schedule(pipeline, outputs, hints,
                  [&](const Schedule& schedule) { result = explanation_of(schedule); });
  });
  return result;
}

}  // namespace pleat::detail
