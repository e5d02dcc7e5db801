// Reductions. One over windows is taken apart axis by axis, where that saves work.

#include <optional>

#include "stages/build.hpp"

namespace pleat::detail {
namespace {

/// An output and a tap on which every operand depends only through `step * output + tap`.
struct Slider {
  std::size_t output;
  std::size_t tap;
  Index step;
};

std::optional<Index> sliding_step(const Body& body, std::size_t output, std::size_t tap) {
  std::optional<Index> step;
  for (const Link& link : body.links) {
    for (const Form& form : link.forms) {
      if (!step && form.step[tap] != 0) step = form.step[output] / form.step[tap];
      if (form.step[output] != wrapping_mul_add(step.value_or(0), form.step[tap], 0))
        return std::nullopt;
    }
  }
  // With gaps between the windows, the inner stage would compute values that are not elements.
  return step >= 1 && step <= body.loops.extent[tap] ? step : std::nullopt;
}

bool is_long(const Body& body, const Slider& slider) {
  const Index size = body.loops.extent[slider.tap];
  return size >= 48 && size / 32 >= slider.step && body.loops.extent[slider.output] >= 16;
}

/// A long window if there is one, else the last that is worth a stage of its own.
std::optional<Slider> find_slider(const Body& body) {
  std::optional<Slider> found;
  for (std::size_t output = 0; output != body.outputs; ++output) {
    for (std::size_t tap = body.outputs; tap != body.loops.rank; ++tap) {
      const std::optional<Index> step = sliding_step(body, output, tap);
      if (!step) continue;
      const Slider slider{output, tap, *step};
      if (is_long(body, slider)) return slider;
      const Index size = body.loops.extent[tap];
      const Index others = body.taps() / size;
      // A stepped window also spares the other taps from being gathered.
      const bool saves = *step > 1 ? others > 1 && *step <= 4 : body.taps() - others - size > 4;
      if (saves && body.loops.extent[output] >= 8) found = slider;
    }
  }
  return found;
}

const Stage& fold_stage(Graph& graph, Body body, Identity identity, bool costly) {
  const Reducer& reducer = *body.operation.reducer;
  if (body.taps() == 1) {
    body.operation = {body.operation.kernel == &reducer.bare ? nullptr : body.operation.kernel,
                      body.operation.term};
    body.contracts = false;
    body.loops.rank = body.outputs;
    return body_stage(graph, body, identity, false);
  }
  const std::optional<Slider> slider = find_slider(body);
  if (!slider) return body_stage(graph, body, identity, costly);

  const auto [output, tap, step] = *slider;
  const Index size = body.loops.extent[tap];
  Body inner = body.clone(graph);
  inner.loops.extent[output] = (body.loops.extent[output] - 1) * step + size;
  inner.loops.extent[tap] = 1;
  for (const Link& link : inner.links) {
    for (Form& form : link.forms) form.step[output] = std::exchange(form.step[tap], 0);
  }
  const Stage& positions = fold_stage(graph, inner, fresh_identity(), false);
  if (is_long(body, *slider)) {
    return sliding_stage(graph, positions, reducer, output, size, step, identity, costly);
  }

  Body outer{plain_fold(reducer, false), body.element_bytes, false, body.loops, body.outputs};
  outer.loops.rank = body.outputs + 1;
  outer.loops.extent[body.outputs] = size;
  const auto forms = graph.array<Form>(body.outputs);
  for (std::size_t i = 0; i != body.outputs; ++i)
    forms[i].step[i] = body.loops.extent[i] == 1 ? 0 : 1;
  forms[output].step[output] = step;
  forms[output].step[body.outputs] = 1;
  const Link link{&positions, body.element_bytes, forms};
  outer.links = graph.keep(std::span(&link, 1));
  return body_stage(graph, outer, identity, costly);
}

}  // namespace

const Source& add_reduce(Graph& graph, const Fused& body, Folding folding, AxisSet axes,
                         Result result) {
  if (volume(body.sizes) == 0) {
    return graph.constant(reducer_for(folding).identity, body.element_bytes, result.sizes);
  }
  if (body.kernel == nullptr && body.operands.size() == 1 &&
      volume(body.sizes) == volume(result.sizes)) {
    return add_move(graph, add_map(graph, body), {MoveRef::Kind::reshape, result.sizes, {}});
  }
  const Body resolved = resolve(graph, body, &folding, axes).body;
  return graph.source(fold_stage(graph, resolved, result.identity, true), result.sizes);
}

}  // namespace pleat::detail
