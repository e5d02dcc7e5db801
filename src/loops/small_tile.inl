// Batches of matrices whose rows fit a vector. They are too small to repay any list or packing.

namespace pleat::detail::PLEAT_TARGET {
namespace {

/// Takes the narrowest vector that holds a row, as a wider one would cross more cache lines.
template <class D>
void multiply_small(const ProductCall& call) {
  const MatrixProduct& product = call.product;
  if constexpr (hn::MaxLanes(D()) > block_lanes<D>) {
    if (2 * product.columns.count <= lane_count<D>) return multiply_small<hn::Half<D>>(call);
  }
  constexpr Index at_once = 4;
  BasicNest<3> outer = product.batch;
  const auto batch = outer.depth == 0 ? BasicNest<3>::Loop{1, {}} : outer.loops[--outer.depth];
  for_each_point(outer.active(), 3, outer.data, [&](MatrixProduct::Addresses at) HWY_ATTR {
    const Side::Loop rows = product.rows.inner();
    const Side::Loop taps = product.taps.inner();
    const LaneRange<D> range(0, product.columns.count);
    const bool accumulate = call.accumulate;
    const BatchPrefetcher prefetch(batch, call.is_cold);
    for (Index top = 0, matrix = 0; matrix != batch.extent;) {
      const Index count = std::min(at_once, rows.extent - top);
      std::array<Address, at_once> left;
#pragma GCC unroll 4
      for (Index r = 0; r != at_once; ++r)
        left.data()[r] = advance(at[1], top + std::min(r, count - 1), rows.stride[1]);
      auto sums = zero_vectors<at_once>(D());
      for (Index k = 0; k != taps.extent; ++k) {
        const auto factor = range.load(advance(at[2], k, taps.stride[1]));
#pragma GCC unroll 4
        for (std::size_t r = 0; r != at_once; ++r) {
          const auto weight = load_repeated(D(), advance(left[r], k, taps.stride[0]));
          sums[r] = hn::MulAdd(weight, factor, sums[r]);
        }
      }
#pragma GCC unroll 4
      for (Index r = 0; r != at_once; ++r) {
        if (r < count)
          range.store(sums.data()[r], advance(at[0], top + r, rows.stride[0]), accumulate);
      }
      if ((top += count) != rows.extent) continue;
      prefetch(at);
      top = 0;
      ++matrix;
#pragma GCC unroll 3
      for (std::size_t k = 0; k != at.size(); ++k) at[k] = offset_by(at[k], batch.stride[k]);
    }
  });
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
