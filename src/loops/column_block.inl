// The columns of a product as vectors: where their lanes lie in the right factor and in the result.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
class ColumnBlock {
 public:
  using D = hn::ScalableTag<T>;
  static constexpr auto bytes = static_cast<Index>(sizeof(T));
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index max_vectors = 32;
  static constexpr Index max_panel_vectors = has_32_registers ? 4 : 2;

  /// Lanes that hold neighbours of the innermost loop. The offsets are where lane 0 would lie.
  struct Piece {
    Offsets offsets;
    std::int32_t first;
    std::int32_t end;
  };

  struct Vector {
    std::span<const Piece> pieces;
    /// Its lanes are all of a dense vector of the result.
    bool is_whole;
    /// How many vectors one tile takes from this one on.
    std::size_t panel;
  };

  ColumnBlock(const Side& columns, Loading loading)
      : walk_(columns),
        step_(columns.inner().stride),
        loading_(loading),
        stretch_(stretch_of(columns, bytes, lanes)) {}

  std::span<const Vector> vectors() const { return {vectors_.data(), count_}; }
  /// The vectors that one tile takes, from `first` on.
  std::span<const Vector> panel_at(std::size_t first) const {
    return vectors().subspan(first, vectors_[first].panel);
  }
  bool writes_dense() const { return step_[0] == bytes; }
  Index out_step() const { return step_[0]; }

  /// Takes at most `most` vectors of the `remaining` columns. Returns how many then remain.
  Index take(Index remaining, Index most) {
    Piece* next = pieces_.data();
    for (count_ = 0; remaining != 0 && std::cmp_less(count_, most); ++count_) {
      Piece* const first = next;
      next = loading_ == Loading::in_place ? take_window(remaining, next)
                                           : take_lanes(remaining, next);
      const auto continues = [&](const Piece& piece) {
        return piece.offsets[0] == first->offsets[0];
      };
      // A vector that bridges a gap between two runs has lanes that are no results.
      Index filled = 0;
      for (const Piece& piece : std::span(first, next)) filled += piece.end - piece.first;
      const bool is_full = filled == lanes;
      vectors_[count_] = {
          {first, next}, writes_dense() && is_full && std::all_of(first, next, continues), 0};
    }
    for (std::size_t v = 0; v != count_; v += vectors_[v].panel) {
      vectors_[v].panel =
          static_cast<std::size_t>(even_step(static_cast<Index>(count_ - v), max_panel_vectors));
    }
    return remaining;
  }

  /// Passes over the last `count` columns, and returns the offsets of the first of them.
  Offsets leave(Index count) {
    const Offsets first = walk_.offsets();
    walk_.advance(count);
    return first;
  }

  /// Writes each vector, tap by tap. `taps` holds offsets into `right`.
  void pack(Address right, std::span<const Index> taps, T* to) const {
    if (loading_ == Loading::dense) return pack_pieces<1>(right, taps, to);
    if (loading_ == Loading::stepped) return pack_pieces<2>(right, taps, to);
    for (const Vector& vector : vectors()) {
      pack_columns(vector, right, taps, to);
      to += std::ssize(taps) * lanes;
    }
  }

 private:
  Piece take_piece(Index first, Index& remaining) {
    const Index count = std::min(walk_.run(), lanes - first);
    const Offsets at = walk_.offsets();
    walk_.advance(count);
    remaining -= count;
    return {{at[0] - first * step_[0], at[1] - first * step_[1]},
            static_cast<std::int32_t>(first),
            static_cast<std::int32_t>(first + count)};
  }

  Piece* take_lanes(Index& remaining, Piece* next) {
    for (Index lane = 0; lane != lanes && remaining != 0; lane = next++->end)
      *next = take_piece(lane, remaining);
    return next;
  }

  /// Takes the columns that one load reaches. No load leaves its stretch.
  Piece* take_window(Index& remaining, Piece* next) {
    if (left_in_stretch_ == 0) {
      left_in_stretch_ = stretch_.count;
      last_window_ = walk_.offsets()[1] + (stretch_.length - lanes) * bytes;
    }
    const Index window = std::min(walk_.offsets()[1], last_window_);
    for (Index free = 0; left_in_stretch_ != 0; free = next++->end) {
      const Index lane = (walk_.offsets()[1] - window) / bytes;
      if (lane < free || lane >= lanes) break;
      *next = take_piece(lane, remaining);
      left_in_stretch_ -= next->end - next->first;
    }
    return next;
  }

