// The entry points: from the planner's table to a schedule.

#include <pleat/plan/run.hpp>

#include "schedule/hazards.hpp"
#include "schedule/overlap.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

/// A larger destination would only push its own operands out of the last cache.
constexpr Index least_streamed_bytes = Index{12} << 20U;
/// Up to here one thread does all the work, so there is nothing to schedule.
constexpr Index most_unscheduled = Index{1} << 17U;

/// The strides of `memory` in bytes, as broadcast to `rank` axes.
Axes byte_strides(const MemoryRef& memory, std::size_t rank) {
  Axes strides;
  const std::size_t lead = rank - memory.sizes.size();
  for (std::size_t axis = 0; axis != rank; ++axis) {
    const bool moves = axis >= lead && memory.sizes[axis - lead] != 1;
    strides[axis] = moves ? memory.strides[axis - lead] * memory.element_bytes : 0;
  }
  return strides;
}

Placement checked_placement(const MemoryRef& destination) {
  const Axes strides = byte_strides(destination, destination.sizes.size());
  Placement to{address_of(destination.data)};
  std::copy_n(strides.begin(), destination.sizes.size(), to.stride.begin());
  if (may_overlap_itself(
          {to.data, destination.element_bytes, destination.sizes, to.stride.data()})) {
    fail("assign", {"the destination, of sizes ", destination.sizes, " and strides ",
                    Extents(destination.strides, destination.sizes.size()), ", overlaps itself"});
  }
  to.stream = volume(destination.sizes) >= least_streamed_bytes / destination.element_bytes;
  return to;
}

/// Runs a kernel whose operands are all plain memory without building a graph, if that is safe.
bool sweep_directly(const MemoryRef& destination, const Placement& to, const Fused& value) {
  const Extents sizes = destination.sizes;
  const Layout written{to.data, destination.element_bytes, sizes, to.stride.data()};
  Nest nest;
  nest.arrays = 1;
  nest.data[0] = to.data;
  nest.element_bytes[0] = destination.element_bytes;
  for (const Operand& operand : value.operands) {
    if (operand.lower != nullptr || !operand.moves.empty()) return false;
    const Axes strides = byte_strides(operand.memory, sizes.size());
    const Layout read{address_of(operand.memory.data), operand.memory.element_bytes, sizes,
                      strides.data()};
    if (may_overlap(read, written) && !coincide(read, written)) return false;
    const std::size_t k = nest.arrays++;
    nest.data[k] = read.data;
    nest.element_bytes[k] = read.element_bytes;
    for (std::size_t axis = 0; axis != sizes.size(); ++axis)
      nest.loops[axis].stride[k] = strides[axis];
  }
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    nest.loops[axis].extent = sizes[axis];
    nest.loops[axis].stride[0] = to.stride[axis];
    nest.add(nest.loops[axis]);
  }
  sweep(nest, {value.kernel, value.term.data()});
  return true;
}

/// Schedules an assignment, and hands the schedule to `use`.
void with_schedule(const Placement& to, FunctionRef<const Source&(Graph&)> lower,
                   FunctionRef<void(Schedule&)> use) {
  // Enough for most small expressions, which then take nothing from the heap.
  alignas(cache_line) std::array<std::byte, Index{48} << 10U> buffer;
  Graph graph(buffer);
  const Source& source = lower(graph);
  const auto attempt = [&](const Source& value) {
    const Stage& root = refined_stage(graph, value);
    const Placement refined = refine(to, value.sizes, root.sizes);
    Schedule schedule(graph, root, refined);
    if (to.data != 0 && !avoid_hazards(schedule, refined, graph.arena())) return false;
    schedule.plan();
    use(schedule);
    return true;
  };
  if (!attempt(source))
    attempt(stored_copy(graph, source, "the destination overlaps what it reads"));
}

}  // namespace

void check_destination(const MemoryRef& destination) {
  if (volume(destination.sizes) != 0) checked_placement(destination);
}

bool may_share_memory(const MemoryRef& a, const MemoryRef& b) {
  const Axes a_strides = byte_strides(a, a.sizes.size());
  const Axes b_strides = byte_strides(b, b.sizes.size());
  return volume(a.sizes) != 0 && volume(b.sizes) != 0 &&
         may_overlap({address_of(a.data), a.element_bytes, a.sizes, a_strides.data()},
                     {address_of(b.data), b.element_bytes, b.sizes, b_strides.data()});
}

void assign_fused(const MemoryRef& destination, const Fused& value) {
  const Index count = volume(destination.sizes);
  if (count == 0) return;
  const Placement to = checked_placement(destination);
  if (count <= most_unscheduled && sweep_directly(destination, to, value)) return;
  with_schedule(
      to, [&](Graph& graph) -> const Source& { return add_map(graph, value); },
      [](Schedule& schedule) { schedule.run(); });
}

void read_fused(const MemoryRef& destination, const Fused& value, Extents origin) {
  std::array<Coordinate, max_rank> box{};
  for (std::size_t axis = 0; axis != origin.size(); ++axis) box[axis] = along(axis, origin[axis]);
  const MoveRef move{MoveRef::Kind::affine, destination.sizes, std::span(box).first(origin.size())};
  with_schedule(
      checked_placement(destination),
      [&](Graph& graph) -> const Source& { return add_move(graph, add_map(graph, value), move); },
      [](Schedule& schedule) { schedule.run(); });
}

Explanation explain_fused(const MemoryRef& destination, const Fused& value) {
  Explanation result{.target = target_name(), .text = "nothing to compute\n"};
  if (volume(destination.sizes) == 0) return result;
  with_schedule(
      checked_placement(destination),
      [&](Graph& graph) -> const Source& { return add_map(graph, value); },
      [&](Schedule& schedule) { result = schedule.explain(); });
  return result;
}

}  // namespace pleat::detail
