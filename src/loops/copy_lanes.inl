// Copies that move elements between lanes: fills, reversals, (de)interleaves and transposes. Each
// finishes a row with a vector that overlaps the one before it.

namespace pleat::detail::PLEAT_TARGET {
namespace {

/// The start of the next vector of a run whose last vector starts at `last`; beyond it at the end.
HWY_INLINE Index next_vector(Index at, Index lanes, Index last) {
  return at == last ? last + 1 : std::min(at + lanes, last);
}

template <class T>
struct Lanewise {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr auto bytes = static_cast<Index>(sizeof(T));
  static constexpr Index lanes = vector_bytes / bytes;
  /// Transposes work in 128-bit blocks, within which every target can interleave.
  static constexpr Index side = 16 / bytes;

  template <std::size_t Ways>
  static HWY_INLINE std::array<V, Ways> load_ways(const std::byte* from) {
    const auto* const source = reinterpret_cast<const T*>(from);
    auto v = zero_vectors<Ways>(D());
    if constexpr (Ways == 2) hn::LoadInterleaved2(D(), source, v[0], v[1]);
    if constexpr (Ways == 3) hn::LoadInterleaved3(D(), source, v[0], v[1], v[2]);
    if constexpr (Ways == 4) hn::LoadInterleaved4(D(), source, v[0], v[1], v[2], v[3]);
    return v;
  }

  static void fill(const Plane p) {
    const Index last = p.columns - lanes;
    for (Index row = 0; row != p.rows; ++row) {
      T value;
      std::memcpy(&value, p.from + row * p.from_row, sizeof(T));
      std::byte* const to = p.to + row * p.to_row;
      for (Index i = 0; i < last; i += lanes) store_at(D(), hn::Set(D(), value), to + i * bytes);
      store_at(D(), hn::Set(D(), value), to + last * bytes);
    }
  }

  static void reverse(const Plane p) {
    for (Index row = 0; row != p.rows; ++row) {
      for (Index i = 0, last = p.columns - lanes; i <= last; i = next_vector(i, lanes, last)) {
        const V v = load_at(D(), p.from + row * p.from_row - (i + lanes - 1) * bytes);
        store_at(D(), hn::Reverse(D(), v), p.to + row * p.to_row + i * bytes);
      }
    }
  }

  /// Takes one element in `Ways`. The last is copied alone, as its vector would pass the row's end.
  template <std::size_t Ways>
  static void pick(const Plane p) {
    constexpr Index step = static_cast<Index>(Ways) * bytes;
    const Index end = p.columns - 1;
    for (Index row = 0; row != p.rows; ++row) {
      std::byte* const to = p.to + row * p.to_row;
      const std::byte* const from = p.from + row * p.from_row;
      const Index last = end - lanes;
      for (Index i = 0; i < last; i += lanes)
        store_at(D(), load_ways<Ways>(from + i * step)[0], to + i * bytes);
      store_at(D(), load_ways<Ways>(from + last * step)[0], to + last * bytes);
      std::memcpy(to + end * bytes, from + end * step, sizeof(T));
    }
  }

  template <std::size_t Ways>
  static void deinterleave(const Plane p) {
    for (Index i = 0, last = p.columns - lanes; i <= last; i = next_vector(i, lanes, last)) {
      const auto ways = load_ways<Ways>(p.from + i * p.from_column);
#pragma GCC unroll 4
      for (std::size_t way = 0; way != Ways; ++way) {
        store_at(D(), ways[way], p.to + static_cast<Index>(way) * p.to_row + i * bytes);
      }
    }
  }

