#include "schedule/hazards.hpp"

#include <ranges>

#include "schedule/order.hpp"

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
  HazardFinder(const Schedule& schedule, const Layout& destination,
               std::pmr::memory_resource& arena)
      : destination_(destination), found_(&arena) {
    std::pmr::vector<bool> is_in_root_pass(schedule.order.size(), false, &arena);
    is_in_root_pass[0] = true;
    for (const Entry* reader : schedule.order) {
      for (const Entry* input : reader->inputs) {
        if (is_in_root_pass[reader->place] && input != nullptr && input->role != Role::stored)
          is_in_root_pass[input->place] = true;
      }
    }
    for (Entry* entry : std::views::reverse(schedule.order)) {
      if (!is_in_root_pass[entry->place]) continue;
      Reads reads = classify(*entry->stage);
      if (reads != Reads::nothing && entry->place != 0 &&
          entry->footprint.volume() <= volume(destination_.extents) / 2 && entry->stage->costly) {
        store(*entry, "it reads the destination");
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
        !body->operation.folds() && std::ranges::equal(stage.sizes, destination_.extents);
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

  const Layout& destination_;
  std::pmr::unordered_map<Identity, Reads> found_;
};

}  // namespace

bool avoid_hazards(Schedule& schedule, const Placement& to, std::pmr::memory_resource& arena) {
  const Stage& root = *schedule.root().stage;
  const Layout destination{to.data, root.element_bytes, root.sizes, to.stride};
  const Reads reads = HazardFinder(schedule, destination, arena).of(root);
  schedule.reads_destination = reads != Reads::nothing;
  return reads != Reads::elsewhere;
}

void avoid_joint_hazards(Schedule& schedule, const Layout& destination,
                         std::pmr::memory_resource& arena) {
  const Stage& root = *schedule.root().stage;
  const HazardFinder finder(schedule, destination, arena);
  for (Entry* const input : schedule.root().inputs) {
    const Reads reads = finder.of(*input->stage);
    Entry& result = *input;
    if (reads == Reads::in_place && input->stage->memory == nullptr &&
        std::ranges::equal(destination.extents, root.sizes)) {
      result.held_back = true;
    } else if (reads != Reads::nothing) {
      store(result, "it reads a destination");
    }
  }
}

}  // namespace pleat::detail
