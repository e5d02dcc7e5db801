#pragma once

// Ordering and merging the loops of a nest. A `Loop` has an `extent` and a `stride` for each array,
// the destination's first. A loop that leaves the destination in place is a tap of a fold.

#include <pleat/core/index.hpp>

namespace pleat::detail {

template <class Loop>
constexpr bool is_tap(const Loop& loop) {
  return loop.stride[0] == 0;
}

/// Outputs come first, in the destination's memory order; then taps, the longest strides first.
template <class Loop>
constexpr bool runs_outside(const Loop& a, const Loop& b, std::size_t arrays) {
  if (!is_tap(a) || !is_tap(b)) return magnitude(a.stride[0]) > magnitude(b.stride[0]);
  WideIndex difference = 0;
  for (std::size_t k = 1; k != arrays; ++k) {
    difference += magnitude(a.stride[k]) - magnitude(b.stride[k]);
  }
  return difference > 0;
}

/// Whether the two loops step through every array as one would.
template <class Loop>
constexpr bool continues(const Loop& outer, const Loop& inner, std::size_t arrays) {
  for (std::size_t k = 0; k != arrays; ++k) {
    if (outer.stride[k] != wrapping_mul_add(inner.stride[k], inner.extent, 0)) return false;
  }
  return true;
}

template <class Loop>
constexpr void order_loops(std::span<Loop> loops, std::size_t arrays) {
  for (std::size_t next = 1; next < loops.size(); ++next) {
    for (std::size_t i = next; i != 0 && runs_outside(loops[i], loops[i - 1], arrays); --i) {
      std::swap(loops[i], loops[i - 1]);
    }
  }
}

/// Returns how many loops are left, at the front of `loops`.
template <class Loop>
constexpr std::size_t merge_loops(std::span<Loop> loops, std::size_t arrays) {
  std::size_t count = 0;
  for (std::size_t next = 0; next != loops.size(); ++next) {
    if (count != 0 && continues(loops[count - 1], loops[next], arrays)) {
      loops[next].extent *= loops[--count].extent;
    }
    if (count != next) loops[count] = loops[next];
    ++count;
  }
  return count;
}

}  // namespace pleat::detail
