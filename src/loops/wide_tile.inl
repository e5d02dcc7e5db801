// Tiles of some rows and some vectors of columns. A strip of the left factor is read where it lies,
// and stays in the first cache while a block of the right factor passes from the second.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
class WideTiles {
 public:
  explicit WideTiles(const ProductCall& call)
      : call_(call),
        product_(call.product),
        packs_(call.loading != Loading::in_place),
        strays_(stray_columns(product_, call.loading, lanes)),
        block_(product_.columns, call.loading),
        row_walk_(product_.rows),
        tap_walk_(product_.taps) {
    const Index vectors = ceil_div(product_.columns.count - strays_, lanes);
    // Stores to scattered places are dear, so they get more taps for each.
    const bool goes_deep = vectors <= 8 || !block_.writes_dense();
    depth_step_ = even_step(product_.taps.count, goes_deep ? max_tile_depth : 320);
    const Index room = packs_ ? call.workspace_bytes : packed_block_bytes;
    Index most = std::min(room / (depth_step_ * lanes * bytes), Index{Block::max_vectors});
    if (vectors > most && most > max_vectors) most -= most % max_vectors;
    block_vectors_ = std::min(round_up(even_step(vectors, most), max_vectors), most);
    if (!packs_ && vectors < most) block_vectors_ = most;
  }

  void run() {
    product_.for_each_matrix([this](const Addresses& at) { run_matrix(at); });
  }

 private:
  using Addresses = MatrixProduct::Addresses;
  using Block = ColumnBlock<T>;
  using D = hn::ScalableTag<T>;
  using Panel = std::span<const typename Block::Vector>;
  static constexpr Index bytes = Block::bytes;
  static constexpr Index lanes = Block::lanes;
  static constexpr Index max_vectors = Block::max_panel_vectors;
  static constexpr Index listed_rows = 4 * wide_tile_rows * narrow_tile_rows / 2;

  struct Tile {
    Addresses at;
    /// An odd count is followed by its last row again.
    const Offsets* rows;
    const typename Block::Vector* vectors;
    /// Where the first vector lies, if it is packed.
    Address packed;
    bool accumulate;
  };

  /// Lists that cover their side are made once for the whole batch.
  void run_matrix(const Addresses& at) {
    const Index columns = product_.columns.count - strays_;
    for (Index remaining = columns; remaining != 0;) {
      const bool is_first = remaining == columns;
      remaining = has_all_columns_ ? 0 : block_.take(remaining, block_vectors_);
      const bool takes_strays = remaining == 0 && strays_ != 0;
      if (takes_strays && !has_all_columns_) first_stray_ = block_.leave(strays_);
      has_all_columns_ = is_first && remaining == 0;
      for (Index tap = 0; tap < product_.taps.count; tap += depth_step_) {
        if (depth_ != product_.taps.count) list_taps(product_.taps.count - tap);
        if (packs_) {
          block_.pack(at[2], std::span(right_taps_).first(static_cast<std::size_t>(depth_)),
                      elements_at<T>(call_.workspace));
        }
        for (Index row = 0; row < product_.rows.count; row += listed_rows) {
          if (row_count_ != product_.rows.count) list_rows(product_.rows.count - row);
          run_strips(at, call_.accumulate || tap != 0);
        }
        if (takes_strays) run_strays(at, call_.accumulate || tap != 0);
      }
    }
  }

  void list_taps(Index remaining) {
    depth_ = std::min(depth_step_, remaining);
    tap_walk_.list({taps_.data(), static_cast<std::size_t>(depth_)});
    for (Index k = 0; packs_ && k != depth_; ++k)
      right_taps_.data()[k] = std::exchange(taps_.data()[k][1], k * lanes * bytes);
  }

  void list_rows(Index remaining) {
    row_count_ = std::min(listed_rows, remaining);
    row_walk_.list({rows_.data(), static_cast<std::size_t>(row_count_)});
    rows_.data()[row_count_] = rows_.data()[row_count_ - 1];
  }

  void run_strips(const Addresses& at, bool accumulate) {
    const std::size_t vectors = block_.vectors().size();
    const Index most = vectors == 1 ? narrow_tile_rows : wide_tile_rows;
    for (Index row = 0, count = 0; row != row_count_; row += count) {
      const Index left = row_count_ - row;
      count = left > 3 * most ? most : even_step(left, most);
      // No tile has seven rows, and only the last strip may leave a row of its tile unused.
      if (count == narrow_tile_rows - 1 && count != left) ++count;
      for (std::size_t v = 0; v != vectors;) {
        const Panel panel = block_.panel_at(v);
        const Address packed = advance(call_.workspace, static_cast<Index>(v), packed_bytes());
        const Tile tile{at, rows_.data() + row, panel.data(), packed, accumulate};
        (this->*kernel(count, std::ssize(panel)))(tile);
        for (Index u = 0; u != std::ssize(panel); ++u) {
          if (!tile.vectors[u].is_whole) write_pieces(tile, u, count);
        }
        v += panel.size();
      }
    }
  }

  /// A dot tile multiplies the stray columns, once their taps lie side by side.
  void run_strays(const Addresses& at, bool accumulate) const {
    alignas(cache_line) std::array<T, max_tile_depth * std::max<Index>(lanes / 4, 1)> packed;
    const Offsets step = product_.columns.inner().stride;
    for (Index column = 0; column != strays_; ++column) {
      const Address right = advance(offset_by(at[2], first_stray_[1]), column, step[1]);
      for (Index k = 0; k != depth_; ++k) {
        packed.data()[column * max_tile_depth + k] =
            *elements_at<T>(offset_by(right, right_taps_.data()[k]));
      }
    }
    MatrixProduct part = product_;
    part.batch.depth = 0;
    part.batch.data = {offset_by(at[0], first_stray_[0]), offset_by(at[1], taps_[0][0]),
                       address_of(packed.data())};
    part.columns = part.taps = {};
    part.columns.add({strays_, {step[0], max_tile_depth * bytes}});
    part.taps.add({depth_, {bytes, bytes}});
    DotTiles<T>({part, call_.loading, accumulate, false, 0, 0}).run();
  }