  template <std::size_t Ways>
  static void interleave(const Plane p) {
    for (Index i = 0, last = p.rows - lanes; i <= last; i = next_vector(i, lanes, last)) {
      auto v = zero_vectors<Ways>(D());
#pragma GCC unroll 4
      for (std::size_t way = 0; way != Ways; ++way) {
        v[way] = load_at(D(), p.from + static_cast<Index>(way) * p.from_column + i * bytes);
      }
      prefetch_lines<Ways * vector_bytes>(p.to + i * p.to_row, p.to_ahead);
      auto* const to = reinterpret_cast<T*>(p.to + i * p.to_row);
      if constexpr (Ways == 2) hn::StoreInterleaved2(v[0], v[1], D(), to);
      if constexpr (Ways == 3) hn::StoreInterleaved3(v[0], v[1], v[2], D(), to);
      if constexpr (Ways == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], D(), to);
    }
  }

  /// Block `b` of the result comes from `b * apart` bytes further on.
  template <class Wide>
  static HWY_INLINE hn::Vec<Wide> load_blocks(Wide d, const std::byte* from, Index apart) {
    const hn::Full128<T> block;
    if constexpr (hn::MaxLanes(Wide()) == hn::MaxLanes(hn::Full128<T>())) {
      return load_at(block, from);
    } else {
      return hn::Combine(d, load_at(block, from + apart), load_at(block, from));
    }
  }

  /// Of `side` vectors. Each perfect shuffle rotates the bits of an element's position by one.
  template <class Wide>
  static HWY_INLINE void transpose_within_blocks(Wide d, hn::Vec<Wide>* v) {
#pragma GCC unroll 4
    for (Index round = 1; round != side; round *= 2) {
      auto before = zero_vectors<static_cast<std::size_t>(side)>(d);
#pragma GCC unroll 16
      for (Index i = 0; i != side; ++i) before.data()[i] = v[i];
#pragma GCC unroll 8
      for (Index i = 0; i != side / 2; ++i) {
        v[2 * i] = hn::InterleaveLower(d, before.data()[i], before.data()[i + side / 2]);
        v[2 * i + 1] = hn::InterleaveUpper(d, before.data()[i], before.data()[i + side / 2]);
      }
    }
  }

  template <class Wide>
  static HWY_INLINE void transpose_block(Wide d, const Plane& p, Index row, Index column) {
    constexpr auto count = static_cast<std::size_t>(side);
    auto v = zero_vectors<count>(d);
#pragma GCC unroll 16
    for (std::size_t i = 0; i != count; ++i) {
      v[i] = load_blocks(d, p.from + (column + static_cast<Index>(i)) * p.from_column + row * bytes,
                         side * p.from_column);
    }
    transpose_within_blocks(d, v.data());
#pragma GCC unroll 16
    for (std::size_t i = 0; i != count; ++i) {
      store_at(d, v[i], p.to + (row + static_cast<Index>(i)) * p.to_row + column * bytes);
    }
  }

  /// Moves `Width` columns at a time.
  template <Index Width>
  static void transpose(const Plane p) {
    const hn::CappedTag<T, static_cast<std::size_t>(Width)> d;
    constexpr Index band = 64;
    const bool far = magnitude(p.from_column) >= 2048;
    for (Index top = 0; top < p.rows; top += band) {
      const Index last_row = std::min(top + band, p.rows) - side;
      for (Index c = 0, last = p.columns - Width; c <= last; c = next_vector(c, Width, last)) {
        // A long stride defeats the hardware's prefetcher.
        for (Index ahead = c + 8; far && ahead != c + 8 + Width; ++ahead) {
          const Address run = advance(address_of(p.from + top * bytes), ahead, p.from_column);
          for (Index at = 0; at < band * bytes; at += cache_line)
            hwy::Prefetch(pointer_to(advance(run, 1, at)));
        }
        for (Index row = top; row < last_row; row += side) transpose_block(d, p, row, c);
        transpose_block(d, p, last_row, c);
      }
    }
  }

