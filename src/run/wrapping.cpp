#include "run/wrapping.hpp"

#include <tuple>

namespace pleat::detail {

void include_wrapping(Region& box, const Region& other, const Region& whole) {
  if (other.empty()) return;
  if (box.empty()) box = other;
  for (std::size_t axis = 0; axis != box.rank; ++axis) {
    const Index period = whole.extent[axis];
    const auto hull = [&](Index shift, Index other_shift) {
      return std::pair(std::min(box.origin[axis] + shift, other.origin[axis] + other_shift),
                       std::max(box.end(axis) + shift, other.end(axis) + other_shift));
    };
    auto [first, end] = hull(0, 0);
    // A box that wraps is short, and one that is nearly whole is whole.
    const Index short_box = period / 3;
    if (end - first >= short_box && period < max_index / 4) {
      const auto around = other.origin[axis] < box.origin[axis] ? hull(0, period) : hull(period, 0);
      if (around.second - around.first < short_box) {
        std::tie(first, end) = around;
      } else if (end > whole.end(axis) || end - first > period - short_box) {
        std::tie(first, end) = std::pair(whole.origin[axis], whole.end(axis));
      }
    }
    box.set(axis, first, end);
  }
}

void for_each_unwrapped(const Region& box, const Region& whole,
                        FunctionRef<void(const Region&)> visit) {
  for (std::size_t axis = 0; axis != whole.rank; ++axis) {
    const Index seam = whole.end(axis);
    if (box.end(axis) <= seam) continue;
    if (box.origin[axis] < seam)
      for_each_unwrapped(box.with(axis, box.origin[axis], seam), whole, visit);
    const Index period = whole.extent[axis];
    const Index first = std::max(box.origin[axis], seam);
    return for_each_unwrapped(box.with(axis, first - period, box.end(axis) - period), whole, visit);
  }
  visit(box);
}

}  // namespace pleat::detail
