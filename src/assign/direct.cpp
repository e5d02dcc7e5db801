#include "assign/direct.hpp"

#include <cstring>
#include <pleat/geometry/strides.hpp>

#include "graph/dims.hpp"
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
bool run_as_one_row(const MemoryRef& destination, Index count, const FormulaRef& value,
                    const Wiring& wiring) {
  const Kernel& kernel = *value.arithmetic->kernel;
  const Loops& code = kernel.loops[current_level()];
  if (count < code.lanes) return false;
  const Address out = address_of(destination.data);
  alignas(cache_line) std::array<std::byte, most_gathered_bytes> buffer;
  Index used = 0;
  std::array<Slot, max_slots> slots;
  Slot* next = slots.data();
  for (const OperandRef& operand : value.operands) {
    const MemoryRef& memory = operand.memory;
    Address in = address_of(memory.data);
    const Index length = dense_count(memory.sizes, memory.strides);
    const bool in_place =
        in == out && length == count && memory.element_bytes == destination.element_bytes;
    const bool apart = advance(in, length, memory.element_bytes) <= out ||
                       advance(out, count, destination.element_bytes) <= in;
    if ((length == count || length == 1) && (in_place || apart)) {
      *next++ = {pointer_to(in), 0, length == count ? Spread::dense : Spread::uniform, 0, 0};
      continue;
    }
    in = advance(address_of(buffer.data()), 1, used);
    used += round_up(count * memory.element_bytes, cache_line);
    if (used > most_gathered_bytes) return false;
    gather(in, memory, destination.sizes);
    *next++ = {pointer_to(in), 0, Spread::dense, 0, 0};
  }
  code.map({.scalars = value.scalars.data(),
            .slots = slots.data(),
            .skipped = kernel.seams.empty() ? 0 : wiring.set_internal_slots(kernel, slots.data()),
            .out = pointer_to(out),
            .out_row_stride = 0,
            .rows = 1,
            .length = count});
  return true;
}

[[gnu::noinline]] bool sweep_directly(const MemoryRef& destination, bool dense,
                                      const FormulaRef& value, const Wiring& wiring) {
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
  const Kernel* const kernel = value.arithmetic->kernel;
  sweep(nest, {.work = kernel == nullptr ? Work::copy : Work::map,
               .kernel = kernel,
               .scalars = value.scalars.data(),
               .wiring = &wiring});
  return true;
}

bool run_directly(const MemoryRef& destination, const FormulaRef& value, const Wiring& wiring) {
  const Index count = dense_count(destination.sizes, destination.strides);
  return (value.arithmetic->kernel != nullptr &&
          run_as_one_row(destination, count, value, wiring)) ||
         sweep_directly(destination, count != 0, value, wiring);
}

bool are_same(const MemoryRef& a, const MemoryRef& b) {
  return a.data == b.data && a.element_bytes == b.element_bytes && same(a.sizes, b.sizes) &&
         std::equal(a.strides, a.strides + a.sizes.size(), b.strides);
}

Wiring wiring_of(const FormulaRef& value) {
  Wiring wiring = straight_wiring;
  for (std::size_t k = 0; k != value.operands.size(); ++k) {
    std::uint8_t first = 0;
    while (!are_same(value.operands[first].memory, value.operands[k].memory)) ++first;
    wiring.operands[k] = first + 1;
  }
  wiring.pair_twins(*value.arithmetic->kernel, value.scalars.data());
  return wiring;
}

/// Whether these operands have far fewer distinct positions than an array of `sizes`.
bool may_repeat(std::span<const OperandRef> operands, Extents sizes) {
  Index most = 0;
  AxisSet moving = 0;
  for (const OperandRef& operand : operands) {
    const Layout read = layout_of(operand.memory, sizes);
    Index reach = 0;
    for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
      reach += magnitude(read.strides[axis]) * (sizes[axis] - 1);
      if (read.strides[axis] != 0 || sizes[axis] == 1) moving |= axis_bit(axis);
    }
    most = std::max(most, reach / read.element_bytes + 1);
  }
  return moving != first_axes(sizes.size()) || most <= volume(sizes) / 2;
}

/// Whether planning may spare a costly kernel more time than it takes.
bool repays_planning(Extents sizes, const FormulaRef& value, const Wiring& wiring) {
  const auto is_slow = [count = volume(sizes)](const Kernel* kernel) {
    constexpr Index least_work = Index{1} << 17U;
    return kernel != nullptr && is_costly(*kernel) &&
           (kernel->scalar_function != nullptr ||
            count * static_cast<Index>(kernel->cost) >= least_work);
  };
  const Kernel& kernel = *value.arithmetic->kernel;
  if (!is_slow(&kernel)) return false;
  if (may_repeat(value.operands, sizes)) return true;
  for (std::size_t number = 0; number != kernel.seams.size(); ++number) {
    const Seam& seam = kernel.seams[number];
    if (!is_slow(seam.kernel) || wiring.is_given(number) || !wiring.reaches(kernel, number))
      continue;
    const auto is_alike = [&](const Seam& other) {
      return are_alike(seam, other, value.scalars.data());
    };
    if (may_repeat(value.operands.subspan(seam.first_operand, seam.operands), sizes) ||
        std::ranges::any_of(kernel.seams.first(number), is_alike))
      return true;
  }
  return false;
}

[[gnu::noinline]] bool run_costly(const MemoryRef& destination, const FormulaRef& value) {
  const Wiring wiring =
      value.arithmetic->kernel->seams.empty() ? straight_wiring : wiring_of(value);
  return !repays_planning(destination.sizes, value, wiring) &&
         run_directly(destination, value, wiring);
}

bool reads_only_memory(const FormulaRef& value) {
  return std::ranges::all_of(value.operands,
                             [](const OperandRef& operand) { return operand.node == nullptr; });
}

}  // namespace

bool assign_directly(const MemoryRef& destination, const FormulaRef& value) {
  if (!reads_only_memory(value)) return false;
  const Kernel* const kernel = value.arithmetic->kernel;
  if (kernel != nullptr && kernel->cost >= least_heavy_cost) return run_costly(destination, value);
  return run_directly(destination, value, straight_wiring);
}

bool read_directly(void* element, const FormulaRef& value, Extents index) {
  if (!reads_only_memory(value)) return false;
  std::array<Slot, max_slots> slots;
  Slot* next = slots.data();
  for (const OperandRef& operand : value.operands) {
    const MemoryRef& memory = operand.memory;
    const Extents own = index.last(memory.sizes.size());
    Index offset = 0;
    for (std::size_t axis = 0; axis != own.size(); ++axis)
      offset += memory.sizes[axis] == 1 ? 0 : own[axis] * memory.strides[axis];
    *next++ = {static_cast<const std::byte*>(memory.data) + offset * memory.element_bytes, 0,
               Spread::uniform, 0, 0};
  }
  const Kernel* const kernel = value.arithmetic->kernel;
  if (kernel == nullptr) {
    std::memcpy(element, slots[0].data, value.arithmetic->type.bytes);
    return true;
  }
  const Loops& code = kernel->loops[current_level()];
  alignas(cache_line) std::array<std::byte, 4 * cache_line> lanes;
  const std::uint64_t skipped =
      kernel->seams.empty() ? 0 : wiring_of(value).set_internal_slots(*kernel, slots.data());
  code.map({value.scalars.data(), slots.data(), skipped, lanes.data(), 0, 1, code.lanes});
  std::memcpy(element, lanes.data(), value.arithmetic->type.bytes);
  return true;
}

}  // namespace pleat::detail
