#pragma once

// Ordering many short lines at once: line `n` lies in column `n` of a block of rows.

#include "loops/line_tile.hpp"
#include "routines/keys.hpp"

namespace pleat::detail {

/// In nanoseconds, as are the other estimates that choose a way to order lines.
inline double time_to_sort(Index length, Index key_bytes) {
  const auto count = static_cast<double>(length);
  return std::min(12 * count, 500 + count * (key_bytes <= 4 ? 3 : 5));
}

/// Orders the columns of a block. Short lines have a list of just the comparisons that are needed.
class Network {
 public:
  /// `is_wanted(place)` tells which places of a sorted line will be read.
  Network(Index length, FunctionRef<bool(Index)> is_wanted) : length_(length) {
    if (length > longest_listed) return;
    std::vector<char> places;
    for (Index place = 0; place != length; ++place) places.push_back(is_wanted(place) ? 1 : 0);
    listed_ = selection_network(std::move(places));
  }

  /// For each line of `tile`.
  template <class Key>
  double time(const LineTile& tile) const {
    constexpr double time_a_batch = 150;
    if (length_ > longest) return std::numeric_limits<double>::infinity();
    const auto levels = static_cast<double>(std::bit_width(static_cast<std::size_t>(rows())) - 1);
    const double time_a_vector = length_ <= longest_listed
                                     ? 0.7 * static_cast<double>(listed_.size())
                                     : 0.1 * static_cast<double>(length_) * levels * levels;
    const Index lines = tile.across().extent;
    const auto vectors =
        static_cast<double>(ceil_div(lines * bytes_of<Key>, key_loops<Key>().vector_bytes));
    return (time_a_batch + vectors * time_a_vector) / static_cast<double>(lines);
  }

  template <class Key>
  bool beats_sorting(const LineTile& tile) const {
    return time<Key>(tile) < time_to_sort(length_, bytes_of<Key>);
  }

  /// Those that a block needs room for.
  Index rows() const {
    if (length_ <= longest_listed) return length_;
    return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(length_)));
  }

  /// The keys in a row of a block. Wide rows hide the wait of each comparison for the one before.
  template <class Key>
  Index row_length(const LineTile& tile) const {
    constexpr Index block_bytes = Index{16} << 10U;
    const Index wanted = std::min(block_bytes / rows() / cache_line * cache_line,
                                  round_up(tile.across().extent * bytes_of<Key>, cache_line));
    return std::clamp(wanted, cache_line, 16 * cache_line) / bytes_of<Key>;
  }

  template <class Key>
  void run(Key* keys, Index row_length, Index lines) const {
    const KeyRows<Key> block{keys, length_, row_length, lines};
    if (length_ <= longest_listed) return key_loops<Key>().run_network(block, listed_);
    std::fill(keys + length_ * row_length, keys + rows() * row_length,
              std::numeric_limits<Key>::max());
    key_loops<Key>().sort_columns(block);
  }

 private:
  static constexpr Index longest_listed = 25;
  /// A longer line no longer fits the scratch beside its neighbours.
  static constexpr Index longest = 2048;

  Index length_;
  std::vector<Comparator> listed_;
};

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
std::tuple<Ts*...> arrays_in(const LineTile& tile, std::conditional_t<true, Index, Ts>... counts) {
  std::byte* next = tile.workspace((round_up(counts * bytes_of<Ts>, cache_line) + ...));
  return {reinterpret_cast<Ts*>(
      std::exchange(next, next + round_up(counts * bytes_of<Ts>, cache_line)))...};
}

}  // namespace pleat::detail
