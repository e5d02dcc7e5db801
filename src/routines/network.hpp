#pragma once

// Sorting networks: fixed lists of comparisons, which each lane of a vector can follow for a line
// of its own.

#include <algorithm>
#include <array>
#include <bit>
#include <pleat/core/index.hpp>
#include <ranges>
#include <vector>

namespace pleat::detail {

/// Leaves the lesser of two elements at `low`, and the greater at `high`.
struct Comparator {
  std::uint16_t low;
  std::uint16_t high;
};

/// Batcher's odd-even merge sort. Each run is merged as soon as its halves are sorted, which keeps
/// the early work within the cache.
template <class Visit>
constexpr void for_each_comparator(Index length, const Visit& visit) {
  const auto merge = [&](Index first, Index half) {
    const Index end = std::min(first + 2 * half, length);
    for (Index gap = half; gap != 0; gap /= 2) {
      for (Index run = first + gap % half; run + gap < end; run += 2 * gap) {
        for (Index i = run; i != std::min(run + gap, end - gap); ++i)
          visit(Comparator{static_cast<std::uint16_t>(i), static_cast<std::uint16_t>(i + gap)});
      }
    }
  };
  for (Index end = 2, all = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(length)));
       end <= all; end += 2) {
    for (Index half = 1; end % (2 * half) == 0; half *= 2) {
      if (end - half < length) merge(end - 2 * half, half);
    }
  }
}

constexpr std::size_t count_comparators(Index length) {
  std::size_t count = 0;
  for_each_comparator(length, [&count](Comparator) { ++count; });
  return count;
}

template <std::size_t Length>
inline constexpr auto fixed_network = [] {
  std::array<Comparator, count_comparators(Length)> all{};
  auto next = all.begin();
  for_each_comparator(Length, [&next](Comparator each) { *next++ = each; });
  return all;
}();

/// Sorts a bitonic sequence; or with `Mirrors`, merges two sorted halves.
template <std::size_t Length, bool Mirrors>
inline constexpr auto bitonic_steps = [] {
  std::array<Comparator, Length / 2 * (std::bit_width(Length) - 1)> all{};
  auto next = all.begin();
  for (std::size_t gap = Length / 2; gap != 0; gap /= 2) {
    for (std::size_t i = 0; i != Length; ++i) {
      const std::size_t other = Mirrors && gap == Length / 2 ? Length - 1 - i : i ^ gap;
      if (i < other) *next++ = {static_cast<std::uint16_t>(i), static_cast<std::uint16_t>(other)};
    }
  }
  return all;
}();

/// The comparisons that decide the places which `is_wanted` marks.
inline std::vector<Comparator> selection_network(std::vector<char> is_wanted) {
  std::vector<Comparator> all;
  for_each_comparator(std::ssize(is_wanted), [&all](Comparator each) { all.push_back(each); });
  auto kept = all.rbegin();
  for (const Comparator each : std::views::reverse(all)) {
    if (is_wanted[each.low] == 0 && is_wanted[each.high] == 0) continue;
    is_wanted[each.low] = is_wanted[each.high] = 1;
    *kept++ = each;
  }
  all.erase(all.begin(), kept.base());
  return all;
}

}  // namespace pleat::detail
