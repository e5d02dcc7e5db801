#include "stages/lower.hpp"

namespace pleat::detail {
namespace {

/// A stage ends a longer chain of moves, which each reader would otherwise have to walk.
constexpr std::size_t most_moves = 16;

bool is_move(const Node& node) {
  return node.kind == NodeKind::move || node.kind == NodeKind::reshape;
}

}  // namespace

void Lowering::expect(const Handle& value) {
  const std::size_t number = values_.add(value);
  states_.resize(values_.size());
  states_[number] = {.is_result = true, .is_needed = true};
}

const Source& Lowering::result(const Handle& value, Extents sizes) {
  lower_all();
  const Node& node = value_of(value);
  if (node.kind == NodeKind::map && !same(node.sizes, sizes))
    return add_map(pipeline_, call_of(node, sizes));
  return add_broadcast(pipeline_, source_of(value), sizes);
}

const Source& Lowering::only_result(const Handle& value, Extents sizes) {
  expect(value);
  return result(value, sizes);
}

const Source& Lowering::only_result(const FormulaRef& value, Extents sizes) {
  const Kernel* const kernel = value.arithmetic->kernel;
  if (kernel == nullptr && value.operands[0].node != nullptr)
    return only_result(*value.operands[0].node, sizes);
  for (const OperandRef& operand : value.operands) {
    if (operand.node == nullptr) continue;
    values_.add(*operand.node);
    states_.resize(values_.size());
    need(*operand.node);
  }
  lower_all();
  const auto operands = pipeline_.array<const Source*>(value.operands.size());
  for (std::size_t k = 0; k != operands.size(); ++k) {
    const OperandRef& operand = value.operands[k];
    operands[k] = &add_broadcast(
        pipeline_,
        operand.node == nullptr ? pipeline_.memory(operand.memory) : source_of(*operand.node),
        sizes);
  }
  return add_map(pipeline_, {kernel, value.scalars, operands, sizes, value.arithmetic->type.bytes});
}

void Lowering::lower_all() {
  if (std::exchange(is_lowered_, true)) return;
  for (std::size_t number = states_.size(); number-- != 0;) {
    if (!states_[number].is_needed) continue;
    const Node& node = *values_[number];
    const Node* const fused = kernel_under(node);
    for (const Handle& input : (fused == nullptr ? node : *fused).inputs) need(input);
  }
  for (std::size_t number = 0; number != states_.size(); ++number) {
    State& state = states_[number];
    if (!state.is_needed) continue;
    state.source = &lower(*values_[number], state.is_result);
    if (state.source->moves > most_moves) state.source = &add_copy(pipeline_, *state.source);
  }
}

/// The map, perhaps under moves, whose kernel can do this fold.
const Node* Lowering::kernel_under(const Node& fold) const {
  if (fold.kind != NodeKind::reduce && fold.kind != NodeKind::merge) return nullptr;
  const Node* below = &value_of(fold.inputs[0]);
  for (std::size_t moves = 0; is_move(*below) && moves != most_moves; ++moves)
    below = &value_of(below->inputs[0]);
  return below->kind == NodeKind::map && below->arithmetic->kernel->fold == fold.fold ? below
                                                                                      : nullptr;
}

Call Lowering::call_of(const Node& map, Extents sizes) {
  const auto operands = pipeline_.array<const Source*>(map.inputs.size());
  for (std::size_t k = 0; k != operands.size(); ++k)
    operands[k] = &add_broadcast(pipeline_, source_of(map.inputs[k]), sizes);
  return {map.arithmetic->kernel, map.parameters, operands, sizes, map.type.bytes};
}

const Source& Lowering::moved_down(const Handle& top, const Node& map, const Source& operand) {
  const Node& node = value_of(top);
  return &node == &map ? operand : moved(node, moved_down(node.inputs[0], map, operand));
}

Call Lowering::taps_of(const Node& fold) {
  const Handle& taps = fold.inputs[0];
  const Node* const map = kernel_under(fold);
  if (map == nullptr) {
    const auto operand = pipeline_.array<const Source*>(1);
    operand[0] = &source_of(taps);
    return {nullptr, {}, operand, taps->sizes, taps->type.bytes};
  }
  Call call = call_of(*map, map->sizes);
  for (const Source*& operand : call.operands) operand = &moved_down(taps, *map, *operand);
  call.sizes = taps->sizes;
  return call;
}

const Source& Lowering::moved(const Node& move, const Source& input) {
  if (move.kind == NodeKind::reshape) return add_reshape(pipeline_, input, move.sizes);
  return add_move(pipeline_, input, {move.sizes, move.parameters_as<Coordinate>()});
}

const Source& Lowering::lower(const Node& node, bool is_result) {
  const Result result{fresh_identity(), node.sizes};
  const Folding folding{node.fold, node.type.accumulator};
  const Extents numbers = node.parameters_as<Index>();
  const auto input = [&]() -> const Source& { return source_of(node.inputs[0]); };
  switch (node.kind) {
    case NodeKind::memory:
      return pipeline_.memory({pointer_to(static_cast<Address>(numbers[0])), node.type.bytes,
                               node.sizes, numbers.data() + 1});
    case NodeKind::constant:
      return pipeline_.constant(node.parameters.data(), node.type.bytes, node.sizes);
    case NodeKind::map:
      return (is_result ? add_map : add_compact_map)(pipeline_, call_of(node, node.sizes));
    case NodeKind::move:
    case NodeKind::reshape:
      return moved(node, input());
    case NodeKind::embed:
      return add_embed(pipeline_, input(), node.parameters_as<Coordinate>(),
                       node.inputs[1]->parameters.data(), result);
    case NodeKind::join: {
      const auto parts = pipeline_.array<const Source*>(node.inputs.size());
      for (std::size_t i = 0; i != parts.size(); ++i) parts[i] = &source_of(node.inputs[i]);
      return add_join(pipeline_, parts, node.axis(), result);
    }
    case NodeKind::reduce:
      return add_reduce(pipeline_, taps_of(node), folding, node.axes, result);
    case NodeKind::merge:
      return add_merge(pipeline_, taps_of(node), folding, node.parameters_as<WindowAxis>(), result);
    case NodeKind::locate:
      return add_locate(pipeline_, input(), {node.fold, node.inputs[0]->type.accumulator},
                        node.axis(), result);
    case NodeKind::cumsum:
      return add_scan(pipeline_, input(), folding.type, node.axis(), result);
    case NodeKind::arange:
      return add_iota(pipeline_, result);
    case NodeKind::gather:
      return add_gather(pipeline_, input(), node.axis(), numbers, result);
    case NodeKind::scatter:
      return add_scatter(pipeline_, input(), folding.type, node.axis(), numbers, result);
    case NodeKind::materialize:
      return add_materialized(pipeline_, input());
    case NodeKind::variable:
    case NodeKind::detach:
    case NodeKind::sloped:
      break;
  }
  return input();
}

}  // namespace pleat::detail
