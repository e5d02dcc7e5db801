#include "loops/line_tile.hpp"

#include <pleat/core/error.hpp>

#include "loops/copy.hpp"

namespace pleat::detail {

std::byte* LineTile::workspace(Index bytes) const {
  if (bytes > workspace_bytes()) fail("pleat", {"a routine has outgrown its workspace"});
  return workspace_.data();
}

/// The innermost loop, unless it is too short for a vector and another is longer.
std::size_t LineTile::batch_loop() const {
  constexpr Index long_enough = 16;
  std::size_t best = lines.depth - 1;
  for (std::size_t i = best; i-- != 0 && lines.loops[best].extent < long_enough;) {
    if (lines.loops[i].extent > lines.loops[best].extent) best = i;
  }
  return best;
}

BasicNest<2>::Loop LineTile::across() const {
  return lines.depth == 0 ? BasicNest<2>::Loop{1, {0, 0}} : lines.loops[batch_loop()];
}

void LineTile::for_each_batch(Index most_lines, FunctionRef<void(const LineBatch&)> visit) const {
  const auto [extent, stride] = across();
  BasicNest<2> outer = lines;
  if (lines.depth != 0) outer.loops[batch_loop()].extent = 1;
  const auto visit_run = [&, count = extent, step = stride](const BasicNest<2>::Addresses& at) {
    for (Index first = 0; first != count;) {
      const Index taken = std::min(most_lines, count - first);
      visit({advance(at[0], first, step[0]), advance(at[1], first, step[1]), taken, step[0],
             step[1]});
      first += taken;
    }
  };
  for_each_point(outer.active(), 2, outer.data, visit_run);
}

void LineTile::pack(const LineBatch& batch, const PackedLines& to) const {
  CopyNest nest = copy_nest(address_of(to.data), batch.from, lines.element_bytes[0]);
  nest.add({batch.count, {to.line_stride, batch.from_stride}});
  Index stride = to.element_stride;
  for (std::size_t i = taps.depth; i-- != 0; stride *= taps.loops[i].extent)
    nest.add({taps.loops[i].extent, {stride, taps.loops[i].stride[0]}});
  copy(nest);
}

void LineTile::unpack(const PackedLines& from, const LineBatch& batch) const {
  CopyNest nest =
      copy_nest(batch.to, advance(address_of(from.data), first_wanted, from.element_stride),
                lines.element_bytes[1]);
  nest.add({batch.count, {batch.to_stride, from.line_stride}});
  nest.add({wanted, {result_stride, from.element_stride}});
  copy(nest);
}

void LineTile::transform_each(Index alignment,
                              FunctionRef<void(const std::byte*, std::byte*)> transform) const {
  constexpr Index bytes_a_batch = Index{32} << 10U;
  const Index in_bytes = lines.element_bytes[0];
  const Index out_bytes = lines.element_bytes[1];
  const Index in_line = round_up(length * in_bytes, alignment);
  const Index out_line = round_up(results * out_bytes, alignment);
  const Index most = std::max<Index>(bytes_a_batch / (in_line + out_line), 1);
  const Index packed_bytes = round_up(most * in_line, cache_line);
  std::byte* const memory = workspace(packed_bytes + most * out_line);
  const auto is_aligned = [alignment](Address first, Index stride) {
    return (first | static_cast<Address>(stride)) % static_cast<Address>(alignment) == 0;
  };
  const bool reads_dense =
      taps.depth == 0 || (taps.depth == 1 && taps.loops[0].stride[0] == in_bytes);
  const bool writes_dense = wanted == results && (results == 1 || result_stride == out_bytes);
  for_each_batch(most, [&](const LineBatch& batch) {
    PackedLines in{pointer_to(batch.from), batch.from_stride, in_bytes};
    if (!reads_dense || !is_aligned(batch.from, batch.from_stride)) {
      in = {memory, in_line, in_bytes};
      pack(batch, in);
    }
    const bool is_direct = writes_dense && is_aligned(batch.to, batch.to_stride);
    const PackedLines out = is_direct
                                ? PackedLines{pointer_to(batch.to), batch.to_stride, out_bytes}
                                : PackedLines{memory + packed_bytes, out_line, out_bytes};
    for (Index line = 0; line != batch.count; ++line)
      transform(in.data + line * in.line_stride, out.data + line * out.line_stride);
    if (!is_direct) unpack(out, batch);
  });
}

}  // namespace pleat::detail
