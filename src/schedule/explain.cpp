#include <hwy/targets.h>

#include <ostream>
#include <ranges>

#include "loops/target_names.hpp"
#include "run/body.hpp"
#include "schedule/graphviz.hpp"
#include "schedule/outputs.hpp"
#include "schedule/traffic.hpp"
#include "support/text.hpp"

namespace pleat {
namespace detail {
namespace {

bool is_vectorized(const Stage& stage) {
  const Kernel* kernel = stage.body == nullptr ? nullptr : stage.body->operation.kernel;
  return stage.lane_by_lane == nullptr && (kernel == nullptr || kernel->scalar_function == nullptr);
}

}  // namespace

Explanation explain_nothing() {
  return {.target = target_name(), .text = "nothing to compute\n", .graphviz = "digraph plan {}\n"};
}

Explanation explain_constant_nest(const NestSummary& nest) {
  Explanation result;
  result.vectorized = nest.scalar_function == nullptr && nest.lanes > 1;
  result.target = hwy::TargetName(nest.target);
  result.text = "1 pass on " + result.target + ", planned at compile time and inlined\n";
  if (nest.has_stages)
    result.text += "reductions and shared values are computed first, on the stack\n";
  std::vector<Index> elements(nest.operands + 1, 1);
  std::string margin;
  for (Extents rest = nest.loops; !rest.empty(); margin += "  ") {
    const Extents loop = rest.first(nest.operands + 2);
    rest = rest.subspan(loop.size());
    result.text += margin + join_phrases({"for i", margin.size() / 2, " < ", loop[0],
                                          "  strides out ", loop[1], ", in ", loop.subspan(2),
                                          rest.empty() && nest.lanes > 1 ? "  vector\n" : "\n"});
    for (std::size_t k = 0; k != elements.size(); ++k)
      elements[k] *= loop[k + 1] == 0 ? 1 : loop[0];
  }
  for (const Index count : elements) result.bytes_moved += count * nest.element_bytes;
  const std::string formula = describe_formula(nest.tokens, nullptr);
  result.text += margin + formula + describe_lanes(nest.lanes, nest.scalar_function) + '\n';
  result.graphviz = "digraph plan {\n  s0 [label=\"inlined\\n" + formula + "\", shape=box];\n}\n";
  return result;
}

Explanation Schedule::explain() {
  Explanation result;
  result.target = target_name();
  std::string passes;
  Index number = 0;
  double traffic = 0;
  for (Entry* entry : order_) entry->earlier_work = 0;
  for (Entry* entry : std::views::reverse(order_)) {
    if (!entry->footprint.empty() && !is_vectorized(*entry->stage)) result.vectorized = false;
    if (!heads_pass(*entry)) continue;
    passes += join_phrases({"pass ", ++number});
    if (entry == &root()) {
      passes += " writes the destination";
    } else {
      const Index bytes = entry->footprint.volume() * entry->stage->element_bytes;
      result.temporary_bytes = checked_index("explain", WideIndex{result.temporary_bytes} + bytes);
      passes += join_phrases({" writes a temporary of ", bytes, " bytes"});
    }
    const Pass pass = lay_out(*entry);
    result.scratch_bytes = std::max(result.scratch_bytes, pass.bytes);
    traffic += bytes_read(pass.members, entries_) + entry->stage->bytes_written(entry->footprint);
    const Index tasks = tasks_of(*entry).count();
    passes += join_phrases({", in ", tasks, tasks == 1 ? " task" : " tasks",
                            target_of(*entry).stream ? ", past the cache" : ""});
    if (entry->stored != nullptr) passes += join_phrases({"; it is stored as ", entry->stored});
    passes += '\n';
    survey(*entry, &passes);
  }
  result.passes = number;
  result.threads = count_threads();
  result.bytes_moved = convert_value<Index>(traffic);
  result.graphviz = graphviz_of(*this);
  result.text =
      join_phrases({number, number == 1 ? " pass on " : " passes on ", result.target.c_str(), ", ",
                    result.threads, result.threads == 1 ? " thread; " : " threads; ",
                    result.bytes_moved, " bytes moved, ", result.temporary_bytes, " temporary, ",
                    result.scratch_bytes, " of scratch a thread\n"}) +
      passes;
  return result;
}

}  // namespace detail

std::ostream& operator<<(std::ostream& out, const Explanation& plan) { return out << plan.text; }

}  // namespace pleat
