#pragma once

// Ordering many short lines at once: line `n` lies in column `n` of a block of rows.

#include "loops/line_tile.hpp"
#include "routines/keys.hpp"

namespace pleat::detail {

/// A longer line no longer fits the cache beside its neighbours.
inline constexpr Index longest_network = 1024;

/// Whether an array has lines enough, and short enough, to repay building a network.
inline bool suits_network(Index length, Index elements) {
  return length <= longest_network && elements / std::max<Index>(length, 1) >= 4 + length / 16;
}

/// In nanoseconds, as are the other estimates that choose a way to order lines.
inline double time_to_sort(Index length, Index key_bytes) {
  const auto count = static_cast<double>(length);
  return std::min(12 * count, 500 + count * (key_bytes <= 4 ? 3 : 5));
}

/// For each line of `tile`.
template <class Key>
double time_of_network(const LineTile& tile, std::span<const Comparator> network) {
  constexpr double time_a_comparator = 0.7;
  constexpr double time_a_batch = 150;
  const Index lines = tile.across().extent;
  const auto vectors =
      static_cast<double>(ceil_div(lines * bytes_of<Key>, key_loops<Key>().vector_bytes));
  return (time_a_batch + vectors * time_a_comparator * static_cast<double>(network.size())) /
         static_cast<double>(lines);
}

template <class Key>
bool prefers_network(const LineTile& tile, std::span<const Comparator> network) {
  return (!network.empty() || tile.length == 1) &&
         time_of_network<Key>(tile, network) < time_to_sort(tile.length, bytes_of<Key>);
}

/// The keys in a row of a block. Wide rows hide the wait of each comparison for the one before.
template <class Key>
Index row_length_for(const LineTile& tile) {
  constexpr Index block_bytes = Index{16} << 10U;
  const Index wanted = std::min(block_bytes / tile.length / cache_line * cache_line,
                                round_up(tile.across().extent * bytes_of<Key>, cache_line));
  return std::clamp(wanted, cache_line, 16 * cache_line) / bytes_of<Key>;
}

template <class Key>
PackedLines as_columns(Key* rows, Index row_length) {
  return {reinterpret_cast<std::byte*>(rows), bytes_of<Key>, row_length * bytes_of<Key>};
}

template <class Key>
PackedLines as_rows(Key* rows, Index row_length) {
  return {reinterpret_cast<std::byte*>(rows), row_length * bytes_of<Key>, bytes_of<Key>};
}

/// Hands out consecutive arrays of one workspace, each aligned to a cache line.
template <class... Ts>
std::tuple<Ts*...> arrays_in(LineTile& tile, std::conditional_t<true, Index, Ts>... counts) {
  std::byte* next = tile.workspace((round_up(counts * bytes_of<Ts>, cache_line) + ...));
  return {reinterpret_cast<Ts*>(
      std::exchange(next, next + round_up(counts * bytes_of<Ts>, cache_line)))...};
}

}  // namespace pleat::detail
