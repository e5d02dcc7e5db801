// The packing loops and the register tile of a contraction.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
class Multiplier {
 public:
  Multiplier(const MatrixProduct& product, Address workspace)
      : product_(product),
        right_panel_(reinterpret_cast<T*>(pointer_to(workspace))),
        left_block_(right_panel_ + std::min(product.taps.count, depth_block) * width) {}

  void run(const BasicNest<3>::Addresses& at, bool accumulate) {
    const Index depth_step = even_step(product_.taps.count, depth_block, 1);
    const Index row_step = even_step(product_.rows.count, row_block, tile_rows);
    for (Index tap = 0; tap < product_.taps.count; tap += depth_step) {
      depth_ = std::min(depth_step, product_.taps.count - tap);
      product_.taps.list(tap, depth_, left_taps_.data(), right_taps_.data());
      for (Index row = 0; row < product_.rows.count; row += row_step) {
        rows_ = std::min(row_step, product_.rows.count - row);
        product_.rows.list(row, rows_, out_rows_.data(), left_rows_.data());
        pack_left(pointer_to(at[1]));
        run_panels(pointer_to(at[0]), pointer_to(at[2]), accumulate || tap != 0);
      }
    }
  }

 private:
  using D = hn::ScalableTag<T>;
  static constexpr auto bytes = static_cast<Index>(sizeof(T));
  static constexpr auto lanes = static_cast<Index>(hn::MaxLanes(D()));
  /// Six rows of these fill three quarters of the registers.
  static constexpr Index vectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;
  static constexpr Index width = vectors * lanes;
  static constexpr Index row_block = left_block_bytes / (depth_block * bytes);
  static_assert(width <= max_tile_columns);

  static Index even_step(Index count, Index most, Index multiple) {
    return round_up(ceil_div(count, ceil_div(count, most)), multiple);
  }

