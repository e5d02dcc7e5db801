// A weighted sum over long runs of neighbours. Vector `u` of tap `k + lanes` is vector `u + 1` of
// tap `k`, so one load, which is seldom aligned, serves several taps.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
struct SharedLoadFold {
  using D = hn::ScalableTag<T>;
  template <std::size_t Vectors>
  using Sums = std::array<hn::Vec<D>, Vectors>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index vector_bytes = lanes * bytes_of<T>;
  /// The vectors of a block. A long one hides the wait for each sum, and a short one ends a row.
  static constexpr Index short_block = shared_load_vectors;
  static constexpr Index long_block = 2 * short_block;

  /// For each of `neighbours` taps from `tap` on, adds it and the `Count - 1` that lie whole
  /// vectors after it.
  template <Index Count, std::size_t Vectors>
  static HWY_INLINE void add_taps(Sums<Vectors>& sums, const std::byte* values,
                                  const std::byte* weights, const Index* tap, Index neighbours) {
    values += tap[0];
    for (const Index* const end = tap + 2 * neighbours; tap != end; tap += 2) {
      auto weight = zero_vectors<static_cast<std::size_t>(Count)>(D());
#pragma GCC unroll 3
      for (Index k = 0; k != Count; ++k)
        weight.data()[k] = load_uniform<T>(D(), weights + tap[2 * k * lanes + 1]);
#pragma GCC unroll 14
      for (Index v = 0; v != Index{Vectors} + Count - 1; ++v) {
        // Without the barrier, GCC folds the load into each use.
        const auto value = rounded(load<T>(D(), values + v * vector_bytes));
#pragma GCC unroll 3
        for (Index k = 0; k != Count; ++k) {
          if (v < k || v - k >= Index{Vectors}) continue;
          sums.data()[v - k] = hn::MulAdd(value, weight.data()[k], sums.data()[v - k]);
        }
      }
      values += bytes_of<T>;
    }
  }

  /// The same for any `count`.
  template <std::size_t Vectors>
  static HWY_INLINE void add_taps(Sums<Vectors>& sums, const std::byte* values,
                                  const std::byte* weights, const Index* tap, Index neighbours,
                                  Index count) {
    for (; count >= 3 && count != 4; count -= 3, tap += 6 * lanes)
      add_taps<3>(sums, values, weights, tap, neighbours);
    for (; count >= 2; count -= 2, tap += 4 * lanes)
      add_taps<2>(sums, values, weights, tap, neighbours);
    if (count == 1) add_taps<1>(sums, values, weights, tap, neighbours);
  }

  /// Writes one block to `to`, after adding `before` if the tile accumulates.
  template <Index Vectors>
  static void fold_block(const Tile& tile, Index run, const std::byte* values,
                         const std::byte* weights, const std::byte* before, std::byte* to) {
    auto sums = zero_vectors<Vectors>(D());
    for (Index start = 0; start != tile.taps; start += run) {
      // The first few taps of the run come round once more than the others.
      for (Index first = 0; first != lanes;) {
        const Index end = first < run % lanes ? run % lanes : lanes;
        add_taps(sums, values, weights, tile.tap_offsets + 2 * (start + first), end - first,
                 (run - first + lanes - 1) / lanes);
        first = end;
      }
    }
#pragma GCC unroll 12
    for (Index v = 0; v != Vectors; ++v) {
      auto sum = sums.data()[v];
      if (tile.accumulate) sum = hn::Add(sum, load<T>(D(), before + v * vector_bytes));
      store<T>(D(), sum, to + v * vector_bytes);
    }
  }

  /// A length of run that divides the table.
  static Index run_of(const Tile& tile) {
    Index run = tile.taps;
    for (Index k = 1; k != tile.taps; ++k) {
      if (tile.tap_offsets[2 * k] != tile.tap_offsets[2 * k - 2] + bytes_of<T>)
        run = std::gcd(run, k);
    }
    return run;
  }

  static void fold(const Tile& tile) {
    const Index run = run_of(tile);
    const Index last = tile.length * bytes_of<T> - short_block * vector_bytes;
    for (Index row = 0; row != tile.rows; ++row) {
      const std::byte* const values = tile.slots[0].data + row * tile.slots[0].row_stride;
      const std::byte* const weights = tile.slots[1].data + row * tile.slots[1].row_stride;
      std::byte* const out = tile.out + row * tile.out_row_stride;
      // The last block may overlap the one before, so it is computed first and stored last.
      std::array<std::byte, short_block * vector_bytes> end;
      fold_block<short_block>(tile, run, values + last, weights, out + last, end.data());
      Index at = 0;
      for (; last - at > short_block * vector_bytes; at += long_block * vector_bytes) {
        prefetch_lines<long_block * vector_bytes>(values + at, tile.slots[0].ahead);
        prefetch_lines<long_block * vector_bytes>(out + at, tile.out_ahead);
        fold_block<long_block>(tile, run, values + at, weights, out + at, out + at);
      }
      if (at < last) fold_block<short_block>(tile, run, values + at, weights, out + at, out + at);
      std::memcpy(out + last, end.data(), end.size());
    }
  }
};

template <class T>
constexpr TileLoop shared_load_loop =
    SharedLoadFold<T>::lanes == 1 ? nullptr : &SharedLoadFold<T>::fold;

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
