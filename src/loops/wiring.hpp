#pragma once

// Which array of a nest each slot of a kernel reads. Slots may share one, and those behind a seam
// that is given read none.

#include <numeric>

#include "loops/nest.hpp"

namespace pleat::detail {

struct Wiring {
  /// For each operand and each seam: its array, or 0 for none.
  std::array<std::uint8_t, max_operands> operands{};
  std::array<std::uint8_t, max_seams> seams{};
  /// For each seam: the earlier one whose value it takes, or itself.
  std::array<std::uint8_t, max_seams> twins{};

  bool is_given(std::size_t seam) const { return seams[seam] != 0 || twins[seam] != seam; }

  /// Sets the slots that read no array, and returns `Tile::skipped`.
  std::uint64_t set_internal_slots(const Kernel& kernel, Slot* slots) const;

  /// The array of a slot, or 0.
  std::size_t array_of(const Kernel& kernel, std::size_t slot) const {
    return slot < kernel.operands ? operands[slot] : seams[slot - kernel.operands];
  }

  /// Leaves the operands and seams within `seam` unread.
  void skip_inside(const Kernel& kernel, std::size_t seam);

  /// Whether the kernel reaches `seam`, as no seam around it is given.
  bool reaches(const Kernel& kernel, std::size_t seam) const;

  /// The kernel's cost, less that of the seams that are given.
  std::size_t cost_left(const Kernel& kernel) const;
  /// The name of a function that still runs lane by lane, or null.
  const char* scalar_function_left(const Kernel& kernel) const {
    return cost_left(kernel) < lane_by_lane_cost ? nullptr : kernel.scalar_function;
  }

  /// Gives each seam the value of an equal one before it. Two operands are equal if their arrays
  /// are.
  void pair_twins(const Kernel& kernel, const void* scalars);
};

/// Each operand has its own array, and every seam is computed.
inline constexpr Wiring straight_wiring = [] {
  Wiring wiring;
  std::iota(wiring.operands.begin(), wiring.operands.end(), 1);
  std::iota(wiring.twins.begin(), wiring.twins.end(), 0);
  return wiring;
}();

/// Whether the kernel takes longer than loading its result would.
inline bool is_costly(const Kernel& kernel) {
  return kernel.operands != 0 && kernel.cost + 1 >= least_heavy_cost + kernel.operands;
}

/// Whether two seams compute one function, whatever their operands.
bool are_alike(const Seam& a, const Seam& b, const void* scalars);

inline constexpr std::size_t max_slots = max_operands + max_seams;

}  // namespace pleat::detail
