#include "schedule/tasks.hpp"

#include <numeric>

namespace pleat::detail {
namespace {

constexpr double operations = 1 << 18;
constexpr double most_operations = 1 << 23;
/// Below this many results, planning a tile takes as long as computing it.
constexpr double ample_results = 65536;

Axes task_extents(const Entry& head, const Placement& to, Extents asked) {
  const Stage& stage = *head.stage;
  const double results = std::max(
      {operations / stage.cost, std::min(ample_results, most_operations / stage.cost), 1.0});
  Axes task = choose_tile({head.footprint.extents(), head.footprint.rank, stage.grain, to.stride,
                           static_cast<Index>(results)});
  for (std::size_t axis = 0; axis != head.footprint.rank; ++axis) {
    const Index extent = head.footprint.extent[axis];
    const bool is_given = !asked.empty() && asked[axis] != dynamic;
    if (is_given) task[axis] = std::min(asked[axis], extent);
    if (!contains(stage.indivisible, axis)) continue;
    if (is_given && task[axis] != extent)
      fail("hints", {"tile ", asked, " cuts dim ", axis, ", along which ", stage.name, " runs"});
    task[axis] = extent;
  }
  return task;
}

}  // namespace

Tasks::Tasks(const Entry& head, const Placement& to, const Choices* choices)
    : whole_(head.footprint),
      steering_(choices != nullptr && choices->steering ? &*choices->steering : nullptr),
      extents_(task_extents(head, to, choices != nullptr ? choices->tile : Extents())),
      tiles_(whole_, extents_) {}

Region Tasks::operator[](Index number) const {
  if (steering_ == nullptr) return tiles_[number];
  std::array<std::size_t, max_axes> axes{};
  const auto inner_first = std::span(axes).first(whole_.rank);
  std::iota(inner_first.begin(), inner_first.end(), 0);
  std::ranges::sort(inner_first, std::ranges::greater{},
                    [this](std::size_t axis) { return std::pair(steering_->place[axis], axis); });
  Region task = whole_;
  for (const std::size_t axis : inner_first) number = tiles_.cut(task, axis, number);
  return task;
}

}  // namespace pleat::detail
