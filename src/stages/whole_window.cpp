#include "stages/whole_window.hpp"

#include "loops/separable_fold.hpp"
#include "loops/unrolled_folds.hpp"
#include "run/worker.hpp"

namespace pleat::detail {
namespace {

/// The stage that a plain fold reads, if that is a short fold of the same kind.
const Stage* fold_under(const Body& fold) {
  const Stage* const read = fold.operation.is_plain_fold() ? fold.links[0].stage : nullptr;
  if (read == nullptr || !read->is_nest) return nullptr;
  const Body& inner = *read->body;
  const bool is_alike = (inner.operation.is_plain_fold() || inner.contracts()) &&
                        inner.operation.reducer == fold.operation.reducer &&
                        inner.operation.finish == nullptr && inner.siblings.empty();
  const bool fits = inner.taps() <= most_unrolled_taps &&
                    fold.loops.rank + inner.loops.rank - inner.outputs <= max_axes;
  return is_alike && fits ? read : nullptr;
}

/// Makes `outer` fold what `inner` folds, with the taps of both.
void take_in(Pipeline& pipeline, Body& outer, const Body& inner) {
  const std::span<const Form> positions = outer.links[0].forms;
  const std::size_t rank = outer.loops.rank;
  outer.links = inner.clone(pipeline).links;
  for (const Link& link : outer.links) {
    for (Form& form : link.forms) {
      const Form own = std::exchange(form, Form{form.origin});
      for (std::size_t axis = 0; axis != inner.outputs; ++axis)
        form.add(positions[axis], own.step[axis], rank);
      std::copy_n(own.step.data() + inner.outputs, inner.loops.rank - inner.outputs,
                  form.step.data() + rank);
    }
  }
  for (std::size_t tap = inner.outputs; tap != inner.loops.rank; ++tap)
    outer.loops.set(outer.loops.rank++, 0, inner.loops.extent[tap]);
  const Finish* const finish = outer.operation.finish;
  outer.operation = inner.operation;
  outer.operation.finish = finish;
}

/// The nest of all the loops, if the results and any stages lie in rows.
Nest nest_in_rows(const Body& fold) {
  const auto strides_of = [&](Extents sizes) {
    return Placement::dense(0, Region::whole(sizes), fold.element_bytes).stride;
  };
  Nest nest;
  nest.arrays = fold.links.size() + 1;
  nest.data = {};
  nest.element_bytes.fill(fold.element_bytes);
  for (std::size_t k = 1; k != nest.arrays; ++k) {
    const Link& link = fold.links[k - 1];
    Form address = link.stage == nullptr ? link.forms[0] : Form{};
    for (std::size_t axis = 0; link.stage != nullptr && axis != link.forms.size(); ++axis)
      address.add(link.forms[axis], strides_of(link.stage->sizes)[axis], fold.loops.rank);
    for (std::size_t i = 0; i != fold.loops.rank; ++i) nest.loops[i].stride[k] = address.step[i];
  }
  const Axes results = strides_of(fold.output_sizes());
  for (std::size_t i = 0; i != fold.loops.rank; ++i)
    nest.keep(i, fold.loops.extent[i], i < fold.outputs ? results[i] : 0);
  nest.simplify();
  return nest;
}

}  // namespace

const WholeWindow* WholeWindow::of(Pipeline& pipeline, const Body& fold) {
  constexpr std::size_t most_parts = 2;
  if (!fold.operation.is_plain_fold() || !fold.siblings.empty() || fold.outputs == 0 ||
      fold.taps() > most_unrolled_taps || fold_under(fold) == nullptr)
    return nullptr;
  Body body = fold;
  const auto parts = pipeline.array<const Stage*>(most_parts);
  std::size_t count = 0;
  for (; count != most_parts && (parts[count] = fold_under(body)) != nullptr; ++count)
    take_in(pipeline, body, *parts[count]->body);
  body.analyse(pipeline);
  // Its tiles take the room that is planned for those of the innermost fold.
  if (body.feeds.size() != parts[count - 1]->body->feeds.size()) return nullptr;
  SweepPlan plan;
  plan.level = current_level();
  if (!plan_separable_fold(nest_in_rows(body), body.operation, plan)) return nullptr;
  return &pipeline.make<WholeWindow>(
      WholeWindow{body, parts.first(count), body.operation.kernel->loops[plan.level].lanes});
}

bool WholeWindow::can_fill(const Worker& worker, const Region& region, const Placement& to) const {
  const std::size_t row = body.outputs - 1;
  const auto is_pulled = [&](const Stage* part) {
    return worker.entry(*part).role == Role::pulled;
  };
  return region.extent[row] >= least_row && to.stride[row] == body.element_bytes &&
         !worker.is_steered() && std::ranges::all_of(parts, is_pulled);
}

}  // namespace pleat::detail
