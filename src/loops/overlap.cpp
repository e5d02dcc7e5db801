#include "loops/overlap.hpp"

#include <numeric>

namespace pleat::detail {
namespace {

/// Any multiple of `stride` from 0 to `most` times.
struct Step {
  Index stride;
  WideIndex most;
};

class Steps {
 public:
  void add(const Layout& layout) {
    for (std::size_t axis = 0; axis != layout.extents.size(); ++axis) {
      const Index stride = layout.strides[axis];
      if (layout.extents[axis] != 1 && stride != 0)
        steps_[count_++] = {magnitude(stride), layout.extents[axis] - 1};
    }
  }

  /// Longest stride first.
  std::span<Step> sorted() {
    const auto steps = std::span(steps_).first(count_);
    std::ranges::sort(steps, std::ranges::greater{}, &Step::stride);
    return steps;
  }

 private:
  std::array<Step, 2 * max_axes> steps_;
  std::size_t count_ = 0;
};

/// Searches for a sum of steps in `[low, high]`, and says yes once `budget` is spent.
bool can_reach(std::span<const Step> steps, WideIndex low, WideIndex high, int& budget) {
  if (steps.empty()) return low <= 0 && high >= 0;
  Step first{steps[0].stride, 0};
  for (; !steps.empty() && steps[0].stride == first.stride; steps = steps.subspan(1))
    first.most += steps[0].most;
  WideIndex rest = 0;
  Index common = first.stride;
  for (const Step& step : steps) {
    rest += step.stride * step.most;
    common = std::gcd(common, step.stride);
  }
  if (floor_div<WideIndex>(high, common) * common < low) return false;
  const WideIndex last = std::min(first.most, floor_div<WideIndex>(high, first.stride));
  for (WideIndex n = std::max<WideIndex>(0, ceil_div<WideIndex>(low - rest, first.stride));
       n <= last; ++n) {
    if (--budget < 0 || can_reach(steps, low - n * first.stride, high - n * first.stride, budget))
      return true;
  }
  return false;
}

constexpr int search_budget = 1000;

}  // namespace

Layout layout_of(const MemoryRef& memory, Extents sizes) {
  // Clearing the unused strides would take a tenth of the time of a small assignment.
  Layout layout;
  layout.data = address_of(memory.data);
  layout.element_bytes = memory.element_bytes;
  layout.extents = sizes;
  const std::size_t lead = sizes.size() - memory.sizes.size();
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    const bool moves = axis >= lead && memory.sizes[axis - lead] != 1;
    layout.strides[axis] = moves ? memory.strides[axis - lead] * memory.element_bytes : 0;
  }
  return layout;
}

std::pair<Address, Address> ends_of(const Layout& layout) {
  Address low = layout.data;
  Address high = layout.data;
  for (std::size_t axis = 0; axis != layout.extents.size(); ++axis) {
    Address& end = layout.strides[axis] < 0 ? low : high;
    end = advance(end, layout.extents[axis] - 1, layout.strides[axis]);
  }
  return {low, high};
}

bool may_overlap(const Layout& a, const Layout& b) {
  const auto [a_low, a_high] = ends_of(a);
  const auto [b_low, b_high] = ends_of(b);
  if (advance(a_high, 1, a.element_bytes) <= b_low || advance(b_high, 1, b.element_bytes) <= a_low)
    return false;
  Steps steps;
  steps.add(a);
  steps.add(b);
  // Counting up from the bottom of `a` and down from the top of `b`, the steps must meet.
  const WideIndex distance = WideIndex{b_high} - a_low;
  int budget = search_budget;
  return can_reach(steps.sorted(), distance - a.element_bytes + 1, distance + b.element_bytes - 1,
                   budget);
}

bool may_overlap_itself(const Layout& layout) {
  for (std::size_t axis = 0; axis != layout.extents.size(); ++axis) {
    if (layout.extents[axis] > 1 && layout.strides[axis] == 0) return true;
  }
  Steps all;
  all.add(layout);
  const std::span<Step> steps = all.sorted();
  // Two elements meet if some count of one step is undone by the shorter ones, taken either way.
  WideIndex shorter = 0;
  for (std::size_t i = steps.size(); i-- != 0;) {
    Step& step = steps[i];
    int budget = search_budget;
    for (WideIndex n = 1; n <= step.most && n * step.stride <= shorter; ++n) {
      const WideIndex target = shorter - n * step.stride;
      if (--budget < 0 || can_reach(steps.subspan(i + 1), target, target, budget)) return true;
    }
    shorter += step.stride * step.most;
    step.most *= 2;
  }
  return false;
}

bool coincide(const Layout& a, const Layout& b) {
  if (a.data != b.data || a.element_bytes != b.element_bytes) return false;
  for (std::size_t axis = 0; axis != a.extents.size(); ++axis) {
    if (a.extents[axis] != 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return true;
}

}  // namespace pleat::detail
