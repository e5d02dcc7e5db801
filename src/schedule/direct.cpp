#include "schedule/direct.hpp"

#include "loops/copy.hpp"
#include "loops/sweep.hpp"
#include "schedule/overlap.hpp"

namespace pleat::detail {
namespace {

/// Up to here, copying an operand takes less time than planning how to read it.
constexpr Index most_gathered_bytes = 4096;

/// The element count if the memory is row-major, and otherwise 0. One loop does for both questions,
/// which a small assignment feels.
Index dense_count(const MemoryRef& memory) {
  Index count = 1;
  for (std::size_t axis = memory.sizes.size(); axis-- != 0; count *= memory.sizes[axis]) {
    if (memory.strides[axis] != count && memory.sizes[axis] != 1) return 0;
  }
  return count;
}

/// Copies `memory`, broadcast to `sizes`, in row-major order.
[[gnu::noinline]] void gather(Address to, const MemoryRef& memory, Extents sizes) {
  const Axes strides = byte_strides(memory, sizes.size());
  CopyNest nest = copy_nest(to, address_of(memory.data), memory.element_bytes);
  Index stride = memory.element_bytes;
  nest.depth = sizes.size();
  for (std::size_t axis = sizes.size(); axis-- != 0; stride *= sizes[axis])
    nest.loops[axis] = {sizes[axis], {stride, strides[axis]}};
  const auto runs_once = [](const CopyNest::Loop& loop) { return loop.extent == 1; };
  nest.depth -= std::ranges::remove_if(nest.active(), runs_once).size();
  copy(nest);
}

/// Where every array is one run of memory, or is small enough to be made one, there is nothing to
/// plan.
bool run_as_one_row(const MemoryRef& destination, Index count, const Fused& value) {
  const Loops& code = value.kernel->loops[current_level()];
  if (count < code.lanes) return false;
  const Address out = address_of(destination.data);
  alignas(cache_line) std::array<std::byte, most_gathered_bytes> buffer;
  Index used = 0;
  std::array<TileOperand, max_operands> operands;
  TileOperand* next = operands.data();
  for (const Operand& operand : value.operands) {
    const MemoryRef& memory = operand.memory;
    Address in = address_of(memory.data);
    const Index length = dense_count(memory);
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
  code.map({.term = value.term.data(),
            .operands = operands.data(),
            .out = pointer_to(out),
            .out_row_stride = 0,
            .rows = 1,
            .length = count});
  return true;
}

[[gnu::noinline]] bool sweep_directly(const MemoryRef& destination, bool dense,
                                      const Fused& value) {
  const Extents sizes = destination.sizes;
  const Axes out_strides = byte_strides(destination, sizes.size());
  const Layout written{address_of(destination.data), destination.element_bytes, sizes,
                       out_strides.data()};
  if (!dense && may_overlap_itself(written)) return false;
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