  /// A few taps at a time, so that each is read from end to end. Such runs are too short for the
  /// hardware to prefetch.
  template <Index Step>
  void pack_pieces(Address right, std::span<const Index> taps, T* to) const {
    constexpr std::size_t at_once = 8;
    for (std::size_t k = 0; k < taps.size(); k += at_once) {
      std::array<std::size_t, at_once> some;
      for (std::size_t i = 0; i != at_once; ++i) some[i] = std::min(k + i, taps.size() - 1);
      std::array<Index, at_once> later;
      for (std::size_t i = 0; i != at_once; ++i)
        later[i] = taps[std::min(k + i + at_once, taps.size() - 1)] + cache_line - 1;
      T* first = to;
      for (const Vector& vector : vectors()) {
        auto v = zero_vectors<at_once>(D());
        const std::byte* const start = pointer_to(offset_by(right, vector.pieces[0].offsets[1]));
#pragma GCC unroll 8
        for (const Index tap : later) prefetch_lines<Step * lanes * bytes>(start, tap);
        for (const Piece& piece : vector.pieces) {
          const SteppedRange<D, Step> range(piece.first, piece.end);
#pragma GCC unroll 8
          for (std::size_t i = 0; i != at_once; ++i)
            v[i] = hn::Or(v[i], range.load(offset_by(right, piece.offsets[1] + taps[some[i]])));
        }
#pragma GCC unroll 8
        for (std::size_t i = 0; i != at_once; ++i) hn::Store(v[i], D(), first + some[i] * lanes);
        first += std::ssize(taps) * lanes;
      }
    }
  }

  /// For columns that lie apart. Neighbouring taps are transposed.
  void pack_columns(const Vector& vector, Address right, std::span<const Index> taps, T* to) const {
    constexpr std::size_t side = block_lanes<D>;
    std::array<Address, lanes> columns;
    columns.fill(offset_by(right, vector.pieces[0].offsets[1]));
    for (const Piece& piece : vector.pieces) {
      for (Index lane = piece.first; lane != piece.end; ++lane)
        columns.data()[lane] = offset_by(right, piece.offsets[1] + lane * step_[1]);
    }
    constexpr auto pitch = static_cast<std::size_t>(lanes);
    const auto is_dense_from = [&](std::size_t k) {
      if (loading_ != Loading::transposed || k + side > taps.size()) return false;
      for (std::size_t i = 1; i != side; ++i) {
        if (taps[k + i] != taps[k + i - 1] + bytes) return false;
      }
      return true;
    };
    RunPrefetcher next_columns{advance(offset_by(columns[0], taps[0]), lanes, step_[1]),
                               std::ssize(taps) * bytes, step_[1]};
    for (std::size_t done = 0; done != taps.size();) {
      // The end of a run overlaps what came before it.
      std::size_t k = done;
      while (!is_dense_from(k) && k != 0 && done - k != side - 1) --k;
      if (!is_dense_from(k)) {
        for (std::size_t lane = 0; lane != columns.size(); ++lane)
          to[done * pitch + lane] = *elements_at<T>(offset_by(columns[lane], taps[done]));
        ++done;
        continue;
      }
      next_columns.fetch(lanes * 16 / cache_line);
      auto v = zero_vectors<side>(D());
#pragma GCC unroll 4
      for (std::size_t i = 0; i != side; ++i) v[i] = load_each_block(D(), &columns[i], taps[k]);
      transpose_blocks(D(), v);
#pragma GCC unroll 4
      for (std::size_t i = 0; i != side; ++i) hn::Store(v[i], D(), to + (k + i) * pitch);
      done = k + side;
    }
  }

  SideWalk walk_;
  Offsets step_;
  Loading loading_;
  Stretch stretch_;
  Index left_in_stretch_ = 0;
  Index last_window_ = 0;
  std::size_t count_ = 0;
  std::array<Vector, max_vectors> vectors_;
  std::array<Piece, max_vectors * lanes> pieces_;
};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
