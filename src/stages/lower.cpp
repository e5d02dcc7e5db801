#include "stages/lower.hpp"

#include <pleat/geometry/strides.hpp>

#include "stages/random.hpp"
#include "stages/resampling.hpp"

namespace pleat::detail {
namespace {

/// A stage ends a longer chain of moves, which each reader would otherwise have to walk.
constexpr std::size_t most_moves = 16;

bool is_move(const Node& node) {
  return node.kind == NodeKind::move || node.kind == NodeKind::reshape;
}

Summary summary_of(const Node& node) {
  const StatisticChoice& choice = node.parameters_as<StatisticChoice>()[0];
  const Node& values = *node.inputs[0];
  double freedom = 1;
  for (std::size_t axis = 0; axis != values.sizes.size(); ++axis)
    freedom *= contains(node.axes, axis) ? static_cast<double>(values.sizes[axis]) : 1;
  freedom -= std::bit_cast<double>(choice.correction);
  return {static_cast<Statistic>(choice.statistic), values.type, freedom > 0 ? freedom : 0};
}

/// How many values the stage under the moves of `source` has.
Index distinct_values(const Source& source) {
  return source.input == nullptr ? volume(source.sizes) : distinct_values(*source.input);
}

const Source& listed(Pipeline& pipeline, const Node& list) {
  Dims strides(list.sizes.size());
  set_row_major(list.sizes, strides);
  return pipeline.memory({list.parameters.data(), list.type.bytes, list.sizes, strides.begin()});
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
  if (node.kind == NodeKind::map && !same(node.sizes, sizes)) return lower_map(node, sizes, true);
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
  const auto reads_node = [](const OperandRef& operand) { return operand.node != nullptr; };
  if (is_worth_sharing(kernel) && std::ranges::any_of(value.operands, reads_node))
    return only_result(root_ = nodes::map(value), sizes);
  for (const OperandRef& operand : value.operands) {
    if (operand.node == nullptr) continue;
    values_.add(*operand.node);
    states_.resize(values_.size());
    need(*operand.node);
  }
  lower_all();
  Call call{kernel, value.scalars, pipeline_.array<const Source*>(value.operands.size()), sizes,
            value.arithmetic->type.bytes};
  for (std::size_t k = 0; k != call.operands.size(); ++k) {
    const OperandRef& operand = value.operands[k];
    if (operand.node != nullptr && sole_value_under(*operand.node) != nullptr)
      call.sole_operands |= 1U << k;
    call.operands[k] = &add_broadcast(
        pipeline_,
        operand.node == nullptr ? pipeline_.memory(operand.memory) : source_of(*operand.node),
        sizes);
  }
  return add_map(pipeline_, call);
}

void Lowering::lower_all() {
  if (std::exchange(is_lowered_, true)) return;
  for (std::size_t number = 0; number != states_.size(); ++number) {
    const Node& node = *values_[number];
    if (node.kind == NodeKind::map) terms_.count(node);
    for (const Handle& input : node.inputs) ++states_[values_.of(input)].readers;
    if (states_[number].is_needed) ++states_[number].readers;
  }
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

/// The map, perhaps under moves, that this fold should compute as it goes.
const Node* Lowering::kernel_under(const Node& fold) {
  if (fold.kind != NodeKind::reduce && fold.kind != NodeKind::merge) return nullptr;
  std::size_t below = values_.of(fold.inputs[0]);
  std::size_t readers = states_[below].readers;
  for (std::size_t moves = 0; is_move(*values_[below]) && moves != most_moves; ++moves) {
    below = values_.of(values_[below]->inputs[0]);
    readers = std::max(readers, states_[below].readers);
  }
  const Node& map = *values_[below];
  if (map.kind != NodeKind::map) return nullptr;
  const bool is_alone =
      fold.kind == NodeKind::reduce && readers == 1 && terms_.find(Subterm::of(map)) == nullptr;
  return is_alone || map.arithmetic->kernel->fold == fold.fold ? &map : nullptr;
}

Call Lowering::call_of(const Subterm& term, Extents sizes, std::size_t holders) {
  Call call{term.kernel, term.scalars, pipeline_.array<const Source*>(term.inputs.size()), sizes,
            term.kernel->result_bytes};
  for (std::size_t k = 0; k != call.operands.size(); ++k) {
    call.operands[k] = &add_broadcast(pipeline_, source_of(term.inputs[k]), sizes);
    if (sole_value_under(term.inputs[k]) != nullptr) call.sole_operands |= 1U << k;
  }
  for (std::size_t number = term.kernel->seams.size(); number-- != 0;) {
    const Seam& seam = term.kernel->seams[number];
    SharedTerms::Use* const shared = terms_.find(term.part(seam));
    if (shared == nullptr || shared->holders <= holders) continue;
    std::ranges::fill(call.operands.subspan(seam.first_operand, seam.operands),
                      &add_broadcast(pipeline_, source_of(*shared), sizes));
    call.given_seams |= 1U << number;
    number -= seam.inner;
  }
  return call;
}

const Source& Lowering::source_of(SharedTerms::Use& shared) {
  if (shared.source == nullptr) {
    const Dims sizes = common_sizes(shared.term.inputs);
    shared.source = &add_compact_map(pipeline_, call_of(shared.term, sizes, shared.holders));
  }
  return *shared.source;
}

const Source& Lowering::lower_map(const Node& map, Extents sizes, bool is_result) {
  const Subterm term = Subterm::of(map);
  if (SharedTerms::Use* const shared = terms_.find(term))
    return add_broadcast(pipeline_, source_of(*shared), sizes);
  return (is_result ? add_map : add_compact_map)(pipeline_, call_of(term, sizes));
}

std::optional<Call> Lowering::fused_call(const Node& product) {
  constexpr Index most_wasted_cost = 8;
  if (!is_product(product.arithmetic->kernel) || product.parameters.empty() ||
      volume(product.sizes) == 0)
    return std::nullopt;
  const FusedProduct& fused = product.parameters_as<FusedProduct>()[0];
  std::pmr::vector<std::byte> scalars(&pipeline_.arena());
  std::pmr::vector<Handle> inputs(&pipeline_.arena());
  for (std::size_t side = 0; side != 2; ++side) {
    const Handle& factor = product.inputs[side];
    if (((fused.factors >> side) & 1U) == 0) {
      inputs.push_back(factor);
      continue;
    }
    // A factor that broadcasts may be a matrix's, which the register tile reads faster.
    const Index repeats = volume(product.sizes) / distinct_values(source_of(factor));
    if (volume(product.sizes) / volume(factor->sizes) >= 3 ||
        repeats - 1 > most_wasted_cost /
                          std::max<Index>(static_cast<Index>(factor->arithmetic->kernel->cost), 1))
      return std::nullopt;
    scalars.insert(scalars.end(), factor->parameters.begin(), factor->parameters.end());
    inputs.insert(inputs.end(), factor->inputs.begin(), factor->inputs.end());
  }
  return call_of({fused.kernel, pipeline_.keep(std::span(scalars)), inputs}, product.sizes);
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
  const std::optional<Call> fused = fused_call(*map);
  Call call = fused ? *fused : call_of(Subterm::of(*map), map->sizes);
  for (const Source*& operand : call.operands) operand = &moved_down(taps, *map, *operand);
  call.sizes = taps->sizes;
  return call;
}

const Node* Lowering::sole_value_under(const Handle& top) const {
  std::size_t number = values_.of(top);
  for (std::size_t moves = 0; states_[number].readers == 1 && moves != most_moves; ++moves) {
    if (!is_move(*values_[number])) return &*values_[number];
    number = values_.of(values_[number]->inputs[0]);
  }
  return nullptr;
}

const Source* Lowering::attention_of(const Node& fold, Result result) {
  const Node* const product = sole_value_under(fold.inputs[0]);
  if (fold.fold != FoldKind::sum || product == nullptr || product != kernel_under(fold) ||
      !is_product(product->arithmetic->kernel) || volume(fold.inputs[0]->sizes) == 0)
    return nullptr;
  for (std::size_t side = 0; side != 2; ++side) {
    const Node* const softmax = sole_value_under(product->inputs[side]);
    if (softmax == nullptr || softmax->kind != NodeKind::softmax ||
        !may_attend(softmax->sizes, softmax->axes))
      continue;
    const Stage& scores = stage_of(pipeline_, source_of(softmax->inputs[1]));
    std::array operands{
        &moved_down(product->inputs[side], *softmax, pipeline_.source(scores, scores.sizes)),
        &source_of(product->inputs[1 - side])};
    for (const Source*& operand : operands) {
      operand =
          &moved_down(fold.inputs[0], *product, add_broadcast(pipeline_, *operand, product->sizes));
    }
    const Call call{
        product->arithmetic->kernel, {}, operands, fold.inputs[0]->sizes, fold.type.bytes};
    if (const Source* const found = add_attention(pipeline_, call, scores, softmax->axis(),
                                                  {fold.fold, fold.type}, fold.axes, result))
      return found;
  }
  return nullptr;
}

const Source& Lowering::moved(const Node& move, const Source& input) {
  if (move.kind == NodeKind::reshape) return add_reshape(pipeline_, input, move.sizes);
  return add_move(pipeline_, input, {move.sizes, move.parameters_as<Coordinate>()});
}

Indexing Lowering::indexing_of(const Node& node) const {
  const Node& indices = value_of(node.inputs[1]);
  const IndexRule rule = node.kind == NodeKind::search ? IndexRule{"searchsorted", Outside::absent}
                                                       : node.parameters_as<IndexRule>()[0];
  return {source_of(node.inputs[1]), indices.type, node.axis(), rule,
          indices.kind == NodeKind::list ? indices.parameters_as<Index>() : Extents()};
}

const Source& Lowering::lower(const Node& node, bool is_result) {
  const Result result{fresh_identity(), node.sizes};
  const Folding folding{node.fold, node.type};
  const Extents numbers = node.parameters_as<Index>();
  const auto input = [&]() -> const Source& { return source_of(node.inputs[0]); };
  switch (node.kind) {
    case NodeKind::memory:
      return pipeline_.memory({pointer_to(static_cast<Address>(numbers[0])), node.type.bytes,
                               node.sizes, numbers.data() + 1});
    case NodeKind::constant:
      return pipeline_.constant(node.parameters.data(), node.type.bytes, node.sizes);
    case NodeKind::map:
      return lower_map(node, node.sizes, is_result);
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
      if (const Source* const attention = attention_of(node, result)) return *attention;
      return add_reduce(pipeline_, taps_of(node), folding, node.axes, result);
    case NodeKind::merge:
      return add_merge(pipeline_, taps_of(node), folding, node.parameters_as<WindowAxis>(),
                       sole_value_under(node.inputs[0]) != nullptr, result);
    case NodeKind::summary:
      return add_summary(pipeline_, input(), summary_of(node), node.axes, result);
    case NodeKind::scan: {
      const std::array sources{&input(), &source_of(node.inputs.back())};
      return add_scan(pipeline_, node, std::span(sources).first(node.inputs.size()), result);
    }
    case NodeKind::lines:
      return add_lines(pipeline_, node, input(), result);
    case NodeKind::arange:
      return add_iota(pipeline_, result);
    case NodeKind::random:
      return add_random(pipeline_, node.parameters_as<RandomStream>()[0], node.type.bytes, result);
    case NodeKind::list:
      return listed(pipeline_, node);
    case NodeKind::gather:
      return add_gather(pipeline_, input(), indexing_of(node), node.inputs[2]->parameters.data(),
                        result);
    case NodeKind::scatter:
      return add_scatter(pipeline_, input(), indexing_of(node), source_of(node.inputs[2]),
                         node.type, result);
    case NodeKind::search:
      return add_search(pipeline_, input(), indexing_of(node), result);
    case NodeKind::resize:
      return add_resize(pipeline_, input(), node.type, numbers[0] != 0, result);
    case NodeKind::warp:
      return add_warp(pipeline_, input(), {&source_of(node.inputs[1]), &source_of(node.inputs[2])},
                      {node.type, node.parameters_as<IndexRule>()[0].outside,
                       node.inputs[3]->parameters.data()},
                      result);
    case NodeKind::materialize:
      return add_materialized(pipeline_, input());
    case NodeKind::softmax:
    case NodeKind::variable:
    case NodeKind::detach:
    case NodeKind::sloped:
      break;
  }
  return input();
}

}  // namespace pleat::detail
