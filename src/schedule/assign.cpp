// The entry points that run or explain an assignment at once.

#include "loops/overlap.hpp"
#include "schedule/direct.hpp"
#include "schedule/outputs.hpp"

namespace pleat::detail {
namespace {

/// Up to here one thread does all the work, so there is nothing to schedule.
constexpr Index most_unscheduled = Index{1} << 17U;

/// Not inlined, so that a small assignment does not pay for its frame.
[[gnu::noinline]] void with_graph(FunctionRef<void(Graph&)> use) {
  // Enough for most small expressions, which then take nothing from the heap.
  alignas(cache_line) std::array<std::byte, Index{48} << 10U> buffer;
  Graph graph(buffer);
  use(graph);
}

constexpr auto run = [](Schedule& schedule) { schedule.run(); };

}  // namespace

void check_destination(const MemoryRef& destination) { checked_placement(destination); }

bool may_share_memory(const MemoryRef& a, const MemoryRef& b) {
  return volume(a.sizes) != 0 && volume(b.sizes) != 0 && may_overlap(layout_of(a), layout_of(b));
}

void assign_fused(const MemoryRef& destination, const Fused& value) {
  const Index count = volume(destination.sizes);
  if (count == 0) return;
  if (count <= most_unscheduled && assign_directly(destination, value)) return;
  const Placement to = checked_placement(destination);
  with_graph([&](Graph& graph) { with_schedule(graph, add_map(graph, value), to, {}, run); });
}

void assign_outputs(std::span<const Output> outputs, const Hints& hints) {
  if (outputs.size() == 1 && hints == Hints{})
    return assign_fused(outputs[0].destination, outputs[0].value);
  with_graph([&](Graph& graph) { with_schedule(graph, outputs, hints, run); });
}

void fill_fresh_outputs(std::span<const Output> outputs) {
  const auto is_alike = [&](const Output& output) {
    return std::ranges::equal(output.destination.sizes, outputs[0].destination.sizes);
  };
  if (std::ranges::all_of(outputs, is_alike)) return assign_outputs(outputs, {});
  for (const Output& output : outputs) assign_fused(output.destination, output.value);
}

void read_fused(const MemoryRef& destination, const Fused& value, Extents origin) {
  const Placement to = checked_placement(destination);
  with_graph([&](Graph& graph) {
    with_schedule(graph, add_box(graph, add_map(graph, value), origin, destination.sizes), to, {},
                  run);
  });
}

Explanation explain_outputs(std::span<const Output> outputs, const Hints& hints) {
  Explanation result = explain_nothing();
  with_graph([&](Graph& graph) {
    with_schedule(graph, outputs, hints, [&](Schedule& schedule) { result = schedule.explain(); });
  });
  return result;
}

}  // namespace pleat::detail
