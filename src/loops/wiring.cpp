#include "loops/wiring.hpp"

namespace pleat::detail {

bool are_alike(const Seam& a, const Seam& b, const void* scalars) {
  const auto* const bytes = static_cast<const std::byte*>(scalars);
  return a.type == b.type &&
         std::equal(bytes + a.first_scalar_byte, bytes + a.first_scalar_byte + a.scalar_bytes,
                    bytes + b.first_scalar_byte);
}

std::uint64_t Wiring::set_internal_slots(const Kernel& kernel, Slot* slots) const {
  std::uint64_t skipped = 0;
  for (std::size_t k = 0; k != kernel.operands; ++k) {
    if (operands[k] == 0) slots[k] = {nullptr, 0, Spread::internal, 0, 0};
  }
  for (std::size_t seam = 0; seam != kernel.seams.size(); ++seam) {
    const std::size_t slot = kernel.operands + seam;
    const std::size_t inner = kernel.seams[seam].inner;
    const auto buffer = static_cast<std::uint8_t>(kernel.operands + twins[seam]);
    if (seams[seam] == 0) slots[slot] = {nullptr, 0, Spread::internal, buffer, 0};
    if (is_given(seam)) skipped |= ((std::uint64_t{2} << inner) - 1) << (slot - inner);
  }
  return skipped;
}

void Wiring::skip_inside(const Kernel& kernel, std::size_t seam) {
  const Seam& around = kernel.seams[seam];
  std::fill_n(&operands[around.first_operand], around.operands, 0);
  std::fill_n(&seams[seam - around.inner], around.inner, 0);
}

bool Wiring::reaches(const Kernel& kernel, std::size_t seam) const {
  for (std::size_t outer = seam + 1; outer != kernel.seams.size(); ++outer) {
    if (outer - kernel.seams[outer].inner <= seam && is_given(outer)) return false;
  }
  return true;
}

std::size_t Wiring::cost_left(const Kernel& kernel) const {
  std::size_t cost = kernel.cost;
  for (std::size_t seam = kernel.seams.size(); seam-- != 0;) {
    if (!is_given(seam)) continue;
    if (const Kernel* const spared = kernel.seams[seam].kernel) cost -= spared->cost;
    seam -= kernel.seams[seam].inner;
  }
  return cost;
}

void Wiring::pair_twins(const Kernel& kernel, const void* scalars) {
  const Wiring before = *this;
  const auto are_equal = [&](std::size_t i, std::size_t j) {
    const Seam& a = kernel.seams[i];
    const Seam& b = kernel.seams[j];
    return are_alike(a, b, scalars) && before.seams[i] == 0 && before.seams[j] == 0 &&
           std::equal(&before.seams[i - a.inner], &before.seams[i], &before.seams[j - b.inner]) &&
           std::equal(&before.operands[a.first_operand],
                      &before.operands[a.first_operand] + a.operands,
                      &before.operands[b.first_operand]);
  };
  // The first of some equal seams lies in no twin, as the twin's source would hold an earlier one.
  for (std::size_t seam = 0; seam != kernel.seams.size(); ++seam) {
    std::size_t first = 0;
    while (first != seam && !are_equal(first, seam)) ++first;
    twins[seam] = static_cast<std::uint8_t>(first);
    if (first != seam) skip_inside(kernel, seam);
  }
}

}  // namespace pleat::detail
