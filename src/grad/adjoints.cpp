// The rule of each kind of node.

#include "grad/adjoints.hpp"

#include <pleat/geometry/broadcast.hpp>
#include <pleat/geometry/reduction.hpp>
#include <pleat/graph/gradient.hpp>

#include "grad/algebra.hpp"
#include "graph/indexing.hpp"
#include "graph/line_routine.hpp"

namespace pleat::detail {
namespace {

using algebra::add;
using algebra::choose;
using algebra::divide;
using algebra::matches;
using algebra::multiply;
using algebra::number;
using algebra::subtract;

[[noreturn]] void refuse_missing_derivative() {
  fail(gradient_name,
       {"a gradient reaches elementwise maths that has no derivative. map has none, and vector_map "
        "needs a member `derivative`. Through a plain Lazy, vector_map has none and the rest only "
        "the first: start the holder as lazy(e) of a differentiated value"});
}

/// Undoes the broadcast from `sizes`.
Handle summed_to(const Handle& g, Extents sizes) {
  const std::size_t lead = g->sizes.size() - sizes.size();
  AxisSet axes = 0;
  for (std::size_t axis = 0; axis != g->sizes.size(); ++axis) {
    if (g->sizes[axis] != (axis < lead ? 1 : sizes[axis - lead])) axes |= axis_bit(axis);
  }
  if (axes == 0) return nodes::reshape(gradient_name, g, sizes);
  return nodes::reduce(gradient_name, g, FoldKind::sum, axes, sizes);
}

Handle through_map(const Handle& map, const Handle& g, std::size_t input) {
  if (map->arithmetic->pull == nullptr) refuse_missing_derivative();
  const Handle stretched = map->arithmetic->pull(map, g, input);
  return stretched == nullptr ? nullptr : summed_to(stretched, map->inputs[input]->sizes);
}

Handle through_move(const Node& move, const Handle& g) {
  const Coordinates source = move.parameters_as<Coordinate>();
  const Extents sizes = move.inputs[0]->sizes;
  PerAxisList<WindowAxis> windows(move.sizes.size() - std::min(sizes.size(), move.sizes.size()));
  bool has_taps = false;
  AxisSet repeated = first_axes(move.sizes.size());
  for (std::size_t axis = 0; axis != source.size(); ++axis) {
    const Coordinate& c = source[axis];
    if (c.step != 0) repeated &= ~axis_bit(c.axis);
    if (c.tap_step == 0) continue;
    windows[c.tap_axis - sizes.size()] = {axis, move.sizes[axis], move.sizes[c.tap_axis], c.step,
                                          c.tap_step};
    has_taps = true;
  }
  if (has_taps) return nodes::merge(gradient_name, g, FoldKind::sum, sizes, windows);
  return nodes::embed(gradient_name, summed_to(g, collapse(move.sizes, repeated)), source, sizes,
                      nodes::zeros(g->type, {}));
}

Handle through_join(const Node& join, const Handle& g, std::size_t input) {
  const std::size_t axis = join.axis();
  Index start = 0;
  for (const Handle& part : std::span(join.inputs).first(input)) start += part->sizes[axis];
  return nodes::narrow(gradient_name, g, axis, start, join.inputs[input]->sizes[axis]);
}

/// For each element, the product of the others, without dividing by a zero.
Handle other_factors(const Handle& x, AxisSet axes, Extents kept) {
  const auto folded = [&](FoldKind fold, const Handle& values) {
    return nodes::reduce(gradient_name, values, fold, axes, kept);
  };
  const auto sum_of_others = [&](const Handle& values) {
    return subtract(folded(FoldKind::sum, values), values);
  };
  const Handle zero = number(x, 0);
  const Handle one = number(x, 1);
  const Handle is_zero = matches(x, zero);
  const Handle nonzero = choose(is_zero, one, x);
  const Handle other_zeros = sum_of_others(is_zero);
  const Handle others = divide(folded(FoldKind::product, nonzero), nonzero);
  // One other zero stays a factor, so that the second derivative sees it.
  const Handle other_zero = sum_of_others(choose(is_zero, x, zero));
  const Handle is_finite = matches(multiply(others, zero), zero);
  const Handle stays = multiply(matches(other_zeros, one), is_finite);
  return choose(other_zeros, choose(stays, multiply(others, other_zero), zero), others);
}

Handle through_reduce(const Handle& y, const Handle& g) {
  const Handle& x = y->inputs[0];
  const Dims kept = collapse(x->sizes, y->axes);
  const Handle each = nodes::reshape(gradient_name, g, kept);
  if (y->fold == FoldKind::sum) return nodes::broadcast(each, x->sizes);
  if (y->fold == FoldKind::product)
    return multiply(each, algebra::conjugate(other_factors(x, y->axes, kept)));
  // Ties share the cotangent equally.
  const Handle wins = matches(x, nodes::reshape(gradient_name, y, kept));
  return multiply(divide(each, summed_to(wins, kept)), wins);
}

Handle through_summary(const Handle& y, const Handle& g) {
  const Handle& x = y->inputs[0];
  const StatisticChoice choice = y->parameters_as<StatisticChoice>()[0];
  const auto statistic = static_cast<Statistic>(choice.statistic);
  const Dims kept = collapse(x->sizes, y->axes);
  const Handle each = nodes::reshape(gradient_name, g, kept);
  const double count = static_cast<double>(volume(x->sizes)) / static_cast<double>(volume(kept));
  if (statistic == Statistic::mean)
    return nodes::broadcast(divide(each, number(g, count)), x->sizes);
  // The second mean takes out the rounding of the first. It divides first, so no sum overflows.
  const Handle rough =
      subtract(x, nodes::summarize(gradient_name, x, Statistic::mean, y->axes, kept));
  const Handle deviations = subtract(rough, summed_to(multiply(rough, number(g, 1 / count)), kept));
  const double freedom = std::max(count - std::bit_cast<double>(choice.correction), 0.0);
  if (statistic == Statistic::variance)
    return multiply(deviations, divide(each, number(g, freedom / 2)));
  // Constant data has no deviations, which then divide by anything but 0.
  const Handle spread = nodes::reshape(gradient_name, y, kept);
  const Handle zero = number(g, 0);
  return multiply(divide(deviations, choose(spread, spread, number(g, 1))),
                  choose(spread, divide(each, number(g, freedom)), zero));
}

Handle through_softmax(const Handle& y, const Handle& g) {
  return multiply(y, subtract(g, summed_to(multiply(g, y), collapse(y->sizes, y->axes))));
}

Handle through_merge(const Handle& y, const Handle& g) {
  const WindowAxes axes = y->parameters_as<WindowAxis>();
  const Handle zero = number(g, 0);
  const auto taps_of = [&](const Handle& cells) {
    return nodes::windowed(gradient_name, cells, axes, {zero->parameters.data()});
  };
  if (y->fold == FoldKind::sum) return taps_of(g);
  const Handle wins = matches(y->inputs[0], taps_of(y));
  const Handle ties = nodes::merge(gradient_name, wins, FoldKind::sum, y->sizes, axes);
  return multiply(taps_of(divide(g, ties)), wins);
}

Handle through_slopes(const Node& node, const Handle& g, std::size_t input) {
  const std::size_t count = node.inputs.size() / 2;
  if (input == 0 || input > count) return nullptr;
  return summed_to(multiply(g, node.inputs[input + count]), node.inputs[input]->sizes);
}

}  // namespace

Handle adjoint(const Handle& node, const Handle& g, std::size_t input) {
  const Extents sizes = node->inputs[input]->sizes;
  switch (node->kind) {
    case NodeKind::map:
      return through_map(node, g, input);
    case NodeKind::move:
      return through_move(*node, g);
    case NodeKind::reshape:
      return nodes::reshape(gradient_name, g, sizes);
    case NodeKind::embed:
      return nodes::move(gradient_name, g, {sizes, node->parameters_as<Coordinate>()});
    case NodeKind::join:
      return through_join(*node, g, input);
    case NodeKind::reduce:
      return through_reduce(node, g);
    case NodeKind::merge:
      return through_merge(node, g);
    case NodeKind::summary:
      return through_summary(node, g);
    case NodeKind::softmax:
      return input == 0 ? nullptr : through_softmax(node, g);
    case NodeKind::scan:
      return through_scan(node, g, input);
    case NodeKind::lines:
      return routine_of(*node).pull(node, g);
    case NodeKind::gather:
      return nodes::scattered(node->parameters_as<IndexRule>()[0], nodes::zeros(g->type, sizes),
                              node->axis(), node->inputs[1], g);
    case NodeKind::scatter:
      return input == 0 ? g
                        : nodes::gathered(node->parameters_as<IndexRule>()[0], g, node->axis(),
                                          node->inputs[1]);
    case NodeKind::resize:
      return through_resize(*node, g);
    case NodeKind::warp:
      return through_warp(*node, g, input);
    case NodeKind::materialize:
    case NodeKind::variable:
      return g;
    case NodeKind::sloped:
      return through_slopes(*node, g, input);
    case NodeKind::memory:
    case NodeKind::constant:
    case NodeKind::arange:
    case NodeKind::random:
    case NodeKind::list:
    case NodeKind::search:
    case NodeKind::detach:
      break;
  }
  return nullptr;
}

Handle pull_partial(const Partial& partial, const Handle& map, const Handle& cotangent) {
  if (partial.kind == Partial::Kind::missing) refuse_missing_derivative();
  if (partial.kind == Partial::Kind::zero) return nullptr;
  std::array<OperandRef, max_operands> operands;
  std::size_t count = 0;
  for (std::uint32_t left = partial.reads; left != 0; left &= left - 1) {
    const auto bit = static_cast<std::size_t>(std::countr_zero(left));
    operands[count++] = {bit == 0 ? &cotangent : bit == 1 ? &map : &map->inputs[bit - 2]};
  }
  // A product has no scalars, and its parameters mean something else.
  const auto scalars = std::span(map->parameters);
  return nodes::map({partial.arithmetic,
                     is_product(partial.arithmetic->kernel) ? scalars.first(0) : scalars,
                     &map->owner, std::span(operands).first(count), map->sizes});
}

Handle nodes::softmax(const Handle& scores, AxisSet axes) {
  constexpr const char* name = "softmax";
  const Handle values = detach(scores);
  const Dims kept = collapse(scores->sizes, axes);
  const Handle weights =
      algebra::exp_of_difference(values, reduce(name, values, FoldKind::maximum, axes, kept));
  const Handle result = divide(weights, reduce(name, weights, FoldKind::sum, axes, kept));
  return make_node({NodeKind::softmax, scores->type, scores->sizes, FoldKind::none, axes},
                   std::array{result, scores});
}

Handle nodes::with_slopes(const Handle& value, std::span<const Handle> inputs,
                          std::span<const Handle> slopes) {
  if (slopes.size() != inputs.size()) {
    fail("vector_map",
         {"derivative gives ", slopes.size(), " values for ", inputs.size(), " arguments"});
  }
  NodeVector<Handle> all{value};
  all.insert(all.end(), inputs.begin(), inputs.end());
  for (const Handle& slope : slopes) {
    if (slope->sizes.size() > value->sizes.size() || !broadcasts_to(slope->sizes, value->sizes))
      refuse_broadcast("vector_map", slope->sizes, value->sizes);
    all.push_back(slope);
  }
  return make_node({NodeKind::sloped, value->type, value->sizes}, all);
}

}  // namespace pleat::detail
