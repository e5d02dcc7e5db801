#include "schedule/hazards.hpp"

#include <ranges>

#include "run/body.hpp"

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

class HazardFinder {
 public:
  HazardFinder(Schedule& schedule, const Layout& destination, std::pmr::memory_resource& arena)
      : schedule_(schedule), destination_(destination), found_(&arena) {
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
  }

  Reads of(const Stage& stage) const {
    const auto place = found_.find(stage.identity);
    return place == found_.end() ? Reads::nothing : place->second;
  }

 private:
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
        const Layout read = link.layout(body->loops);
        if (may_overlap(read, destination_)) {
          reads = aligned && coincide(read, destination_) ? Reads::in_place : Reads::elsewhere;
        }
      }
      worst = std::max(worst, reads);
    }
    return worst;
  }

  Schedule& schedule_;
  const Layout& destination_;
  std::pmr::unordered_map<Identity, Reads> found_;
};

}  // namespace

bool avoid_hazards(Schedule& schedule, const Placement& to, std::pmr::memory_resource& arena) {
  const Stage& root = *schedule.root().stage;
  const Layout destination{to.data, root.element_bytes, root.sizes, to.stride};
  return HazardFinder(schedule, destination, arena).of(root) != Reads::elsewhere;
}

void avoid_joint_hazards(Schedule& schedule, const Layout& destination,
                         std::pmr::memory_resource& arena) {
  const Stage& root = *schedule.root().stage;
  const HazardFinder finder(schedule, destination, arena);
  for (const Input& input : root.inputs) {
    const Reads reads = finder.of(*input.stage);
    Entry& result = schedule.entry(*input.stage);
    if (reads == Reads::in_place && input.stage->memory == nullptr &&
        std::ranges::equal(destination.extents, root.sizes)) {
      result.held_back = true;
    } else if (reads != Reads::nothing) {
      Schedule::store(result, "it reads a destination");
    }
  }
}

}  // namespace pleat::detail
