// Tiles of dot products: the lanes run along the taps, and are added up at the end.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
class DotTiles {
 public:
  explicit DotTiles(const ProductCall& call)
      : call_(call), product_(call.product), lines_(product_.taps), line_(lines_.remove_inner()) {}

  void run() {
    constexpr Index side = has_32_registers ? 4 : 3;
    const bool is_long = product_.columns.count > 4;
    if (line_.stride[1] != bytes) return is_long ? run<1, long_dot_columns, 2>() : run<1, 4, 2>();
    if (product_.rows.count >= 3) return run<side, side, 1>();
    if (is_plain()) return run_plain();
    return is_long ? run<1, long_dot_columns, 1>() : run<1, 4, 1>();
  }

 private:
  using D = hn::ScalableTag<T>;
  static constexpr auto bytes = static_cast<Index>(sizeof(T));
  static constexpr Index lanes = lane_count<D>;

  /// Takes the next indices of a side. A short group repeats its last.
  template <std::size_t Size>
  struct Group {
    HWY_INLINE Group(SideWalk& walk, Index remaining, Address factor)
        : count(std::min(static_cast<std::size_t>(remaining), Size)) {
      walk.list(std::span(offsets).first(count));
#pragma GCC unroll 9
      for (std::size_t i = 0; i != Size; ++i)
        starts[i] = offset_by(factor, offsets[std::min(i, count - 1)][1]);
    }

    std::size_t count;
    std::array<Offsets, Size> offsets;
    std::array<Address, Size> starts;
  };

  /// A matrix of plain rows times a vector, into a dense result.
  bool is_plain() const {
    return product_.rows.count == 1 && lines_.count == 1 && product_.columns.nest.depth == 1 &&
           product_.columns.inner().stride[0] == bytes && product_.columns.count >= 4 &&
           !call_.accumulate;
  }

  /// It needs no lists of offsets, which would take longer than short products.
  void run_plain() const {
    const Index count = product_.columns.count;
    const Index pitch = product_.columns.inner().stride[1];
    const Index length = line_.extent;
    const LaneRange<D> rest(0, length % lanes);
    product_.for_each_matrix([&](const MatrixProduct::Addresses& at) HWY_ATTR {
      Index column = 0;
      for (; column + 8 <= count; column += 8) multiply_plain<8>(at, column, pitch, length, rest);
      for (; column < count; column += 4)
        multiply_plain<4>(at, std::min(column, count - 4), pitch, length, rest);
    });
  }

  template <std::size_t Columns>
  static HWY_INLINE void multiply_plain(const MatrixProduct::Addresses& at, Index first,
                                        Index pitch, Index length, const LaneRange<D>& rest) {
    const std::array left{at[1]};
    std::array<Address, Columns> right;
#pragma GCC unroll 8
    for (std::size_t c = 0; c != Columns; ++c)
      right[c] = advance(at[2], first + static_cast<Index>(c), pitch);
    auto sums = zero_vectors<Columns>(D());
    const Index end = length / lanes * lanes * bytes;
    for (Index done = 0; done != end; done += lanes * bytes)
      add_products(left, right, {done, done}, AllLanes(), AllLanes(), sums);
    if (length % lanes != 0) add_products(left, right, {end, end}, rest, rest, sums);
    store_totals(sums, elements_at<T>(advance(at[0], first, bytes)));
  }

  template <std::size_t Rows, std::size_t Columns, Index Step>
  void run() const {
    SideWalk row_walk(product_.rows);
    SideWalk column_walk(product_.columns);
    SideWalk line_walk(lines_);
    product_.for_each_matrix([&](const MatrixProduct::Addresses& at) HWY_ATTR {
      // There are more columns than rows, so each group of columns is read from memory once.
      for (Index column = 0; column < product_.columns.count; column += Index{Columns}) {
        const Group<Columns> columns(column_walk, product_.columns.count - column, at[2]);
        for (Index row = 0; row < product_.rows.count; row += Index{Rows}) {
          const Group<Rows> rows(row_walk, product_.rows.count - row, at[1]);
          std::array<T, Rows * Columns + block_lanes<D>> totals;
          multiply<Step>(rows.starts, columns.starts, line_walk, totals.data());
          for (std::size_t r = 0; r != rows.count; ++r) {
            for (std::size_t c = 0; c != columns.count; ++c) {
              T& out =
                  *elements_at<T>(offset_by(at[0], rows.offsets[r][0] + columns.offsets[c][0]));
              out = call_.accumulate ? out + totals[r * Columns + c] : totals[r * Columns + c];
            }
          }
        }
      }
    });
  }

