// Copies of a plane whose source is dense down its columns.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
struct Transposes {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr auto bytes = static_cast<Index>(sizeof(T));
  static constexpr Index lanes = vector_bytes / bytes;
  /// Transposes work in 128-bit blocks, within which every target can interleave.
  static constexpr Index side = 16 / bytes;
  /// The hardware does not prefetch runs that lie this far apart.
  static constexpr Index far_bytes = 2048;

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
    const bool far = magnitude(p.from_column) >= far_bytes;
    for (Index top = 0; top < p.rows; top += band) {
      const Index last_row = std::min(top + band, p.rows) - side;
      for (Index c = 0, last = p.columns - Width; c <= last; c = next_vector(c, Width, last)) {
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

  /// It loads whole vectors, as far columns evict one another before a second load.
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

  /// For a source whose columns lie far apart. The next ones are prefetched in their own order.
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

  using Copy = void (*)(Plane);

  /// Null if the plane is too small for any.
  static Copy choose(const Plane& p) {
    const Index shorter = std::min(p.rows, p.columns);
    // A square of narrower elements would not fit the registers.
    if constexpr (bytes >= 4) {
      if (shorter >= lanes && magnitude(p.from_column) >= far_bytes) return transpose_far;
    }
    constexpr Index wide = std::min(2 * side, lanes);
    return shorter < side ? nullptr : p.columns >= wide ? transpose<wide> : transpose<side>;
  }
};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
