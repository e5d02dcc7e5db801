#include "schedule/memory.hpp"

#include <ranges>

#include "run/bounds.hpp"
#include "schedule/costs.hpp"
#include "schedule/group.hpp"

namespace pleat::detail {
namespace {

/// With a sweep's own stack, this keeps a thread within 2 MiB.
constexpr Index scratch_budget = (Index{2} << 20U) - (Index{128} << 10U);
constexpr Index largest_tile = Index{256} << 10U;
constexpr Index smallest_tile = Index{2} << 10U;
constexpr Index most_steps_to_visit = Index{1} << 22U;

/// Visits steps that need boxes as large as any step does. False if they are too many.
bool for_each_telling_step(const Pass& pass, FunctionRef<void(const Region&)> visit) {
  const Region& domain = pass.domain;
  const Tiles all(domain, pass.step);
  // A union of boxes that move linearly is largest in a corner.
  if (!pass.wraps && std::ranges::all_of(pass.members, [](const Member& member) {
        return member.edges.empty() || member.entry->stage->is_nest;
      })) {
    AxisSet cut = 0;
    for (std::size_t axis = 0; axis != domain.rank; ++axis)
      cut |= pass.step[axis] < domain.extent[axis] ? axis_bit(axis) : 0;
    for (AxisSet far = cut;; far = (far - 1) & cut) {
      Region corner{domain.rank, domain.origin, pass.step};
      for (std::size_t axis = 0; axis != domain.rank; ++axis) {
        if (contains(far, axis)) corner.origin[axis] = domain.end(axis) - pass.step[axis];
      }
      visit(corner);
      if (far == 0) return true;
    }
  }
  if (all.count() > most_steps_to_visit) return false;
  const Tiles tasks(domain, pass.task, 0, pass.head().footprint.rank);
  for (Index number = 0; number != tasks.count(); ++number) {
    const Region task = tasks[number];
    const Tiles steps(task, pass.step);
    for (Index step = 0; step != steps.count(); ++step) visit(steps[step]);
  }
  return true;
}

/// For each buffer, extents that hold its box in any step; or nothing, if that takes too long.
std::span<Region> largest_boxes(Pipeline& pipeline, const Pass& pass) {
  const auto boxes = pipeline.array<Region>(pass.members.size());
  const auto rooms = pipeline.array<Region>(pass.buffers.size());
  const bool is_done = for_each_telling_step(pass, [&](const Region& step) {
    infer_bounds(pass, step, boxes, [](const Entry&, Region&) {});
    for (std::size_t i = 0; i != rooms.size(); ++i) {
      const std::size_t member = pass.buffers[i].member;
      rooms[i].rank = pass.members[member].entry->footprint.rank;
      for (std::size_t axis = 0; axis != rooms[i].rank && !boxes[member].empty(); ++axis)
        rooms[i].extent[axis] = std::max(rooms[i].extent[axis], boxes[member].extent[axis]);
    }
  });
  return is_done ? rooms : std::span<Region>();
}

void lay_out_buffer(const Pass& pass, LineBuffer& buffer, const Region& room) {
  const Stage& stage = *pass.members[buffer.member].entry->stage;
  buffer.placement = pass.place_buffer(0, stage, room);
  Index bytes = stage.element_bytes;
  for (std::size_t axis = 0; axis != room.rank; ++axis)
    bytes = std::max(bytes, room.extent[axis] * buffer.placement.stride[axis]);
  buffer.bytes = round_up(std::max<Index>(bytes, 1), cache_line);
}

/// For each member: the first that is computed on its own and, through its tree, reads it.
std::span<std::size_t> last_reads(Pipeline& pipeline, const Pass& pass) {
  const auto last = pipeline.array<std::size_t>(pass.members.size());
  std::ranges::fill(last.subspan(1), last.size());
  auto buffer = pass.buffers.begin();
  for (std::size_t number = 0; number != last.size(); ++number) {
    const bool is_kept = buffer != pass.buffers.end() && buffer->member == number;
    if (is_kept) ++buffer;
    for (const Edge& edge : pass.members[number].edges)
      last[edge.producer] = std::min(last[edge.producer], is_kept ? number : last[number]);
  }
  return last;
}

}  // namespace

const Entry* lay_out_buffers(Pipeline& pipeline, Pass& pass) {
  const auto entry_of = [&](std::size_t i) { return pass.members[pass.buffers[i].member].entry; };
  const std::size_t count = pass.buffers.size();
  const std::span<const Region> rooms =
      pass.is_one_step() ? std::span<Region>() : largest_boxes(pipeline, pass);
  const auto room_of = [&](std::size_t i) -> const Region& {
    return rooms.empty() ? entry_of(i)->footprint : rooms[i];
  };
  const auto bytes_of_room = [&](std::size_t i) {
    return bytes_in(room_of(i), *entry_of(i)->stage);
  };
  std::size_t largest = 0;
  for (std::size_t i = 0; i != count; ++i) {
    if (bytes_of_room(i) > bytes_of_room(largest)) largest = i;
  }
  if (count != 0 && bytes_of_room(largest) > most_buffer_bytes) return entry_of(largest);

  const auto last = last_reads(pipeline, pass);
  Blocks blocks(pipeline.arena());
  const auto block_of = pipeline.array<std::size_t>(count);
  const auto ends = pipeline.array<Index>(count + 1);
  for (std::size_t i = 0; i != count; ++i) {
    LineBuffer& buffer = pass.buffers[i];
    lay_out_buffer(pass, buffer, room_of(i));
    block_of[i] = blocks.take(
        static_cast<double>(buffer.bytes),
        buffer.slides ? Blocks::forever : Blocks::Life{last[buffer.member], buffer.member});
    ends[block_of[i] + 1] = std::max(ends[block_of[i] + 1], buffer.bytes + red_zone_bytes);
  }
  for (std::size_t block = 0; block != count; ++block) ends[block + 1] += ends[block];
  for (std::size_t i = 0; i != count; ++i)
    pass.buffers[i].placement.data = static_cast<Address>(ends[block_of[i]]);
  pass.buffer_bytes = ends[count];
  return static_cast<double>(pass.buffer_bytes) > most_laid_out_bytes ? entry_of(largest) : nullptr;
}

void lay_out_stack(Pass& pass, std::span<StackNeed> needs) {
  for (Index capacity = largest_tile;; capacity = capacity * 3 / 4 / cache_line * cache_line) {
    pass.capacity = std::max(capacity, smallest_tile);
    StackNeed deepest_kept;
    for (const Member& member : std::views::reverse(pass.members)) {
      const Entry& entry = *member.entry;
      StackNeed own{round_up(entry.stage->scratch_bytes(pass.capacity), cache_line) +
                    red_zone_bytes};
      StackNeed deepest = &entry == &pass.head() && pass.cuts_taps() ? deepest_kept : StackNeed{};
      for (std::size_t i = 0; i != entry.inputs.size(); ++i) {
        const Entry* const input = entry.inputs[i];
        if (input == nullptr || !input->is_computed_by_readers()) continue;
        deepest.cover(needs[input->place]);
        if (!entry.stage->inputs[i].buffered && !input->held_back) continue;
        own.bytes += tile_bytes(*input, pass.capacity) + red_zone_bytes;
        ++own.tiles;
      }
      needs[entry.place] = {own.bytes + deepest.bytes, own.tiles + deepest.tiles};
      if (entry.role != Role::pulled) deepest_kept.cover(needs[entry.place]);
    }
    pass.stack_bytes = deepest_kept.bytes;
    pass.tiles = deepest_kept.tiles;
    if (pass.buffer_bytes + pass.stack_bytes <= scratch_budget || capacity <= smallest_tile) return;
  }
}

void share_temporaries(Pipeline& pipeline, Schedule& schedule) {
  const std::size_t count = schedule.passes.size();
  if (count == 1) return;
  const auto last_read = pipeline.array<std::size_t>(schedule.order.size());
  std::ranges::fill(last_read, count);
  Blocks blocks(pipeline.arena());
  for (std::size_t number = 0; number != count; ++number) {
    const Pass& pass = schedule.passes[number];
    for (const Member& member : pass.members) {
      for (const Entry* input : member.entry->inputs) {
        if (input != nullptr) last_read[input->place] = std::min(last_read[input->place], number);
      }
    }
    if (number == 0) continue;
    Entry& head = *pass.members[0].entry;
    const Index bytes = head.footprint.volume() * head.stage->element_bytes;
    head.home = blocks.take(static_cast<double>(bytes), {last_read[head.place], number});
    schedule.temporaries.resize(blocks.count());
    schedule.temporaries[head.home] = std::max(schedule.temporaries[head.home], bytes);
  }
}

}  // namespace pleat::detail