  template <std::size_t Rows, std::size_t Columns, class Left, class Right, class Sums>
  static HWY_INLINE void add_products(const std::array<Address, Rows>& left,
                                      const std::array<Address, Columns>& right, Offsets at,
                                      const Left& left_lanes, const Right& right_lanes,
                                      Sums& sums) {
    auto factors = zero_vectors<Rows>(D());
#pragma GCC unroll 4
    for (std::size_t r = 0; r != Rows; ++r) factors[r] = left_lanes.load(offset_by(left[r], at[0]));
#pragma GCC unroll 9
    for (std::size_t c = 0; c != Columns; ++c) {
      const auto factor = right_lanes.load(offset_by(right[c], at[1]));
#pragma GCC unroll 4
      for (std::size_t r = 0; r != Rows; ++r)
        sums[r * Columns + c] = hn::MulAdd(factors[r], factor, sums[r * Columns + c]);
    }
  }

  struct AllLanes {
    static HWY_INLINE hn::Vec<D> load(Address from) { return load_whole(D(), from); }
  };

  template <Index Step, std::size_t Rows, std::size_t Columns>
  void multiply(const std::array<Address, Rows> left, const std::array<Address, Columns> right,
                SideWalk& lines, T* totals) const {
    constexpr std::size_t side = block_lanes<D>;
    constexpr std::size_t count = (Rows * Columns + side - 1) / side * side;
    auto sums = zero_vectors<count>(D());
    const Index whole = line_.extent / lanes;
    const Index rest = line_.extent % lanes;
    const LaneRange<D> left_rest(0, rest);
    const SteppedRange<D, Step> right_rest(0, std::max<Index>(rest, 1));
    const SteppedRange<D, Step> right_whole(0, lanes);
    const Side::Loop next_line = lines_.inner();
    for (Index done = 0; done != lines_.count; done += next_line.extent) {
      Offsets line = lines.offsets();
      for (Index n = 0; n != next_line.extent; ++n) {
        Offsets at = line;
        for (Index v = 0; v != whole; ++v) {
          if constexpr (Step == 1) {
            add_products(left, right, at, AllLanes(), AllLanes(), sums);
          } else {
            add_products(left, right, at, AllLanes(), right_whole, sums);
          }
          at = {at[0] + lanes * bytes, at[1] + Step * lanes * bytes};
        }
        if (rest != 0) add_products(left, right, at, left_rest, right_rest, sums);
        line = {line[0] + next_line.stride[0], line[1] + next_line.stride[1]};
      }
      if (lines_.nest.depth > 1) lines.advance(next_line.extent);
    }
    store_totals(sums, totals);
  }

  /// Adds up the lanes of each vector.
  template <class Sums>
  static HWY_INLINE void store_totals(const Sums& sums, T* totals) {
    constexpr std::size_t side = block_lanes<D>;
#pragma GCC unroll 16
    for (std::size_t first = 0; first != sums.size(); first += side) {
      auto v = zero_vectors<side>(D());
#pragma GCC unroll 4
      for (std::size_t i = 0; i != side; ++i) v[i] = sums[first + i];
      transpose_blocks(D(), v);
#pragma GCC unroll 4
      for (std::size_t i = 1; i < side; ++i) v[0] = hn::Add(v[0], v[i]);
      store_sum_of_blocks(D(), v[0], totals + first);
    }
  }

  const ProductCall& call_;
  const MatrixProduct& product_;
  /// The taps, but for their innermost loop.
  Side lines_;
  Side::Loop line_;
};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