  Index packed_bytes() const { return depth_ * lanes * bytes; }

  /// It leaves the sums of each vector that is not whole in `spilled`.
  template <Index Rows, Index Vectors>
  void multiply(const Tile& tile) {
    constexpr Index count = Rows * Vectors;
    std::array<Address, Rows> left;
    std::array<Address, Vectors> right;
#pragma GCC unroll 8
    for (Index r = 0; r != Rows; ++r) left.data()[r] = offset_by(tile.at[1], tile.rows[r][1]);
#pragma GCC unroll 4
    for (Index v = 0; v != Vectors; ++v) {
      right.data()[v] = packs_ ? advance(tile.packed, v, packed_bytes())
                               : offset_by(tile.at[2], tile.vectors[v].pieces[0].offsets[1]);
    }

    auto sums = zero_vectors<count>(D());
    const Offsets* tap = taps_.data();
    const Offsets* const end = tap + depth_;
    do {
      auto factors = zero_vectors<Vectors>(D());
#pragma GCC unroll 4
      for (Index v = 0; v != Vectors; ++v)
        factors.data()[v] = load_whole(D(), offset_by(right.data()[v], (*tap)[1]));
#pragma GCC unroll 24
      for (Index i = 0; i != count; ++i) {
        const auto weight = load_repeated(D(), offset_by(left.data()[i / Vectors], (*tap)[0]));
        sums.data()[i] = hn::MulAdd(weight, factors.data()[i % Vectors], sums.data()[i]);
      }
    } while (++tap != end);

    const Offsets* const rows = tile.rows;
    const bool accumulate = tile.accumulate;
#pragma GCC unroll 4
    for (Index v = 0; v != Vectors; ++v) {
      const auto sum = [&](Index r) -> auto& { return sums.data()[r * Vectors + v]; };
      if (!tile.vectors[v].is_whole) {
#pragma GCC unroll 8
        for (Index r = 0; r != Rows; ++r) hn::Store(sum(r), D(), spilled(v) + r * lanes);
        continue;
      }
      const Address out = offset_by(tile.at[0], tile.vectors[v].pieces[0].offsets[0]);
      // All loads come first, as the last row may be there twice.
      if (accumulate) {
#pragma GCC unroll 8
        for (Index r = 0; r != Rows; ++r)
          sum(r) = hn::Add(sum(r), load_whole(D(), offset_by(out, rows[r][0])));
      }
#pragma GCC unroll 8
      for (Index r = 0; r != Rows; ++r)
        hn::StoreU(sum(r), D(), elements_at<T>(offset_by(out, rows[r][0])));
    }
  }

  /// The sums of a tile's vector number `v`, row by row.
  T* spilled(Index v) { return spilled_.data() + v * narrow_tile_rows * lanes; }

  using Kernel = void (WideTiles::*)(const Tile&);

  template <Index Vectors = max_vectors>
  static Kernel kernel(Index rows, Index vectors) {
    if constexpr (Vectors != 1) {
      if (vectors != Vectors) return kernel<Vectors - 1>(rows, vectors);
    } else {
      if (rows > wide_tile_rows) return &WideTiles::multiply<narrow_tile_rows, 1>;
    }
    return rows > 5   ? &WideTiles::multiply<wide_tile_rows, Vectors>
           : rows > 4 ? &WideTiles::multiply<5, Vectors>
           : rows > 2 ? &WideTiles::multiply<4, Vectors>
                      : &WideTiles::multiply<2, Vectors>;
  }

  void write_pieces(const Tile& tile, Index v, Index row_count) {
    const std::span rows(tile.rows, static_cast<std::size_t>(row_count));
    const bool accumulate = tile.accumulate;
    for (const auto& piece : tile.vectors[v].pieces) {
      const Address out = offset_by(tile.at[0], piece.offsets[0]);
      const T* sums = spilled(v);
      if (block_.writes_dense()) {
        const LaneRange<D> range(piece.first, piece.end);
        for (const Offsets& row : rows) {
          range.store(hn::Load(D(), sums), offset_by(out, row[0]), accumulate);
          sums += lanes;
        }
        continue;
      }
      const Index step = block_.out_step();
      for (const Offsets& row : rows) {
        const Address line = offset_by(out, row[0]);
        for (Index lane = piece.first; lane != piece.end; ++lane) {
          T& result = *elements_at<T>(advance(line, lane, step));
          result = accumulate ? result + sums[lane] : sums[lane];
        }
        sums += lanes;
      }
    }
  }

  const ProductCall& call_;
  const MatrixProduct& product_;
  bool packs_;
  bool has_all_columns_ = false;
  Index strays_;
  Offsets first_stray_{};
  Block block_;
  SideWalk row_walk_;
  SideWalk tap_walk_;
  Index depth_step_;
  Index block_vectors_;
  Index depth_ = 0;
  Index row_count_ = 0;
  std::array<Offsets, max_tile_depth> taps_;
  std::array<Index, max_tile_depth> right_taps_;
  std::array<Offsets, listed_rows + 1> rows_;
  alignas(cache_line) std::array<T, narrow_tile_rows * max_vectors * lanes> spilled_;
};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
