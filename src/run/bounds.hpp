#pragma once

// Which box of each stage a step of a pass needs.
//
//   rows 8 to 15 of the head  ->  rows 7 to 16 of its input, of which 9 to 16 are new

#include "run/schedule.hpp"
#include "run/wrapping.hpp"

namespace pleat::detail {

/// `box` is of the stage, or for a plain nest, of all its loops.
inline Region read_by(const Stage& stage, std::size_t input, const Region& box) {
  return box.rank > stage.sizes.size() ? stage.body->feeds[input].footprint(box)
                                       : stage.footprint(input, box);
}

/// Grows `needed`, a box of an input, by what `box` of its reader reads. With `wraps`, both may
/// wrap.
inline void add_read(const Entry& reader, std::size_t input, const Region& box, bool wraps,
                     Region& needed) {
  if (!wraps) return needed.include(read_by(*reader.stage, input, box));
  for_each_unwrapped(box, reader.footprint, [&](const Region& part) {
    include_wrapping(needed, read_by(*reader.stage, input, part), reader.inputs[input]->footprint);
  });
}

/// The part of `needed` that a buffer lacks if it holds `held`. That is all of it, unless it has
/// only moved forward along one axis.
inline Region part_to_compute(const Region& held, const Region& needed) {
  if (held.empty() || needed.empty()) return needed;
  if (held.contains(needed)) return Region::none();
  std::size_t moved = needed.rank;
  for (std::size_t axis = 0; axis != needed.rank; ++axis) {
    if (held.origin[axis] == needed.origin[axis] && held.extent[axis] == needed.extent[axis])
      continue;
    if (moved != needed.rank || needed.origin[axis] < held.origin[axis]) return needed;
    moved = axis;
  }
  return needed.with(moved, std::max(held.end(moved), needed.origin[moved]), needed.end(moved));
}

/// Sets each member's box to the union of what its readers need for `step`. Before a member's own
/// inputs are asked, `narrow(member, box)` may shrink its box.
template <class Narrow>
void infer_bounds(const Pass& pass, const Region& step, std::span<Region> boxes,
                  const Narrow& narrow) {
  const std::span<const Member> members = pass.members;
  for (Region& box : boxes.first(members.size())) box.clear();
  boxes[0] = step;
  for (std::size_t number = 0; number != members.size(); ++number) {
    const Member& member = members[number];
    narrow(*member.entry, boxes[number]);
    if (boxes[number].empty()) continue;
    for (const Edge& edge : member.edges)
      add_read(*member.entry, edge.input, boxes[number], pass.wraps, boxes[edge.producer]);
  }
}

}  // namespace pleat::detail