  /// Swaps the blocks of `lanes / side` vectors, as if they were a square of elements.
  static HWY_INLINE void transpose_blocks_of(V* v) {
    constexpr Index blocks = lanes / side;
    if constexpr (blocks == 4) {
#pragma GCC unroll 2
      for (Index i = 0; i != lanes; i += 2 * side) {
        const V a = v[i];
        v[i] = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(v[i + side]), a);
        v[i + side] = hn::OddEvenBlocks(v[i + side], hn::SwapAdjacentBlocks(a));
      }
    }
    if constexpr (blocks != 1) {
#pragma GCC unroll 2
      for (Index i = 0; i != lanes / 2; i += side) {
        const V a = v[i];
        v[i] = hn::ConcatLowerLower(D(), v[i + lanes / 2], a);
        v[i + lanes / 2] = hn::ConcatUpperUpper(D(), v[i + lanes / 2], a);
      }
    }
  }

  /// Loads and stores whole vectors, so it needs no line of memory twice.
  static HWY_INLINE void transpose_square(const Plane& p, Index row, Index column) {
    auto v = zero_vectors<static_cast<std::size_t>(lanes)>(D());
#pragma GCC unroll 16
    for (Index i = 0; i != lanes; ++i)
      v.data()[i] = load_at(D(), p.from + (column + i) * p.from_column + row * bytes);
#pragma GCC unroll 4
    for (Index i = 0; i != lanes; i += side) transpose_within_blocks(D(), v.data() + i);
#pragma GCC unroll 4
    for (Index i = 0; i != side; ++i) transpose_blocks_of(v.data() + i);
#pragma GCC unroll 16
    for (Index i = 0; i != lanes; ++i)
      store_at(D(), v.data()[i], p.to + (row + i) * p.to_row + column * bytes);
  }

  /// For a source whose rows lie far apart. The next ones are prefetched in their own order.
  static void transpose_far(const Plane p) {
    constexpr Index band = 1024 / bytes;
    for (Index top = 0; top < p.rows; top += band) {
      const Index last_row = std::min(top + band, p.rows) - lanes;
      const Index first_row = std::min(top, last_row);
      const Index run = (last_row + lanes - first_row) * bytes;
      for (Index c = 0, last = p.columns - lanes; c <= last; c = next_vector(c, lanes, last)) {
        RunPrefetcher next_columns{
            advance(address_of(p.from + first_row * bytes), c + lanes, p.from_column), run,
            p.from_column};
        for (Index row = first_row; row <= last_row; row = next_vector(row, lanes, last_row)) {
          next_columns.fetch(lanes * vector_bytes / cache_line);
          transpose_square(p, row, c);
        }
      }
    }
  }

  /// Returns false where no vector copy suits the plane. The destination's columns are dense.
  static bool copy(const Plane& p) {
    using Copy = void (*)(Plane);
    const auto by_ways = [](Index ways, Copy two, Copy three, Copy four) {
      return ways == 2 ? two : ways == 3 ? three : ways == 4 ? four : nullptr;
    };
    const bool crosses = p.from_row == bytes && p.rows > 1;
    Copy chosen = nullptr;
    if (p.columns >= lanes && p.from_column == 0) chosen = fill;
    if constexpr (bytes > 1) {
      if (p.columns >= lanes && p.from_column == -bytes) chosen = reverse;
    }
    if (chosen == nullptr && crosses && p.columns >= lanes && p.from_column == p.rows * bytes) {
      chosen = by_ways(p.rows, deinterleave<2>, deinterleave<3>, deinterleave<4>);
    }
    if (chosen == nullptr && crosses && p.rows >= lanes && p.to_row == p.columns * bytes) {
      chosen = by_ways(p.columns, interleave<2>, interleave<3>, interleave<4>);
    }
    if (chosen == nullptr && crosses && p.rows >= side && p.columns >= side) {
      constexpr Index wide = std::min(2 * side, lanes);
      chosen = p.columns >= wide ? transpose<wide> : transpose<side>;
      if constexpr (bytes >= 4) {
        if (std::min(p.rows, p.columns) >= lanes && magnitude(p.from_column) >= 2048)
          chosen = transpose_far;
      }
    }
    if (chosen == nullptr && p.columns > lanes && p.from_column % bytes == 0) {
      chosen = by_ways(p.from_column / bytes, pick<2>, pick<3>, pick<4>);
    }
    if (chosen != nullptr) chosen(p);
    return chosen != nullptr;
  }
};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
