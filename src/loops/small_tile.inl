// Batches of matrices whose rows fit a vector. They are too small to repay any list or packing.

namespace pleat::detail::PLEAT_TARGET {
namespace {

inline constexpr Index small_tile_rows = 4;

/// Some rows from `top` on, of each matrix of `batch`. With `IsPlain`, a row is a whole vector and
/// nothing accumulates, so the last row may stand in for those that are missing.
template <class D, bool IsPlain>
void multiply_small_rows(const ProductCall& call, const BasicNest<3>::Loop batch,
                         MatrixProduct::Addresses at, Index top) {
  const Side::Loop rows = call.product.rows.inner();
  const Side::Loop taps = call.product.taps.inner();
  const LaneRange<D> range(0, call.product.columns.count);
  const bool accumulate = call.accumulate;
  const BatchPrefetcher prefetch(batch, call.is_cold && top == 0);
  const Index count = rows.extent - top;
  const auto offset_of = [&](Index r, std::size_t array) {
    return (top + std::min(r, count - 1)) * rows.stride[array];
  };
  for (Index matrix = 0; matrix != batch.extent; ++matrix) {
    prefetch(at);
    auto sums = zero_vectors<small_tile_rows>(D());
    Address left = at[1];
    Address right = at[2];
    for (Index k = taps.extent; k != 0; --k) {
      const auto factor = IsPlain ? load_whole(D(), right) : range.load(right);
#pragma GCC unroll 4
      for (Index r = 0; r != small_tile_rows; ++r) {
        const auto weight = load_repeated(D(), offset_by(left, offset_of(r, 1)));
        sums.data()[r] = hn::MulAdd(weight, factor, sums.data()[r]);
      }
      left = offset_by(left, taps.stride[0]);
      right = offset_by(right, taps.stride[1]);
    }
#pragma GCC unroll 4
    for (Index r = 0; r != small_tile_rows; ++r) {
      const Address to = offset_by(at[0], offset_of(r, 0));
      if constexpr (IsPlain) {
        hn::StoreU(sums.data()[r], D(), elements_at<hn::TFromD<D>>(to));
      } else if (r < count) {
        range.store(sums.data()[r], to, accumulate);
      }
    }
#pragma GCC unroll 3
    for (std::size_t k = 0; k != at.size(); ++k) at[k] = offset_by(at[k], batch.stride[k]);
  }
}

/// Takes the narrowest vector that holds a row, as a wider one would cross more cache lines.
template <class D>
void multiply_small(const ProductCall& call) {
  const MatrixProduct& product = call.product;
  if constexpr (hn::MaxLanes(D()) > block_lanes<D>) {
    if (2 * product.columns.count <= lane_count<D>) return multiply_small<hn::Half<D>>(call);
  }
  const auto multiply_rows = product.columns.count == lane_count<D> && !call.accumulate
                                 ? multiply_small_rows<D, true>
                                 : multiply_small_rows<D, false>;
  const Index height = product.rows.count;
  BasicNest<3> outer = product.batch;
  const auto batch = outer.depth == 0 ? BasicNest<3>::Loop{1, {}} : outer.loops[--outer.depth];
  // Matrices that take several turns must stay in the first cache.
  const Index at_once = height <= small_tile_rows ? batch.extent : 8;
  for_each_point(outer.active(), 3, outer.data, [&](MatrixProduct::Addresses at) {
    for (Index left = batch.extent; left > 0; left -= at_once) {
      for (Index top = 0; top < height; top += small_tile_rows)
        multiply_rows(call, {std::min(left, at_once), batch.stride}, at, top);
      for (std::size_t k = 0; k != at.size(); ++k) at[k] = advance(at[k], at_once, batch.stride[k]);
    }
  });
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
