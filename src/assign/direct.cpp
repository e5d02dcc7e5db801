#include "assign/direct.hpp"

#include <pleat/geometry/strides.hpp>

#include "loops/copy.hpp"
#include "loops/overlap.hpp"
#include "loops/sweep.hpp"

namespace pleat::detail {
namespace {

/// Up to here, copying an operand takes less time than planning how to read it.
constexpr Index most_gathered_bytes = 4096;

/// Copies `memory`, broadcast to `sizes`, in row-major order.
[[gnu::noinline]] void gather(Address to, const MemoryRef& memory, Extents sizes) {
  const Layout from = layout_of(memory, sizes);
  CopyNest nest = copy_nest(to, from.data, memory.element_bytes);
  Index stride = memory.element_bytes;
  nest.depth = sizes.size();
  for (std::size_t axis = sizes.size(); axis-- != 0; stride *= sizes[axis])
    nest.loops[axis] = {sizes[axis], {stride, from.strides[axis]}};
  const auto runs_once = [](const CopyNest::Loop& loop) { return loop.extent == 1; };
  nest.depth -= std::ranges::remove_if(nest.active(), runs_once).size();
  copy(nest);
}

/// Where every array is one run of memory, or is small enough to be made one, there is nothing to
/// plan.
bool run_as_one_row(const MemoryRef& destination, Index count, const FormulaRef& value) {
  const Loops& code = value.arithmetic->kernel->loops[current_level()];
  if (count < code.lanes) return false;
  const Address out = address_of(destination.data);
  alignas(cache_line) std::array<std::byte, most_gathered_bytes> buffer;
  Index used = 0;
  std::array<TileOperand, max_operands> operands;
  TileOperand* next = operands.data();
  for (const OperandRef& operand : value.operands) {
    const MemoryRef& memory = operand.memory;
    Address in = address_of(memory.data);
    const Index length = dense_count(memory.sizes, memory.strides);
    const bool in_place =
        in == out && length == count && memory.element_bytes == destination.element_bytes;
    const bool apart = advance(in, length, memory.element_bytes) <= out ||
                       advance(out, count, destination.element_bytes) <= in;
    if ((length == count || length == 1) && (in_place || apart)) {
      *next++ = {pointer_to(in), 0, length == count, 0};
      continue;
    }
    in = advance(address_of(buffer.data()), 1, used);
    used += round_up(count * memory.element_bytes, cache_line);
    if (used > most_gathered_bytes) return false;
    gather(in, memory, destination.sizes);
    *next++ = {pointer_to(in), 0, true, 0};
  }
  code.map({.scalars = value.scalars.data(),
            .operands = operands.data(),
            .out = pointer_to(out),
            .out_row_stride = 0,
            .rows = 1,
            .length = count});
  return true;
}

[[gnu::noinline]] bool sweep_directly(const MemoryRef& destination, bool dense,
                                      const FormulaRef& value) {
  const Extents sizes = destination.sizes;
  const Layout written = layout_of(destination);
  if (!dense && may_overlap_itself(written)) return false;
  Nest nest;
  nest.arrays = 1;
  nest.data[0] = written.data;
  nest.element_bytes[0] = destination.element_bytes;
  for (const OperandRef& operand : value.operands) {
    const Layout read = layout_of(operand.memory, sizes);
    if (!coincide(read, written) && may_overlap(read, written)) return false;
    const std::size_t k = nest.arrays++;
    nest.data[k] = read.data;
    nest.element_bytes[k] = read.element_bytes;
    for (std::size_t axis = 0; axis != sizes.size(); ++axis)
      nest.loops[axis].stride[k] = read.strides[axis];
  }
  for (std::size_t axis = 0; axis != sizes.size(); ++axis)
    nest.keep(axis, sizes[axis], written.strides[axis]);
  sweep(nest, {value.arithmetic->kernel, value.scalars.data()});
  return true;
}

}  // namespace

bool assign_directly(const MemoryRef& destination, const FormulaRef& value) {
  for (const OperandRef& operand : value.operands) {
    if (operand.node != nullptr) return false;
  }
  const Index count = dense_count(destination.sizes, destination.strides);
  return (value.arithmetic->kernel != nullptr && run_as_one_row(destination, count, value)) ||
         sweep_directly(destination, count != 0, value);
}

}  // namespace pleat::detail