  static HWY_INLINE T read(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof(T));
    return value;
  }

  static HWY_INLINE auto load(const std::byte* from) {
    return hn::LoadU(D(), reinterpret_cast<const T*>(from));
  }

  /// Strips of `tile_rows` rows, each tap by tap. A short strip repeats the last row.
  void pack_left(const std::byte* left) {
    T* to = left_block_;
    for (Index strip = 0; strip < rows_; strip += tile_rows) {
      std::array<const std::byte*, tile_rows> rows;
      for (Index r = 0; r != tile_rows; ++r) {
        rows.data()[r] = left + left_rows_.data()[std::min(strip + r, rows_ - 1)];
      }
      for (const Index tap : std::span(left_taps_.data(), static_cast<std::size_t>(depth_))) {
#pragma GCC unroll 6
        for (const std::byte* row : rows) *to++ = read(row + tap);
      }
    }
  }

  static bool is_dense(const Index* offsets, Index count) {
    for (Index i = 1; i != count; ++i) {
      if (offsets[i] != offsets[0] + i * bytes) return false;
    }
    return true;
  }

  void pack_right(const std::byte* right, const Index* columns) {
    const Index* const taps = right_taps_.data();
    const Index depth = depth_;
    for (Index first = 0; first != width; first += lanes) {
      T* const to = right_panel_ + first;
      if (is_dense(columns + first, lanes)) {
        const std::byte* const from = right + columns[first];
#pragma GCC unroll 4
        for (Index k = 0; k != depth; ++k) hn::Store(load(from + taps[k]), D(), to + k * width);
        continue;
      }
      for (Index quad = 0; quad < lanes; quad += 4) {
        std::array<const std::byte*, (lanes < 4 ? lanes : 4)> from;
        for (std::size_t i = 0; i != from.size(); ++i) from[i] = right + (columns + first + quad)[i];
        for (Index k = 0; k != depth; ++k) {
          const Index tap = taps[k];
#pragma GCC unroll 4
          for (std::size_t i = 0; i != from.size(); ++i) (to + k * width + quad)[i] = read(from[i] + tap);
        }
      }
    }
  }

  /// Row `r` of the result goes to `out + rows[r]`.
  template <Index Rows>
  static void multiply_tile(const T* left, const T* right, Index depth, std::byte* out,
                            const Index* rows, bool accumulate) {
    std::array<hn::Vec<D>, static_cast<std::size_t>(Rows * vectors)> sums;
#pragma GCC unroll 24
    for (auto& sum : sums) sum = hn::Zero(D());
#pragma GCC unroll 6
    for (Index r = 0; r != Rows; ++r) hwy::Prefetch(out + rows[r]);
#pragma GCC unroll 4
    for (Index k = 0; k != depth; ++k, left += tile_rows, right += width) {
#pragma GCC unroll 24
      for (Index i = 0; i != Rows * vectors; ++i) {
        sums.data()[i] = hn::MulAdd(hn::Set(D(), left[i / vectors]),
                                    hn::Load(D(), right + i % vectors * lanes), sums.data()[i]);
      }
    }
#pragma GCC unroll 24
    for (Index i = 0; i != Rows * vectors; ++i) {
      std::byte* const to = out + rows[i / vectors] + i % vectors * lanes * bytes;
      const auto sum = accumulate ? hn::Add(sums.data()[i], load(to)) : sums.data()[i];
      hn::StoreU(sum, D(), reinterpret_cast<T*>(to));
    }
  }

  void run_strip(Index strip, std::byte* out, const Index* rows, bool accumulate) const {
    static constexpr std::array by_rows{multiply_tile<1>, multiply_tile<2>, multiply_tile<3>,
                                        multiply_tile<4>, multiply_tile<5>, multiply_tile<6>};
    by_rows.data()[std::min(tile_rows, rows_ - strip) - 1](left_block_ + strip * depth_, right_panel_,
                                                           depth_, out, rows, accumulate);
  }

  /// For columns that are not a whole dense panel of the destination.
  void run_strip_scattered(Index strip, std::byte* out, const Index* columns, Index count,
                           bool accumulate) const {
    constexpr Index pitch = width * bytes;
    static constexpr std::array<Index, tile_rows> rows{0, pitch, 2 * pitch, 3 * pitch, 4 * pitch, 5 * pitch};
    std::array<T, tile_rows * width> sums;
    run_strip(strip, reinterpret_cast<std::byte*>(sums.data()), rows.data(), false);
    for (Index r = 0; r != std::min(tile_rows, rows_ - strip); ++r) {
      std::byte* const row = out + out_rows_.data()[strip + r];
      for (Index c = 0; c != count; ++c) {
        const T sum = sums.data()[r * width + c] + (accumulate ? read(row + columns[c]) : 0);
        std::memcpy(row + columns[c], &sum, sizeof(T));
      }
    }
  }

  void run_panels(std::byte* out, const std::byte* right, bool accumulate) {
    std::array<Index, width> out_columns;
    std::array<Index, width> right_columns;
    for (Index first = 0; first < product_.columns.count; first += width) {
      const Index count = std::min(width, product_.columns.count - first);
      product_.columns.list(first, count, out_columns.data(), right_columns.data());
      std::fill(right_columns.begin() + count, right_columns.end(), right_columns[0]);
      pack_right(right, right_columns.data());
      const bool dense = count == width && is_dense(out_columns.data(), width);
      for (Index strip = 0; strip < rows_; strip += tile_rows) {
        if (dense) {
          run_strip(strip, out + out_columns[0], out_rows_.data() + strip, accumulate);
        } else {
          run_strip_scattered(strip, out, out_columns.data(), count, accumulate);
        }
      }
    }
  }

  const MatrixProduct& product_;
  T* right_panel_;
  T* left_block_;
  Index depth_ = 0;
  Index rows_ = 0;
  std::array<Index, depth_block> left_taps_;
  std::array<Index, depth_block> right_taps_;
  std::array<Index, max_row_block> out_rows_;
  std::array<Index, max_row_block> left_rows_;
};

template <class T>
void multiply(const MatrixProduct& product, bool accumulate, Address workspace) {
  Multiplier<T> multiplier(product, workspace);
  for_each_point(product.batch.active(), 3, product.batch.data,
                 [&](const auto& at) { multiplier.run(at, accumulate); });
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
