#include "schedule/direct.hpp"

#include "loops/sweep.hpp"
#include "schedule/overlap.hpp"

namespace pleat::detail {
namespace {

/// The element count if the memory is row-major, and otherwise 0.
Index dense_count(const MemoryRef& memory) {
  Index count = 1;
  for (std::size_t axis = memory.sizes.size(); axis-- != 0; count *= memory.sizes[axis]) {
    if (memory.strides[axis] != count && memory.sizes[axis] != 1) return 0;
  }
  return count;
}

/// Where every array is one run of memory, there is nothing to plan.
bool run_as_one_row(const MemoryRef& destination, Index count, const Fused& value) {
  const Loops& code = value.kernel->loops[current_level()];
  if (count < code.lanes) return false;
  const Address out = address_of(destination.data);
  std::array<TileOperand, max_operands> operands;
  TileOperand* next = operands.data();
  for (const Operand& operand : value.operands) {
    const MemoryRef& memory = operand.memory;
    const Address in = address_of(memory.data);
    const Index length = dense_count(memory);
    const bool in_place =
        in == out && length == count && memory.element_bytes == destination.element_bytes;
    const bool apart = advance(in, length, memory.element_bytes) <= out ||
                       advance(out, count, destination.element_bytes) <= in;
    if ((length != count && length != 1) || !(in_place || apart)) return false;
    *next++ = {pointer_to(in), 0, length == count, 0};
  }
  code.map({.term = value.term.data(),
            .operands = operands.data(),
            .out = pointer_to(out),
            .out_row_stride = 0,
            .rows = 1,
            .length = count});
  return true;
}

bool sweep_directly(const MemoryRef& destination, bool is_dense, const Fused& value) {
  const Extents sizes = destination.sizes;
  const Axes out_strides = byte_strides(destination, sizes.size());
  const Layout written{address_of(destination.data), destination.element_bytes, sizes,
                       out_strides.data()};
  if (!is_dense && may_overlap_itself(written)) return false;
  Nest nest;
  nest.arrays = 1;
  nest.data[0] = written.data;
  nest.element_bytes[0] = destination.element_bytes;
  for (const Operand& operand : value.operands) {
    const Axes strides = byte_strides(operand.memory, sizes.size());
    const Layout read{address_of(operand.memory.data), operand.memory.element_bytes, sizes,
                      strides.data()};
    if (!coincide(read, written) && may_overlap(read, written)) return false;
    const std::size_t k = nest.arrays++;
    nest.data[k] = read.data;
    nest.element_bytes[k] = read.element_bytes;
    for (std::size_t axis = 0; axis != sizes.size(); ++axis)
      nest.loops[axis].stride[k] = strides[axis];
  }
  for (std::size_t axis = 0; axis != sizes.size(); ++axis)
    nest.keep(axis, sizes[axis], out_strides[axis]);
  sweep(nest, {value.kernel, value.term.data()});
  return true;
}

}  // namespace

Axes byte_strides(const MemoryRef& memory, std::size_t rank) {
  Axes strides;
  const std::size_t lead = rank - memory.sizes.size();
  for (std::size_t axis = 0; axis != rank; ++axis) {
    const bool moves = axis >= lead && memory.sizes[axis - lead] != 1;
    strides[axis] = moves ? memory.strides[axis - lead] * memory.element_bytes : 0;
  }
  return strides;
}

bool assign_directly(const MemoryRef& destination, const Fused& value) {
  for (const Operand& operand : value.operands) {
    if (operand.lower != nullptr || !operand.moves.empty()) return false;
  }
  const Index count = dense_count(destination);
  return (value.kernel != nullptr && run_as_one_row(destination, count, value)) ||
         sweep_directly(destination, count != 0, value);
}

}  // namespace pleat::detail
