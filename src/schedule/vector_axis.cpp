#include "schedule/vector_axis.hpp"

namespace pleat::detail {
namespace {

/// In a longer row, starting each row and folding across its lanes cost little.
constexpr Index most_columns_in_planes = 40;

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

/// Whether the stage would have to interleave: it joins parts along its last axis, reads rows that
/// run along `axis`, or pairs the two axes of different operands, as a table of distances does.
bool puts_together(const Stage& stage, std::size_t axis) {
  const std::size_t last = fastest_axis(stage.sizes);
  if (!stage.is_nest) {
    return std::ranges::any_of(stage.inputs, [&](const Input& part) {
      const Extents sizes = part.stage->sizes;
      return !part.buffered && sizes.size() == stage.sizes.size() &&
             sizes[last] != stage.sizes[last];
    });
  }
  const bool fills_register_tile =
      stage.body->contracts() && stage.sizes[last] * stage.element_bytes % cache_line == 0;
  const auto has_both = [&](const Link& link) {
    return link.moves_with(axis) && link.moves_with(last);
  };
  if (!fills_register_tile && std::ranges::none_of(stage.body->links, has_both)) return true;
  return std::ranges::any_of(stage.body->links, [axis](const Link& link) {
    if (link.stage == nullptr) return magnitude(link.forms[0].step[axis]) == link.element_bytes;
    return !link.forms.empty() &&
           magnitude(link.forms[fastest_axis(link.stage->sizes)].step[axis]) == 1;
  });
}

/// Whether it is a product over windows that are not short. Its register tiles want those in rows.
bool is_banded_product(const Member& member) {
  const Body* const body = member.entry->stage->body;
  if (body == nullptr || !body->contracts()) return false;
  const auto has_band = [&loops = body->loops](const Form& form) {
    for (std::size_t band = 0; band != loops.rank; ++band) {
      if (form.step[band] == 0 || loops.extent[band] <= longest_short_axis) continue;
      for (std::size_t i = 0; i != loops.rank; ++i) {
        const Index shift = magnitude(form.step[i] / form.step[band]);
        if (i != band && shift != 0 && shift < loops.extent[band]) return true;
      }
    }
    return false;
  };
  return std::ranges::any_of(
      body->links, [&](const Link& link) { return std::ranges::any_of(link.forms, has_band); });
}

bool planes_pay(std::span<const Member> members, Index longest_last) {
  // Planes may cost a de-interleave of memory at the start, and an interleave at the end.
  constexpr int least_spared = 2;
  int spared = 0;
  for (const Member& member : members) {
    const Stage& reader = *member.entry->stage;
    for (std::size_t i = 0; reader.body != nullptr && i != reader.inputs.size(); ++i) {
      const Entry* const input = member.entry->inputs[i];
      if (input == nullptr || !input->is_computed_by_readers() || !reader.inputs[i].buffered)
        continue;
      const std::optional<std::size_t> axis = axis_before_planes(*input->stage, longest_last);
      if (axis && takes_apart(*reader.body, reader.body->feeds[i])) ++spared;
      if (axis && puts_together(*input->stage, *axis)) ++spared;
    }
  }
  return spared >= least_spared;
}

}  // namespace

Index choose_planes(std::span<const Member> members) {
  if (!planes_pay(members, most_columns_in_planes)) return 0;
  if (std::ranges::none_of(members, is_banded_product)) return most_columns_in_planes;
  return planes_pay(members, longest_short_axis) ? longest_short_axis : 0;
}

}  // namespace pleat::detail
