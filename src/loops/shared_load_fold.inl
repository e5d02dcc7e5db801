// A weighted sum over long runs of neighbours. Vector `u` of tap `k + lanes` is vector `u + 1` of
// tap `k`, so one load, which is seldom aligned, serves several taps.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
struct SharedLoadFold {
  using D = hn::ScalableTag<T>;
  using Sums = std::array<hn::Vec<D>, shared_load_vectors>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index vector_bytes = lanes * bytes_of<T>;
  static constexpr Index block = shared_load_vectors * lanes;

  /// Adds `Count` taps, each a vector after the one before. `tap` is the first in the table.
  template <Index Count>
  static HWY_INLINE void add_taps(Sums& sums, const std::byte* values, const std::byte* weights,
                                  const Index* tap) {
    auto weight = zero_vectors<static_cast<std::size_t>(Count)>(D());
#pragma GCC unroll 4
    for (Index k = 0; k != Count; ++k)
      weight.data()[k] = load_uniform<T>(D(), weights + tap[2 * k * lanes + 1]);
#pragma GCC unroll 12
    for (Index v = 0; v != shared_load_vectors + Count - 1; ++v) {
      // Without the barrier, GCC folds the load into each use.
      const auto value = rounded(load<T>(D(), values + tap[0] + v * vector_bytes));
#pragma GCC unroll 4
      for (Index k = 0; k != Count; ++k) {
        if (v < k || v - k >= shared_load_vectors) continue;
        sums.data()[v - k] = hn::MulAdd(value, weight.data()[k], sums.data()[v - k]);
      }
    }
  }

  /// Writes one block to `to`, after adding `before` if the tile accumulates.
  static void fold_block(const Tile& tile, Index run, const std::byte* values,
                         const std::byte* weights, const std::byte* before, std::byte* to) {
    Sums sums = zero_vectors<shared_load_vectors>(D());
    for (Index start = 0; start != tile.taps; start += run) {
      for (Index first = 0; first != std::min(lanes, run); ++first) {
        const Index* tap = tile.tap_offsets + 2 * (start + first);
        Index left = ceil_div(run - first, lanes);
        for (; left > 4; left -= 3, tap += 6 * lanes) add_taps<3>(sums, values, weights, tap);
        if (left == 4) add_taps<4>(sums, values, weights, tap);
        if (left == 3) add_taps<3>(sums, values, weights, tap);
        if (left == 2) add_taps<2>(sums, values, weights, tap);
        if (left == 1) add_taps<1>(sums, values, weights, tap);
      }
    }
#pragma GCC unroll 8
    for (Index v = 0; v != shared_load_vectors; ++v) {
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
    const Index last = (tile.length - block) * bytes_of<T>;
    for (Index row = 0; row != tile.rows; ++row) {
      const std::byte* const values = tile.slots[0].data + row * tile.slots[0].row_stride;
      const std::byte* const weights = tile.slots[1].data + row * tile.slots[1].row_stride;
      std::byte* const out = tile.out + row * tile.out_row_stride;
      // The last block may overlap the one before, so it is computed first and stored last.
      std::array<std::byte, shared_load_vectors * vector_bytes> end;
      fold_block(tile, run, values + last, weights, out + last, end.data());
      for (Index at = 0; at < last; at += shared_load_vectors * vector_bytes) {
        fold_block(tile, run, values + at, weights, out + at, out + at);
      }
      std::memcpy(out + last, end.data(), end.size());
    }
  }
};

template <class T>
constexpr TileLoop shared_load_loop =
    SharedLoadFold<T>::lanes == 1 ? nullptr : &SharedLoadFold<T>::fold;

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
