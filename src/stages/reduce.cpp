// Reductions. One over windows is taken apart axis by axis, where that saves work.

#include <optional>

#include "stages/build.hpp"
#include "stages/repeats.hpp"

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
      const Index loads_saved = (body.taps() - others - size) * std::ssize(body.links);
      const bool saves = *step > 1 ? others > 1 && *step <= 4 : loads_saved > 4;
      if (saves && body.loops.extent[output] >= (*step > 1 ? 2 : 8)) found = window;
    }
  }
  return found;
}

/// The body at each position that the windows cover, and not at each tap.
Body over_positions(Pipeline& pipeline, const Body& body, const WindowLoops& window) {
  const auto [output, tap, step] = window;
  Body inner = body.clone(pipeline);
  inner.loops.extent[output] = (body.loops.extent[output] - 1) * step + body.loops.extent[tap];
  inner.loops.extent[tap] = 1;
  for (const Link& link : inner.links) {
    for (Form& form : link.forms) form.step[output] = std::exchange(form.step[tap], 0);
  }
  return inner;
}

/// A window that holds all the taps of a summary, and is long enough to slide.
std::optional<WindowLoops> find_rolling_window(const Body& body) {
  for (std::size_t tap = body.outputs; tap != body.loops.rank; ++tap) {
    const Index size = body.loops.extent[tap];
    for (std::size_t output = 0; size == body.taps() && output != body.outputs; ++output) {
      const std::optional<Index> step = body.window_step(output, tap);
      if (step && size / 14 >= *step && body.loops.extent[output] >= 16)
        return WindowLoops{output, tap, *step};
    }
  }
  return std::nullopt;
}

const Stage& fold_stage(Pipeline& pipeline, Body body, Identity identity, bool costly) {
  const Reducer& reducer = *body.operation.reducer;
  if (body.taps() == 1) {
    body.operation.drop_fold();
    body.loops.rank = body.outputs;
    return body_stage(pipeline, body, identity, false);
  }
  const std::optional<WindowLoops> window = find_window(body);
  if (!window) return body_stage(pipeline, body, identity, costly);

  const auto [output, tap, step] = *window;
  const Index size = body.loops.extent[tap];
  const Stage& positions =
      fold_stage(pipeline, over_positions(pipeline, body, *window), fresh_identity(), false);
  if (is_long(body, *window)) {
    return long_window_stage(pipeline, positions, reducer, output, size, step, identity, costly);
  }

  Body outer{plain_fold(reducer, false), body.element_bytes, body.loops, body.outputs};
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
  Body resolved = resolve(pipeline, body, &folding, axes).body;
  spare_fold(pipeline, resolved, body.given_seams);
  return pipeline.source(fold_stage(pipeline, resolved, result.identity, true), result.sizes);
}

const Source& add_summary(Pipeline& pipeline, const Source& input, const Summary& summary,
                          AxisSet axes, Result result) {
  const Index bytes = summary.result_bytes();
  if (input.empty()) {
    static constexpr float short_nan = std::numeric_limits<float>::quiet_NaN();
    static constexpr double long_nan = std::numeric_limits<double>::quiet_NaN();
    return pipeline.constant(bytes == 4 ? static_cast<const void*>(&short_nan) : &long_nan, bytes,
                             result.sizes);
  }
  const std::array operands{&input};
  const Operation operation{.work = Work::summary, .summary = &pipeline.make<Summary>(summary)};
  const Body body = resolve(pipeline, {operation, bytes, operands, input.sizes, axes}).body;
  const std::optional<WindowLoops> window = find_rolling_window(body);
  if (!window)
    return pipeline.source(body_stage(pipeline, body, result.identity, true), result.sizes);

  Body values = over_positions(pipeline, body, *window);
  values.operation = {};
  values.element_bytes = input.element_bytes;
  values.loops.rank = values.outputs;
  const Stage& rolling =
      rolling_stage(pipeline, body_stage(pipeline, values, fresh_identity(), false),
                    *operation.summary, window->output, body.taps(), result.identity);
  std::array<Coordinate, max_axes> starts{};
  for (std::size_t axis = 0; axis != body.outputs; ++axis) starts[axis] = along(axis);
  starts[window->output].step = window->step;
  const Source& picked = add_move(pipeline, pipeline.source(rolling, rolling.sizes),
                                  {body.output_sizes(), std::span(starts).first(body.outputs)});
  return add_reshape(pipeline, picked, result.sizes);
}

}  // namespace pleat::detail
