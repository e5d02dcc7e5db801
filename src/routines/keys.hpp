#pragma once

// Every element type is ordered by way of keys: signed integers of the same width, which compare as
// the elements do, with NaN greatest. So the loops are compiled for four widths, not twelve types.

#include <hwy/base.h>

#include <pleat/core/element_type.hpp>

#include "routines/network.hpp"

namespace pleat::detail {

struct KeyCode {
  KeyCode(ElementType type, bool descending, bool merges_zeros);

  /// The bits of infinity, or 0 for integers.
  std::int64_t infinity = 0;
  /// The bits to invert last.
  std::int64_t inverted = 0;
  /// Gives -0 the key of 0, so that a stable sort keeps their order.
  bool has_one_zero;
};

/// The first `width` columns of some rows.
template <class Key>
struct KeyRows {
  Key* keys;
  Index rows;
  Index row_length;
  Index width;
};

/// Memory that these loops are given is aligned to a cache line, and has room up to the next.
template <class Key>
struct KeyLoops {
  void (*encode)(Key* keys, Index count, const KeyCode& code);
  void (*decode)(Key* keys, Index count, const KeyCode& code);
  /// Each comparator orders two rows, lane by lane.
  void (*run_network)(const KeyRows<Key>& rows, std::span<const Comparator> network);
  /// Rows of the greatest key must follow, up to a power of two that is at least 8.
  void (*sort_columns)(const KeyRows<Key>& rows);
  /// The least of each column of `rows` rows, whose length is a multiple of a cache line.
  void (*least_of_columns)(const Key* keys, Index rows, Index row_length, Key* least);
  /// Lists the places of the keys that are no greater than `bound`, and returns how many.
  Index (*find_at_most)(const Key* keys, Index count, Key bound, Index* places);
  Index vector_bytes;
};

template <class Key>
const KeyLoops<Key>& key_loops();

template <class Key>
void sort_keys(Key* keys, Index count);

/// A key and its place, which sort by the key and then by the place.
template <class Key>
struct Placed {
  using Pair = std::int64_t;

  static Pair of(Key key, Index place) { return Pair{key} * (Pair{1} << 32U) + place; }
  static Index place_in(Pair pair) { return pair & 0xFFFFFFFF; }
};

template <>
struct Placed<std::int64_t> {
  using Pair = hwy::uint128_t;

  static Pair of(std::int64_t key, Index place) {
    return {static_cast<std::uint64_t>(place),
            static_cast<std::uint64_t>(key) ^ (std::uint64_t{1} << 63U)};
  }
  static Index place_in(const Pair& pair) { return static_cast<Index>(pair.lo); }
};

template <class Visit>
decltype(auto) with_key(ElementType type, const Visit& visit) {
  if (type.bytes <= 2) return type.bytes == 1 ? visit(std::int8_t{}) : visit(std::int16_t{});
  return type.bytes == 4 ? visit(std::int32_t{}) : visit(std::int64_t{});
}

}  // namespace pleat::detail
