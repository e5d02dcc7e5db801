#include "schedule/vector_axis.hpp"

namespace pleat::detail {
namespace {

/// The last of more than one element, or 0.
std::size_t fastest_axis(Extents sizes) {
  std::size_t axis = sizes.size();
  while (axis > 1 && sizes[axis - 1] == 1) --axis;
  return std::max<std::size_t>(axis, 1) - 1;
}

/// Whether the body would have to de-interleave a buffer of this feed.
bool takes_apart(const Body& body, const Feed& feed) {
  const std::size_t axis = fastest_axis(feed.stage->sizes);
  const std::size_t loop = fastest_axis(body.output_sizes());
  return body.outputs == 0 || body.loops.extent[loop] != feed.stage->sizes[axis] ||
         feed.forms[axis].step[loop] != 1;
}

/// Whether the stage would have to interleave: it joins parts along its last axis, or reads rows
/// that run along `axis`.
bool puts_together(const Stage& stage, std::size_t axis) {
  if (!stage.is_nest) {
    const std::size_t last = fastest_axis(stage.sizes);
    return std::ranges::any_of(stage.inputs, [&](const Input& part) {
      const Extents sizes = part.stage->sizes;
      return !part.buffered && sizes.size() == stage.sizes.size() &&
             sizes[last] != stage.sizes[last];
    });
  }
  return std::ranges::any_of(stage.body->links, [axis](const Link& link) {
    if (link.stage == nullptr) return magnitude(link.forms[0].step[axis]) == link.element_bytes;
    return !link.forms.empty() &&
           magnitude(link.forms[fastest_axis(link.stage->sizes)].step[axis]) == 1;
  });
}

}  // namespace

bool wants_planes(std::span<const Member> members) {
  // Planes may cost a de-interleave of memory at the start, and an interleave at the end.
  constexpr int least_spared = 2;
  int spared = 0;
  for (const Member& member : members) {
    const Stage& reader = *member.entry->stage;
    for (std::size_t i = 0; reader.body != nullptr && i != reader.inputs.size(); ++i) {
      const Entry* const input = member.entry->inputs[i];
      if (input == nullptr || !input->is_computed_by_readers() || !reader.inputs[i].buffered)
        continue;
      const std::optional<std::size_t> axis = axis_before_short_ones(*input->stage);
      if (axis && takes_apart(*reader.body, reader.body->feeds[i])) ++spared;
      if (axis && puts_together(*input->stage, *axis)) ++spared;
    }
  }
  return spared >= least_spared;
}

}  // namespace pleat::detail
