// Reductions. One over windows is taken apart axis by axis, where that saves work.

#include <optional>

#include "stages/build.hpp"

namespace pleat::detail {
namespace {

/// An output and a tap on which every operand depends only through `step * output + tap`.
struct WindowLoops {
  std::size_t output;
  std::size_t tap;
  Index step;
};

bool is_long(const Body& body, const WindowLoops& window) {
  const Index size = body.loops.extent[window.tap];
  return size >= 48 && size / 32 >= window.step && body.loops.extent[window.output] >= 16;
}

/// A long window if there is one, else the last that is worth a stage of its own.
std::optional<WindowLoops> find_window(const Body& body) {
  std::optional<WindowLoops> found;
  for (std::size_t output = 0; output != body.outputs; ++output) {
    for (std::size_t tap = body.outputs; tap != body.loops.rank; ++tap) {
      const std::optional<Index> step = body.window_step(output, tap);
      if (!step) continue;
      const WindowLoops window{output, tap, *step};
      if (is_long(body, window)) return window;
      const Index size = body.loops.extent[tap];
      const Index others = body.taps() / size;
      // A stepped window also spares the other taps from being gathered.
      const bool saves = *step > 1 ? others > 1 && *step <= 4 : body.taps() - others - size > 4;
      if (saves && body.loops.extent[output] >= 8) found = window;
    }
  }
  return found;
}

const Stage& fold_stage(Pipeline& pipeline, Body body, Identity identity, bool costly) {
  const Reducer& reducer = *body.operation.reducer;
  if (body.taps() == 1) {
    body.operation = {body.operation.kernel == &reducer.bare ? nullptr : body.operation.kernel,
                      body.operation.scalars};
    body.contracts = false;
    body.loops.rank = body.outputs;
    return body_stage(pipeline, body, identity, false);
  }
  const std::optional<WindowLoops> window = find_window(body);
  if (!window) return body_stage(pipeline, body, identity, costly);

  const auto [output, tap, step] = *window;
  const Index size = body.loops.extent[tap];
  Body inner = body.clone(pipeline);
  inner.loops.extent[output] = (body.loops.extent[output] - 1) * step + size;
  inner.loops.extent[tap] = 1;
  for (const Link& link : inner.links) {
    for (Form& form : link.forms) form.step[output] = std::exchange(form.step[tap], 0);
  }
  const Stage& positions = fold_stage(pipeline, inner, fresh_identity(), false);
  if (is_long(body, *window)) {
    return long_window_stage(pipeline, positions, reducer, output, size, step, identity, costly);
  }

  Body outer{plain_fold(reducer, false), body.element_bytes, false, body.loops, body.outputs};
  outer.loops.rank = body.outputs + 1;
  outer.loops.extent[body.outputs] = size;
  const auto forms = pipeline.array<Form>(body.outputs);
  for (std::size_t i = 0; i != body.outputs; ++i)
    forms[i].step[i] = body.loops.extent[i] == 1 ? 0 : 1;
  forms[output].step[output] = step;
  forms[output].step[body.outputs] = 1;
  const Link link{&positions, body.element_bytes, forms};
  outer.links = pipeline.keep(std::span(&link, 1));
  return body_stage(pipeline, outer, identity, costly);
}

}  // namespace

const Source& add_reduce(Pipeline& pipeline, const Call& body, Folding folding, AxisSet axes,
                         Result result) {
  if (volume(body.sizes) == 0) {
    return pipeline.constant(reducer_for(folding).identity, body.element_bytes, result.sizes);
  }
  if (body.kernel == nullptr && volume(body.sizes) == volume(result.sizes))
    return add_reshape(pipeline, *body.operands[0], result.sizes);
  const Body resolved = resolve(pipeline, body, &folding, axes).body;
  return pipeline.source(fold_stage(pipeline, resolved, result.identity, true), result.sizes);
}

}  // namespace pleat::detail
