// The entry points: from the planner's table to a schedule.

#include <pleat/plan/run.hpp>

#include "schedule/direct.hpp"
#include "schedule/hazards.hpp"
#include "schedule/overlap.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

/// Up to here one thread does all the work, so there is nothing to schedule.
constexpr Index most_unscheduled = Index{1} << 17U;

Placement checked_placement(const MemoryRef& destination) {
  const Axes strides = byte_strides(destination, destination.sizes.size());
  Placement to{address_of(destination.data)};
  std::copy_n(strides.begin(), destination.sizes.size(), to.stride.begin());
  if (may_overlap_itself(
          {to.data, destination.element_bytes, destination.sizes, to.stride.data()})) {
    fail("assign", {"the destination, of sizes ", destination.sizes, " and strides ",
                    Extents(destination.strides, destination.sizes.size()), ", overlaps itself"});
  }
  return to;
}

/// Whether the destination would be gone from the last cache before anything could read it there.
bool is_worth_streaming(const Stage& root) {
  constexpr Index mebibyte = Index{1} << 20U;
  const Index written = volume(root.sizes) * root.element_bytes;
  return written >= 12 * mebibyte || (written >= 2 * mebibyte && root.largest_read >= 24 * mebibyte);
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
    Placement refined = refine(to, value.sizes, root.sizes);
    refined.stream = is_worth_streaming(root);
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
  if (count <= most_unscheduled && assign_directly(destination, value)) return;
  const Placement to = checked_placement(destination);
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
