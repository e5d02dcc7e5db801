// The nodes that a formula is made of.

#include <cstring>
#include <pleat/geometry/broadcast.hpp>

#include "graph/node.hpp"

namespace pleat::detail {
namespace {

/// The operands broadcast, so this cannot fail but for its size.
template <class Operands, class SizesOf>
Dims common_sizes(const Operands& operands, SizesOf sizes_of_each) {
  std::size_t rank = 0;
  for (const auto& each : operands) rank = std::max(rank, sizes_of_each(each).size());
  Dims sizes(rank, 1);
  for (const auto& each : operands) broadcast_into(sizes, sizes_of_each(each));
  return sizes;
}

}  // namespace

Dims common_sizes(std::span<const Handle> inputs) { return common_sizes(inputs, sizes_of); }

namespace nodes {

Handle constant(ElementType type, const void* value, Extents sizes) {
  return make_node({NodeKind::constant, type, sizes}, {},
                   {static_cast<const std::byte*>(value), type.bytes});
}

Handle zeros(ElementType type, Extents sizes) {
  static constexpr std::array<std::byte, 16> zero{};
  return constant(type, zero.data(), sizes);
}

Handle operand(const OperandRef& operand) {
  if (operand.node != nullptr) return *operand.node;
  const MemoryRef& memory = operand.memory;
  const auto* data = static_cast<const std::byte*>(memory.data);
  Owner owner = operand.owner == nullptr ? nullptr : *operand.owner;
  if (!operand.held.empty()) {
    const auto copy = std::allocate_shared<NodeVector<std::byte>>(
        NodeAllocator<std::byte>(), operand.held.begin(), operand.held.end());
    data = copy->data() + (data - operand.held.data());
    owner = copy;
  }
  Shape<max_rank + 1> layout{reinterpret_cast<Index>(data)};
  std::copy_n(memory.strides, memory.sizes.size(), layout.begin() + 1);
  const ElementType type{static_cast<std::uint8_t>(memory.element_bytes), operand.encoding};
  return make_node({NodeKind::memory, type, memory.sizes}, {},
                   std::as_bytes(Extents(layout).first(memory.sizes.size() + 1)), std::move(owner));
}

Handle map(const FormulaRef& formula) {
  const Arithmetic& arithmetic = *formula.arithmetic;
  if (arithmetic.kernel == nullptr) return broadcast(operand(formula.operands[0]), formula.sizes);
  std::array<Handle, max_operands> inputs;
  std::transform(formula.operands.begin(), formula.operands.end(), inputs.begin(), operand);
  return make_node({.kind = NodeKind::map,
                    .type = arithmetic.type,
                    .sizes = formula.sizes,
                    .arithmetic = &arithmetic},
                   std::span(inputs).first(formula.operands.size()), formula.scalars,
                   formula.owner == nullptr ? nullptr : *formula.owner);
}

Handle factor(const FormulaRef& formula) {
  const Dims sizes = common_sizes(formula.operands, [](const OperandRef& each) {
    return each.node != nullptr ? sizes_of(*each.node) : each.memory.sizes;
  });
  FormulaRef least = formula;
  least.sizes = sizes;
  return map(least);
}

Handle product(const Arithmetic& arithmetic, const Handle& a, const Handle& b, Extents sizes,
               const FusedProduct& fused) {
  const std::array<OperandRef, 2> factors{{{&a}, {&b}}};
  const auto parameters = std::as_bytes(std::span(&fused, fused.kernel == nullptr ? 0 : 1));
  return map({&arithmetic, parameters, nullptr, factors, sizes});
}

Handle apply(const Arithmetic& arithmetic, std::initializer_list<Handle> inputs) {
  return make_node({.kind = NodeKind::map,
                    .type = arithmetic.type,
                    .sizes = common_sizes(inputs),
                    .arithmetic = &arithmetic},
                   inputs);
}

Handle arange(Index count) {
  const Dims sizes{count};
  check_sizes("arange", sizes, bytes_of<Index>);
  return make_node({NodeKind::arange, element_type<Index>, sizes}, std::span<const Handle>());
}

Handle materialize(const Handle& input) {
  return make_node({NodeKind::materialize, input->type, input->sizes}, input);
}

Handle detach(const Handle& input) {
  return make_node({NodeKind::detach, input->type, input->sizes}, input);
}

}  // namespace nodes
}  // namespace pleat::detail
