#include "explain/explain.hpp"

#include <hwy/targets.h>

#include <ostream>

#include "explain/graphviz.hpp"
#include "explain/traffic.hpp"
#include "loops/target_names.hpp"
#include "run/worker.hpp"
#include "support/text.hpp"

namespace pleat {
namespace detail {
namespace {

bool is_vectorized(const Stage& stage) {
  if (stage.lane_by_lane != nullptr) return false;
  if (stage.body == nullptr) return true;
  const Operation& operation = stage.body->operation;
  return operation.kernel == nullptr ||
         operation.wiring->scalar_function_left(*operation.kernel) == nullptr;
}

std::string heading_of(const Evaluation& evaluation, const Pass& pass, Index number) {
  const Entry& head = pass.head();
  std::string text = join_phrases({"pass ", number});
  if (head.place == 0) {
    text += " writes the destination";
  } else if (head.stage->element_bytes == 0) {
    text += " writes nothing";
  } else {
    text += join_phrases({" writes ", head.footprint.volume() * head.stage->element_bytes,
                          " bytes of temporary ", head.home + 1});
  }
  const Index tasks = pass.tasks().count();
  text += join_phrases({", in ", tasks, tasks == 1 ? " task" : " tasks"});
  if (!pass.buffers.empty() && !pass.is_one_step())
    text += join_phrases({" with steps of ", Extents(pass.step).first(pass.domain.rank)});
  if (pass.has_planes()) text += ", with buffers in planes";
  if (evaluation.home_of(head).stream) text += ", past the cache";
  if (head.reason != nullptr)
    text +=
        join_phrases({head.stage->element_bytes == 0 ? "; " : "; it is stored as ", head.reason});
  return text + '\n';
}

std::string describe_passes(const Schedule& schedule) {
  // Any aligned address will do, as nothing is read or written.
  const std::vector<Address> temporaries(schedule.temporaries.size(), cache_line);
  Description description{.text = {}, .is_described = std::vector<bool>(schedule.order.size())};
  const Evaluation dry_run{schedule, temporaries, &description};
  Pipeline tables;
  Worker worker(tables, dry_run, 0, cache_line);
  Index number = 0;
  for (const Pass& pass : schedule.passes) {
    description.text += heading_of(dry_run, pass, ++number);
    worker.begin_pass(pass, std::span(&worker, pass.tasks().count() == 1 ? 1 : 0));
    worker.run_task(pass.tasks().typical(), dry_run.home_of(pass.head()));
  }
  return description.text;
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
  const Kernel kernel{.loops = {}, .tokens = nest.tokens, .operands = nest.operands};
  const std::string formula = describe_formula({Work::map, &kernel});
  result.text += margin + formula + describe_lanes(nest.lanes, nest.scalar_function) + '\n';
  result.graphviz = "digraph plan {\n  s0 [label=\"inlined\\n" + formula + "\", shape=box];\n}\n";
  return result;
}

Explanation explanation_of(const Schedule& schedule) {
  Explanation result;
  result.target = target_name();
  result.vectorized = std::ranges::all_of(
      schedule.order, [](const Entry* entry) { return is_vectorized(*entry->stage); });
  for (const Index bytes : schedule.temporaries)
    result.temporary_bytes = checked_index("explain", WideIndex{result.temporary_bytes} + bytes);
  double traffic = 0;
  for (const Pass& pass : schedule.passes) {
    result.scratch_bytes = std::max(result.scratch_bytes, pass.buffer_bytes + pass.stack_bytes);
    result.threads = std::max(result.threads, pass.threads);
    traffic += bytes_read(pass) + pass.head().stage->bytes_written(pass.head().footprint);
  }
  const Index number = result.passes = std::ssize(schedule.passes);
  result.bytes_moved = convert_value<Index>(traffic);
  result.graphviz = graphviz_of(schedule);
  result.text =
      join_phrases({number, number == 1 ? " pass on " : " passes on ", result.target.c_str(), ", ",
                    result.threads, result.threads == 1 ? " thread; " : " threads; ",
                    result.bytes_moved, " bytes moved, ", result.temporary_bytes, " temporary, ",
                    result.scratch_bytes, " of scratch a thread\n"}) +
      describe_passes(schedule);
  return result;
}

}  // namespace detail

std::ostream& operator<<(std::ostream& out, const Explanation& plan) { return out << plan.text; }

}  // namespace pleat
