#pragma once

// A loop nest over plain memory. All strides in `src/` count bytes.

#include <algorithm>
#include <pleat/geometry/loop_order.hpp>
#include <pleat/kernel/abi.hpp>

namespace pleat::detail {

/// Twelve axes, and room for the loops that reshapes and merges add.
inline constexpr std::size_t max_axes = 18;
inline constexpr Index cache_line = 64;
/// Prefetchers follow about this many runs of memory at once.
inline constexpr Index max_streams = 12;

using Axes = std::array<Index, max_axes>;

/// An integer, since a tile's origin may lie outside its array until all offsets are added.
using Address = std::uintptr_t;

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

inline std::byte* pointer_to(Address address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

constexpr Address advance(Address address, Index count, Index stride) {
  return address + static_cast<Address>(count) * static_cast<Address>(stride);
}

constexpr Index round_up(Index value, Index multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// Array 0 is the destination. Unused entries stay uninitialized, as small arrays cannot afford
/// more.
template <std::size_t MaxArrays>
struct BasicNest {
  struct Loop {
    Index extent;
    std::array<Index, MaxArrays> stride;
  };
  using Addresses = std::array<Address, MaxArrays>;

  std::size_t arrays;
  std::size_t depth = 0;
  Addresses data;
  std::array<Index, MaxArrays> element_bytes;
  std::array<Loop, max_axes + 2> loops;

  std::span<Loop> active() { return {loops.data(), depth}; }
  std::span<const Loop> active() const { return {loops.data(), depth}; }

  /// Appends a loop, unless it runs once.
  void add(const Loop& loop) {
    if (loop.extent != 1) loops[depth++] = loop;
  }

  /// Completes loop `i`, whose operands' strides are set, and appends it. Call it for each `i` in
  /// turn.
  void keep(std::size_t i, Index extent, Index destination_stride) {
    loops[i].extent = extent;
    loops[i].stride[0] = destination_stride;
    if (extent != 1 && depth++ != i) loops[depth - 1] = loops[i];
  }

  void simplify() {
    order();
    depth = merge_loops(active(), arrays);
  }

  /// Makes the destination ascend, and orders the loops.
  void order() {
    for (Loop& loop : active()) {
      if (loop.stride[0] >= 0) continue;
      for (std::size_t k = 0; k != arrays; ++k) {
        data[k] = advance(data[k], loop.extent - 1, loop.stride[k]);
        loop.stride[k] = -loop.stride[k];
      }
    }
    order_loops(active(), arrays);
  }
};

using Nest = BasicNest<max_operands + 1>;
using Loop = Nest::Loop;

/// Calls `visit(addresses)` at each point of `loops`, in order.
template <class LoopType, class Addresses, class Visit>
void for_each_point(std::span<LoopType> loops, std::size_t arrays, Addresses at,
                    const Visit& visit) {
  if (loops.empty()) return visit(at);
  for (Index i = 0; i != loops[0].extent; ++i) {
    if (loops.size() == 1) {
      visit(at);
    } else {
      for_each_point(loops.subspan(1), arrays, at, visit);
    }
    for (std::size_t k = 0; k != arrays; ++k) at[k] = advance(at[k], 1, loops[0].stride[k]);
  }
}

}  // namespace pleat::detail
