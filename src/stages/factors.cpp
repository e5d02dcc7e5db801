#include "stages/factors.hpp"

namespace pleat::detail {
namespace {

/// How far a step of `loop` goes in memory, or in a row-major copy of the stage.
double distance_of(const Link& link, std::size_t loop) {
  double distance = 0;
  for (std::size_t axis = 0; axis != link.forms.size(); ++axis) {
    if (link.stage != nullptr) distance *= static_cast<double>(link.stage->sizes[axis]);
    distance += static_cast<double>(magnitude(link.forms[axis].step[loop]));
  }
  return distance;
}

}  // namespace

Link through_stage(Pipeline& pipeline, const Body& body, const Link& link) {
  std::array<std::size_t, max_axes> loops{};
  std::size_t rank = 0;
  for (std::size_t loop = 0; loop != body.loops.rank; ++loop) {
    const double distance = distance_of(link, loop);
    if (distance == 0) continue;
    std::size_t axis = rank++;
    for (; axis != 0 && distance_of(link, loops[axis - 1]) < distance; --axis)
      loops[axis] = loops[axis - 1];
    loops[axis] = loop;
  }
  Body copy{{}, link.element_bytes, {rank}, rank, pipeline.array<Link>(1)};
  const auto read = pipeline.array<Form>(link.forms.size());
  const auto forms = pipeline.array<Form>(rank);
  for (std::size_t k = 0; k != read.size(); ++k) read[k].origin = link.forms[k].origin;
  for (std::size_t axis = 0; axis != rank; ++axis) {
    copy.loops.extent[axis] = body.loops.extent[loops[axis]];
    forms[axis].step[loops[axis]] = 1;
    for (std::size_t k = 0; k != read.size(); ++k)
      read[k].step[axis] = link.forms[k].step[loops[axis]];
  }
  copy.links[0] = {link.stage, link.element_bytes, read};
  return {&body_stage(pipeline, copy, fresh_identity(), false), link.element_bytes, forms};
}

void absorb_products(Pipeline& pipeline, Body& sum, std::size_t most_loops) {
  if (!sum.operation.is_plain_fold() || sum.operation.reducer->folding.kind != FoldKind::sum)
    return;
  const Link outer = sum.links[0];
  if (outer.stage == nullptr || !outer.stage->is_nest || outer.stage->must_store != nullptr) return;
  const Body& inner = *outer.stage->body;
  const Kernel* const kernel = inner.operation.kernel;
  if (!is_product(kernel) || inner.operation.wiring != &straight_wiring ||
      inner.operation.finish != nullptr ||
      (inner.operation.folds() && inner.operation.reducer != sum.operation.reducer))
    return;

  Body whole = sum;
  whole.operation.work = Work::contraction;
  whole.operation.kernel = kernel;
  std::array<Form, max_axes> loops;
  std::ranges::copy(outer.forms, loops.begin());
  for (std::size_t tap = inner.outputs; tap != inner.loops.rank; ++tap) {
    if (inner.loops.extent[tap] == 1) continue;
    if (whole.loops.rank >= most_loops) return;
    loops[tap].step[whole.loops.rank] = 1;
    whole.loops.extent[whole.loops.rank++] = inner.loops.extent[tap];
  }
  whole.links = pipeline.keep(inner.links);
  for (Link& link : whole.links) {
    link.forms = pipeline.keep(link.forms);
    for (Form& form : link.forms) {
      const Form before = std::exchange(form, {form.origin});
      for (std::size_t i = 0; i != inner.loops.rank; ++i)
        form.add(loops[i], before.step[i], whole.loops.rank);
    }
  }
  sum = whole;
}

bool add_zero_margins(Pipeline& pipeline, Body& body, const Axes& margins) {
  Link* factor = nullptr;
  for (std::size_t loop = 0; loop != body.loops.rank; ++loop) {
    if (margins[loop] == 0) continue;
    const bool moves_first = distance_of(body.links[0], loop) != 0;
    Link* const moved = &body.links[moves_first ? 0 : 1];
    if (moves_first == (distance_of(body.links[1], loop) != 0) ||
        (factor != nullptr && factor != moved))
      return false;
    factor = moved;
  }
  if (factor == nullptr) return false;

  Link padded = through_stage(pipeline, body, *factor);
  const Stage& values = *padded.stage;
  Axes sizes{};
  std::array<Coordinate, max_axes> inside{};
  for (std::size_t loop = 0; loop != body.loops.rank; ++loop) {
    body.loops.extent[loop] += 2 * margins[loop];
    for (std::size_t axis = 0; axis != padded.forms.size(); ++axis) {
      if (padded.forms[axis].step[loop] == 0) continue;
      sizes[axis] = body.loops.extent[loop];
      inside[axis] = along(axis, margins[loop]);
    }
  }
  static constexpr double zero = 0;
  const std::size_t rank = values.sizes.size();
  padded.stage = add_embed(pipeline, pipeline.source(values, values.sizes), {inside.data(), rank},
                           &zero, {fresh_identity(), {sizes.data(), rank}})
                     .stage;
  *factor = padded;
  return true;
}

}  // namespace pleat::detail
