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

  /// How many of the first offsets are adjacent elements.
  static Index dense_run(const Index* offsets, Index count) {
    Index run = 1;
    while (run < count && offsets[run] == offsets[0] + run * bytes) ++run;
    return run;
  }

  /// Packs one vector of columns, for every tap.
  void pack_right(const std::byte* right, const Index* columns, T* to) const {
    const Index* const taps = right_taps_.data();
    const Index depth = depth_;
    const Index head = dense_run(columns, lanes);
    const Index shifted = columns[lanes - 1] - (lanes - 1) * bytes;
    if (shifted >= columns[0] &&
        (head == lanes || dense_run(columns + head, lanes - head) == lanes - head)) {
      // The end of one row and the start of a later one. Both loads stay between their ends.
      const auto in_head = hn::FirstN(D(), static_cast<std::size_t>(head));
      for (Index k = 0; k != depth; ++k) {
        const auto v = hn::IfThenElse(in_head, load(right + columns[0] + taps[k]),
                                      load(right + shifted + taps[k]));
        hn::Store(v, D(), to + k * width);
      }
      return;
    }
    for (Index quad = 0; quad < lanes; quad += 4) {
      std::array<const std::byte*, (lanes < 4 ? lanes : 4)> from;
      for (std::size_t i = 0; i != from.size(); ++i) from[i] = right + (columns + quad)[i];
      for (Index k = 0; k != depth; ++k) {
        const Index tap = taps[k];
#pragma GCC unroll 4
        for (std::size_t i = 0; i != from.size(); ++i)
          (to + k * width + quad)[i] = read(from[i] + tap);
      }
    }
  }

  /// Where a strip finds the right factor.
  enum class Right : std::uint8_t { packed, packing, in_place };

  /// Row `r` of the result goes to `out + rows[r]`.
  struct Strip {
    const T* left;
    T* panel;
    Index depth;
    /// For the strip that packs the panel as it goes: each vector's columns, and the taps' offsets.
    std::array<const std::byte*, vectors> right;
    const Index* taps;
    std::byte* out;
    const Index* rows;
    bool accumulate;
    Right from;
  };

  template <Index Rows, Right From>
  static void multiply_tile(const Strip& shared_strip) {
    const Strip s = shared_strip;
    auto sums = zero_vectors<static_cast<std::size_t>(Rows * vectors)>(D());
#pragma GCC unroll 6
    for (Index r = 0; r != Rows; ++r) hwy::Prefetch(s.out + s.rows[r]);
    const T* left = s.left;
    T* panel = s.panel;
#pragma GCC unroll 4
    for (Index k = 0; k != s.depth; ++k, left += tile_rows, panel += width) {
      auto right = zero_vectors<vectors>(D());
#pragma GCC unroll 4
      for (Index v = 0; v != vectors; ++v) {
        right.data()[v] = From == Right::packed ? hn::Load(D(), panel + v * lanes)
                                                : load(s.right.data()[v] + s.taps[k]);
        if constexpr (From == Right::packing) hn::Store(right.data()[v], D(), panel + v * lanes);
      }
#pragma GCC unroll 24
      for (Index i = 0; i != Rows * vectors; ++i) {
        sums.data()[i] =
            hn::MulAdd(hn::Set(D(), left[i / vectors]), right.data()[i % vectors], sums.data()[i]);
      }
    }
#pragma GCC unroll 24
    for (Index i = 0; i != Rows * vectors; ++i) {
      std::byte* const to = s.out + s.rows[i / vectors] + i % vectors * lanes * bytes;
      const auto sum = s.accumulate ? hn::Add(sums.data()[i], load(to)) : sums.data()[i];
      hn::StoreU(sum, D(), reinterpret_cast<T*>(to));
    }
  }

  template <Right From>
  static constexpr std::array by_rows{multiply_tile<1, From>, multiply_tile<2, From>,
                                      multiply_tile<3, From>, multiply_tile<4, From>,
                                      multiply_tile<5, From>, multiply_tile<6, From>};

  static void run_strip(const Strip& strip, Index rows) {
    if (strip.from == Right::packing) return multiply_tile<tile_rows, Right::packing>(strip);
    (strip.from == Right::packed ? by_rows<Right::packed> : by_rows<Right::in_place>)
        .data()[rows - 1](strip);
  }

  /// For columns that are not a whole dense panel of the destination.
  static void run_strip_scattered(const Strip& strip, Index rows, const Index* columns,
                                  Index count) {
    constexpr Index pitch = width * bytes;
    static constexpr std::array<Index, tile_rows> pitches{0,         pitch,     2 * pitch,
                                                          3 * pitch, 4 * pitch, 5 * pitch};
    std::array<T, tile_rows * width> sums;
    Strip buffered = strip;
    buffered.out = reinterpret_cast<std::byte*>(sums.data());
    buffered.rows = pitches.data();
    buffered.accumulate = false;
    run_strip(buffered, rows);
    for (Index r = 0; r != rows; ++r) {
      std::byte* const row = strip.out + strip.rows[r];
      for (Index c = 0; c != count; ++c) {
        const T sum = sums.data()[r * width + c] + (strip.accumulate ? read(row + columns[c]) : 0);
        std::memcpy(row + columns[c], &sum, sizeof(T));
      }
    }
  }

  /// Packing does not repay one strip, nor a few whose taps share cache lines, as windows do.
  bool reads_in_place() const {
    const bool compact = depth_ > 1 && magnitude(right_taps_[1] - right_taps_[0]) < cache_line;
    return rows_ <= (compact ? 3 : 1) * tile_rows;
  }

  void run_panels(std::byte* out, const std::byte* right, bool accumulate) {
    std::array<Index, width> out_columns;
    std::array<Index, width> right_columns;
    for (Index first = 0; first < product_.columns.count; first += width) {
      const Index count = std::min(width, product_.columns.count - first);
      product_.columns.list(first, count, out_columns.data(), right_columns.data());
      std::fill(right_columns.begin() + count, right_columns.end(), right_columns[0]);
      const bool dense_out = count == width && dense_run(out_columns.data(), width) == width;
      Strip strip{left_block_,
                  right_panel_,
                  depth_,
                  {},
                  right_taps_.data(),
                  dense_out ? out + out_columns[0] : out,
                  out_rows_.data(),
                  accumulate,
                  reads_in_place() ? Right::in_place : Right::packing};
      for (Index v = 0; v != vectors; ++v) {
        strip.right.data()[v] = right + right_columns.data()[v * lanes];
        if (dense_run(right_columns.data() + v * lanes, lanes) != lanes) strip.from = Right::packed;
      }
      for (Index v = 0; strip.from == Right::packed && v != vectors; ++v) {
        pack_right(right, right_columns.data() + v * lanes, right_panel_ + v * lanes);
      }
      for (Index row = 0; row < rows_; row += tile_rows) {
        if (row != 0 && strip.from == Right::packing) strip.from = Right::packed;
        strip.left = left_block_ + row * depth_;
        strip.rows = out_rows_.data() + row;
        if (dense_out) {
          run_strip(strip, std::min(tile_rows, rows_ - row));
        } else {
          run_strip_scattered(strip, std::min(tile_rows, rows_ - row), out_columns.data(), count);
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
