// A weighted sum over long runs of neighbours. Vector `u` of tap `k + lanes` is vector `u + 1` of
// tap `k`, so one load, which is seldom aligned, serves several taps.

namespace pleat::detail::PLEAT_TARGET {
namespace {

/// With two `Periods` to a vector, a shuffle of two loads gives the tap that lies between them.
template <class T, Index Periods>
struct SharedLoadFold {
  using D = hn::ScalableTag<T>;
  template <std::size_t Vectors>
  using Sums = std::array<hn::Vec<D>, Vectors>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index vector_bytes = lanes * bytes_of<T>;
  /// The vectors of a block. A long one hides the wait for each sum, and a short one ends a row.
  static constexpr Index short_block = shared_load_vectors;
  static constexpr Index long_block = 2 * short_block;

  /// Taps that lie this far apart share their loads.
  static constexpr Index period = lanes / Periods;
  static constexpr Index most_sharing = 2 + Periods;

  /// For each of `neighbours` taps from `tap` on, adds it and the `Count - 1` that lie whole
  /// periods after it.
  template <Index Count, std::size_t Vectors>
  static HWY_INLINE void add_taps(Sums<Vectors>& sums, const std::byte* values,
                                  const std::byte* weights, const Index* tap, Index neighbours) {
    constexpr Index last = (Index{Vectors} - 1) * Periods + Count - 1;
    values += tap[0];
    for (const Index* const end = tap + 2 * neighbours; tap != end; tap += 2) {
      auto weight = zero_vectors<static_cast<std::size_t>(Count)>(D());
#pragma GCC unroll 4
      for (Index k = 0; k != Count; ++k)
        weight.data()[k] = load_uniform<T>(D(), weights + tap[2 * k * period + 1]);
      // Without the barrier, GCC folds the load into each use.
      const auto load_period = [&](Index n) HWY_ATTR {
        return rounded(load<T>(D(), values + n * period * bytes_of<T>));
      };
      const auto add_period = [&](Index n, hn::Vec<D> value) HWY_ATTR {
#pragma GCC unroll 4
        for (Index k = 0; k != Count; ++k) {
          const Index v = (n - k) / Periods;
          if (n >= k && (n - k) % Periods == 0 && v < Index{Vectors})
            sums.data()[v] = hn::MulAdd(value, weight.data()[k], sums.data()[v]);
        }
      };
      auto before = hn::Zero(D());
#pragma GCC unroll 14
      for (Index n = 0; n <= last; n += Periods) {
        const auto value = load_period(n);
        if constexpr (Periods == 2) {
          if (n != 0) add_period(n - 1, ConcatLowerUpper(D(), value, before));
        }
        add_period(n, value);
        before = value;
      }
      if constexpr (last % Periods != 0) add_period(last, load_period(last));
      values += bytes_of<T>;
    }
  }

  /// The same for any `count`. It leaves no tap alone that could share.
  template <Index Count = most_sharing, std::size_t Vectors>
  static HWY_INLINE void add_all_taps(Sums<Vectors>& sums, const std::byte* values,
                                      const std::byte* weights, const Index* tap, Index neighbours,
                                      Index count) {
    for (; count >= Count && (Count <= 2 || count != Count + 1); count -= Count) {
      add_taps<Count>(sums, values, weights, tap, neighbours);
      tap += 2 * Count * period;
    }
    if constexpr (Count != 1)
      add_all_taps<Count - 1>(sums, values, weights, tap, neighbours, count);
  }

  /// Writes one block to `to`, after adding `before` if the tile accumulates.
  template <Index Vectors>
  static void fold_block(const Tile& tile, Index run, const std::byte* values,
                         const std::byte* weights, const std::byte* before, std::byte* to) {
    auto sums = zero_vectors<Vectors>(D());
    for (Index start = 0; start != tile.taps; start += run) {
      // The first few taps of the run come round once more than the others.
      for (Index first = 0; first != period;) {
        const Index end = first < run % period ? run % period : period;
        add_all_taps(sums, values, weights, tile.tap_offsets + 2 * (start + first), end - first,
                     (run - first + period - 1) / period);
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
TileLoop find_shared_load(Index run) {
  constexpr Index lanes = lane_count<hn::ScalableTag<T>>;
  // Nearly every load of a whole cache line crosses two, which costs more than a shuffle. A
  // shorter run has too few taps to share, and a longer one shares enough without.
  if constexpr (lanes * bytes_of<T> == cache_line) {
    if (4 * run > 3 * lanes && 2 * run <= 5 * lanes) return &SharedLoadFold<T, 2>::fold;
  }
  return lanes != 1 && 2 * run > 3 * lanes ? &SharedLoadFold<T, 1>::fold : nullptr;
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
