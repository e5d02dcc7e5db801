#include "stages/joining_map.hpp"

#include "loops/joined_rows.hpp"
#include "run/worker.hpp"

namespace pleat::detail {
namespace {

/// A copy has no kernel, so it borrows one whose term is its operand.
Operation as_map(const Body& part) {
  if (part.operation.work == Work::map) return part.operation;
  const ElementType word{static_cast<std::uint8_t>(part.element_bytes), Encoding::signed_integer};
  return {Work::map, &reducer_for({FoldKind::maximum, word}).bare};
}

bool fills_vectors(const Operation& map, Index length) {
  return length >= map.kernel->loops[level_count - 1].lanes;
}

bool is_short_map(const Stage& part, std::size_t axis) {
  return part.is_nest && part.inputs.empty() && !part.body->operation.folds() &&
         part.element_bytes <= bytes_of<Index> &&
         fills_vectors(as_map(*part.body), part.sizes[axis]);
}

/// What a part's link reads at the loops of the map, if the part came first in the join.
Link link_through(Pipeline& pipeline, const Link& own, const Feed& join, std::size_t loops) {
  Form& address = pipeline.make<Form>(Form{own.forms[0].origin});
  for (std::size_t axis = 0; axis != join.forms.size(); ++axis)
    address.add(join.forms[axis], own.forms[0].step[axis], loops);
  return {nullptr, own.element_bytes, {&address, 1}};
}

}  // namespace

const JoiningMap* JoiningMap::of(Pipeline& pipeline, const Body& map) {
  if (map.operation.work != Work::map || map.feeds.size() != 1) return nullptr;
  const Feed& feed = map.feeds[0];
  const Stage& join = *feed.stage;
  // Parts that all lie in memory are read in place, piece by piece.
  const auto lies_in_memory = [](const Input& part) { return part.stage->memory != nullptr; };
  if (join.part_starts.empty() || join.inputs.size() > most_row_parts ||
      std::ranges::all_of(join.inputs, lies_in_memory))
    return nullptr;
  const std::size_t axis = join.joined_axis;
  const std::optional<std::size_t> loop = feed.loop_along(axis);
  const Index length = join.sizes[axis];
  const auto is_staged = [](const Link& link) { return link.stage != nullptr; };
  if (!loop || map.loops.extent[*loop] != length || !fills_vectors(map.operation, length) ||
      length > longest_joined_row_bytes / join.element_bytes || feed.is_read_again(map.loops) ||
      std::ranges::count_if(map.links, is_staged) != 1)
    return nullptr;

  const auto links = pipeline.array<Link>(max_operands);
  const auto parts = pipeline.array<RowPart>(join.inputs.size());
  std::size_t count = map.links.size();
  std::ranges::copy(map.links, links.begin());
  for (std::size_t i = 0; i != parts.size(); ++i) {
    const Stage& part = *join.inputs[i].stage;
    if (!is_short_map(part, axis) || count + part.body->links.size() > max_operands) return nullptr;
    parts[i] = {as_map(*part.body), count, part.sizes[axis]};
    for (const Link& link : part.body->links)
      links[count++] = link_through(pipeline, link, feed, map.loops.rank);
  }
  const auto buffer = std::ranges::find_if(links, is_staged);
  *buffer = {nullptr, join.element_bytes, pipeline.array<Form>(1)};
  buffer->forms[0].step[*loop] = join.element_bytes;
  const auto has_gaps = [&](const Link& link) {
    return link.moves_with(*loop) && link.forms[0].step[*loop] != link.element_bytes;
  };
  if (std::ranges::any_of(links.first(count), has_gaps)) return nullptr;

  Body body = map;
  body.links = links.first(count);
  body.operation.joined = &pipeline.make<JoinedRow>(
      JoinedRow{static_cast<std::size_t>(buffer - links.begin()) + 1, parts});
  body.analyse(pipeline);
  return &pipeline.make<JoiningMap>(JoiningMap{body, &join, *loop});
}

bool JoiningMap::can_fill(const Worker& worker, const Region& region, const Placement& to) const {
  const auto is_held = [&](const Stage& stage) { return worker.entry(stage).role != Role::pulled; };
  return region.extent[loop] == body.loops.extent[loop] && to.stride[loop] == body.element_bytes &&
         !worker.is_steered() && !is_held(*join) &&
         std::ranges::none_of(join->inputs,
                              [&](const Input& part) { return is_held(*part.stage); });
}

}  // namespace pleat::detail
