// The nodes that combine the elements along some axes.

#include "graph/node.hpp"

namespace pleat::detail::nodes {

Handle reduce(const char* operation, const Handle& input, FoldKind fold, AxisSet axes,
              Extents sizes) {
  check_sizes(operation, sizes, input->type.bytes);
  return make_node({NodeKind::reduce, input->type, sizes, fold, axes}, input);
}

Handle summarize(const char* operation, const Handle& input, Statistic statistic, AxisSet axes,
                 Extents sizes, double correction) {
  const ElementType type =
      statistic >= Statistic::first_maximum ? element_type<Index> : input->type;
  check_sizes(operation, sizes, type.bytes);
  const StatisticChoice choice{static_cast<Index>(statistic),
                               std::bit_cast<std::uint64_t>(correction)};
  return make_node({NodeKind::summary, type, sizes, FoldKind::none, axes}, input,
                   std::span(&choice, 1));
}

Handle merge(const char* operation, const Handle& taps, FoldKind fold, Extents sizes,
             WindowAxes axes) {
  check_sizes(operation, sizes, taps->type.bytes);
  return make_node({NodeKind::merge, taps->type, sizes, fold}, taps, axes);
}

Handle coverage(const Handle& merged, std::size_t k, ElementType type) {
  constexpr const char* name = "merge";
  static constexpr float one_float = 1;
  static constexpr double one_double = 1;
  WindowAxis window = merged->parameters_as<WindowAxis>()[k];
  const std::size_t axis = std::exchange(window.axis, 0);
  const Dims taps{window.blocks, window.kernel};
  const Handle ones = type == element_type<float>
                          ? constant(element_type<float>, &one_float, taps)
                          : constant(element_type<double>, &one_double, taps);
  Dims placed(merged->sizes.size(), 1);
  placed[axis] = merged->sizes[axis];
  return reshape(name, merge(name, ones, FoldKind::sum, Dims{placed[axis]}, {&window, 1}), placed);
}

}  // namespace pleat::detail::nodes
