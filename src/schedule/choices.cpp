#include "schedule/choices.hpp"

#include <pleat/geometry/axes.hpp>

#include "loops/overlap.hpp"
#include "loops/target_names.hpp"
#include "support/threads.hpp"

namespace pleat::detail {
namespace {

constexpr const char* name = "hints";

std::size_t level_named(const std::string& target) {
  for (std::size_t level = current_level() + 1; level-- != 0;) {
    if (target == target_name(level)) return level;
  }
  std::string choices;
  for (const std::string& each : available_targets())
    choices += (choices.empty() ? "" : ", ") + each;
  fail(name, {"target ", target.c_str(), " is not one of those available here: ", choices.c_str()});
}

void require_one_for_each_axis(const char* field, Extents list, Extents sizes) {
  if (!list.empty() && list.size() != sizes.size())
    fail(name, {field, " ", list, " needs one entry for each axis of ", sizes});
}

Steering steering_for(const Hints& hints, Extents sizes, const Placement& to) {
  const auto [lowest, highest] = ends_of({to.data, 0, sizes, to.stride});
  Steering steering{.lowest = lowest, .highest = highest};
  std::ranges::transform(to.stride, steering.stride.begin(), magnitude);
  wrap_axes(name, hints.order, sizes.size());
  for (std::size_t place = 0; place != hints.order.size(); ++place) {
    const std::size_t axis = wrap_axis(name, hints.order[place], sizes.size());
    steering.place[axis] = static_cast<Index>(place);
    if (sizes[axis] > 1) steering.vector_axis = axis;
  }
  if (hints.vector_axis) {
    steering.vector_axis = wrap_axis(name, *hints.vector_axis, sizes.size());
    if (sizes.empty() || sizes[steering.vector_axis] == 1 ||
        (!hints.tile.empty() && hints.tile[steering.vector_axis] == 1)) {
      fail(name,
           {"vector_axis ", *hints.vector_axis, " has only one element in a tile of ", sizes});
    }
  }
  return steering;
}

}  // namespace

Choices::Choices(const Hints& hints, Extents sizes, const Placement& to)
    : tile(hints.tile), threads(hints.threads.value_or(0)) {
  require_one_for_each_axis("order", hints.order, sizes);
  require_one_for_each_axis("tile", tile, sizes);
  for (const Index extent : tile) {
    if (extent != dynamic) require_at_least(name, "each extent of tile", extent, 1);
  }
  if (hints.threads) check_thread_count(name, "threads", threads);
  if (threads > 1 && !has_threads())
    fail(name, {"threads is ", threads, ", but this build has no OpenMP"});
  if (!hints.target.empty()) level = level_named(hints.target);
  if (!hints.order.empty() || hints.vector_axis) steering = steering_for(hints, sizes, to);
}

}  // namespace pleat::detail
