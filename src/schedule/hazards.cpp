#include "schedule/hazards.hpp"

#include <ranges>

#include "graph/body.hpp"

namespace pleat::detail {
namespace {

/// What a stage, with its inputs, reads of the destination.
enum class Reads : std::uint8_t {
  nothing,
  /// For each element, only the destination's element at the same coordinates.
  in_place,
  elsewhere
};

bool is_identity(const Link& link, const Body& body) {
  if (!std::ranges::equal(link.stage->sizes, body.loops.extents())) return false;
  for (std::size_t axis = 0; axis != link.forms.size(); ++axis) {
    Axes step{};
    step[axis] = body.loops.extent[axis] == 1 ? 0 : 1;
    if (link.forms[axis].step != step) return false;
  }
  return true;
}

Layout layout_of(const Link& memory, const Body& body) {
  const Form& address = memory.forms[0];
  return {static_cast<Address>(address.origin), memory.element_bytes, body.loops.extents(),
          address.step.data()};
}

bool reads_memory_of(const Layout& destination, const Body& body) {
  return std::ranges::any_of(body.links, [&](const Link& link) {
    return link.stage == nullptr && may_overlap(layout_of(link, body), destination);
  });
}

class HazardFinder {
 public:
  HazardFinder(Schedule& schedule, const Placement& to, std::pmr::memory_resource& arena)
      : schedule_(schedule),
        destination_{to.data, schedule.root().stage->element_bytes, schedule.root().stage->sizes,
                     to.stride.data()},
        found_(&arena) {}

  bool run() {
    // The root's pass is listed in a buffer that storing a stage does not touch.
    for (Entry* entry : std::views::reverse(schedule_.root_pass())) {
      Reads reads = classify(*entry->stage);
      if (reads != Reads::nothing &&
          entry->footprint.volume() <= volume(destination_.extents) / 2 && entry->stage->costly) {
        Schedule::store(*entry, "it reads the destination");
        reads = Reads::nothing;
      }
      if (reads != Reads::nothing) found_[entry->stage->identity] = reads;
    }
    return of(*schedule_.root().stage) != Reads::elsewhere;
  }

 private:
  Reads of(const Stage& stage) const {
    const auto place = found_.find(stage.identity);
    return place == found_.end() ? Reads::nothing : place->second;
  }

  Reads classify(const Stage& stage) const {
    const Body* body = stage.body;
    if (body == nullptr) {
      const auto is_safe = [this](const Input& input) {
        return of(*input.stage) == Reads::nothing;
      };
      return std::ranges::all_of(stage.inputs, is_safe) ? Reads::nothing : Reads::elsewhere;
    }
    const bool aligned =
        body->operation.reducer == nullptr && std::ranges::equal(stage.sizes, destination_.extents);
    Reads worst = Reads::nothing;
    for (const Link& link : body->links) {
      Reads reads = Reads::nothing;
      if (link.stage != nullptr) {
        reads = of(*link.stage);
        if (reads == Reads::in_place && !(aligned && is_identity(link, *body)))
          reads = Reads::elsewhere;
      } else {
        const Layout read = layout_of(link, *body);
        if (may_overlap(read, destination_)) {
          reads = aligned && coincide(read, destination_) ? Reads::in_place : Reads::elsewhere;
        }
      }
      worst = std::max(worst, reads);
    }
    return worst;
  }

  Schedule& schedule_;
  Layout destination_;
  std::pmr::unordered_map<Identity, Reads> found_;
};

}  // namespace

bool avoid_hazards(Schedule& schedule, const Placement& to, std::pmr::memory_resource& arena) {
  return HazardFinder(schedule, to, arena).run();
}

void store_readers_of(std::span<const Layout> destinations, Schedule& schedule,
                      std::pmr::memory_resource& arena) {
  std::pmr::vector<bool> reads(schedule.entries().size(), false, &arena);
  const auto is_reader = [&](const Input& input) -> bool {
    return reads[schedule.entry(*input.stage).place];
  };
  for (const Entry* entry : std::views::reverse(schedule.entries())) {
    const Stage& stage = *entry->stage;
    const auto is_read = [&](const Layout& destination) {
      return stage.body != nullptr && reads_memory_of(destination, *stage.body);
    };
    reads[entry->place] =
        entry->stored == nullptr && (std::ranges::any_of(stage.inputs, is_reader) ||
                                     std::ranges::any_of(destinations, is_read));
  }
  for (const Input& result : schedule.root().stage->inputs) {
    if (is_reader(result)) Schedule::store(schedule.entry(*result.stage), "it reads a destination");
  }
}

}  // namespace pleat::detail
