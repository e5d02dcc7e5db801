#include "schedule/choices.hpp"

#include <hwy/targets.h>

#include <ostream>
#include <pleat/geometry/axes.hpp>

#include "loops/reducer.hpp"
#include "support/threads.hpp"

namespace pleat {
namespace detail {
namespace {

constexpr const char* name = "hints";
/// OpenMP ends the process if it cannot make a thread.
constexpr int most_threads = 1024;

const char* name_of_level(std::size_t level) {
  const Kernel& any_kernel = reducer_for({FoldKind::sum, Accumulator::float32}).bare;
  return hwy::TargetName(any_kernel.loops[level].target);
}

std::size_t level_named(const std::string& target) {
  for (std::size_t level = current_level() + 1; level-- != 0;) {
    if (target == name_of_level(level)) return level;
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
  Steering steering{.lowest = to.data, .highest = to.data};
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    if (sizes[axis] <= 1) continue;
    Address& end = to.stride[axis] < 0 ? steering.lowest : steering.highest;
    end = advance(end, sizes[axis] - 1, to.stride[axis]);
    steering.stride[axis] = magnitude(to.stride[axis]);
  }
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

void print_list(std::ostream& out, Extents list) {
  for (std::size_t i = 0; i != list.size(); ++i)
    out << (i == 0 ? "{" : ", ") << std::to_string(list[i]);
  out << '}';
}

}  // namespace

const char* target_name() { return name_of_level(current_level()); }

Choices::Choices(const Hints& hints, Extents sizes, const Placement& to)
    : tile(hints.tile), threads(hints.threads.value_or(0)) {
  require_one_for_each_axis("order", hints.order, sizes);
  require_one_for_each_axis("tile", tile, sizes);
  for (const Index extent : tile) {
    if (extent != dynamic) require_at_least(name, "each extent of tile", extent, 1);
  }
  if (hints.threads) require_at_least(name, "threads", threads, 1);
  if (threads > most_threads)
    fail(name, {"threads must be at most ", most_threads, ", but is ", threads});
  if (threads > 1 && !has_threads())
    fail(name, {"threads is ", threads, ", but this build has no OpenMP"});
  if (!hints.target.empty()) level = level_named(hints.target);
  if (!hints.order.empty() || hints.vector_axis) steering = steering_for(hints, sizes, to);
}

}  // namespace detail

std::vector<std::string> available_targets() {
  std::vector<std::string> names;
  for (std::size_t level = detail::current_level() + 1; level-- != 0;) {
    if (names.empty() || names.back() != detail::name_of_level(level))
      names.emplace_back(detail::name_of_level(level));
  }
  return names;
}

std::ostream& operator<<(std::ostream& out, const Hints& hints) {
  const char* separator = "";
  const auto field = [&](const char* label) -> std::ostream& {
    return out << std::exchange(separator, ", ") << '.' << label << " = ";
  };
  out << '{';
  if (!hints.order.empty()) detail::print_list(field("order"), hints.order);
  if (hints.vector_axis) field("vector_axis") << std::to_string(*hints.vector_axis);
  if (!hints.tile.empty()) detail::print_list(field("tile"), hints.tile);
  if (hints.threads) field("threads") << std::to_string(*hints.threads);
  if (!hints.target.empty()) field("target") << '"' << hints.target << '"';
  return out << '}';
}

}  // namespace pleat
