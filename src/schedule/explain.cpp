#include <hwy/targets.h>

#include <ostream>
#include <ranges>

#include "graph/body.hpp"
#include "schedule/schedule.hpp"
#include "support/text.hpp"

namespace pleat {
namespace detail {
namespace {

bool is_vectorized(const Stage& stage) {
  const Kernel* kernel = stage.body == nullptr ? nullptr : stage.body->operation.kernel;
  return !stage.lane_by_lane && (kernel == nullptr || kernel->scalar_function == nullptr);
}

}  // namespace

const char* target_name() {
  const Kernel& any_kernel = reducer_for({FoldKind::sum, Accumulator::float32}).bare;
  return hwy::TargetName(any_kernel.loops[current_level()].target);
}

Explanation Schedule::explain() {
  Explanation result;
  result.target = target_name();
  std::string passes;
  Index number = 0;
  for (Entry* entry : order_) entry->earlier_work = 0;
  for (Entry* entry : std::views::reverse(order_)) {
    if (!entry->footprint.empty() && !is_vectorized(*entry->stage)) result.vectorized = false;
    if (entry != &root() && entry->stored == nullptr) continue;
    passes += join_phrases({"pass ", ++number});
    if (entry == &root()) {
      passes += " writes the destination\n";
    } else {
      const Index bytes = entry->footprint.volume() * entry->stage->element_bytes;
      result.temporary_bytes = checked_index("explain", WideIndex{result.temporary_bytes} + bytes);
      passes +=
          join_phrases({" writes a temporary of ", bytes, " bytes, as ", entry->stored, "\n"});
    }
    result.scratch_bytes = std::max(result.scratch_bytes, lay_out(*entry).bytes);
    survey(*entry, &passes);
  }
  result.passes = number;
  result.text =
      join_phrases({number, number == 1 ? " pass on " : " passes on ", result.target.c_str(), ", ",
                    result.temporary_bytes, " temporary bytes, ", result.scratch_bytes,
                    " scratch bytes a thread\n"}) +
      passes;
  return result;
}

}  // namespace detail

std::ostream& operator<<(std::ostream& out, const Explanation& plan) { return out << plan.text; }

}  // namespace pleat
