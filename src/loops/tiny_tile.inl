// Batches of dense matrices that each fit a vector. A tap permutes both factors to the result's
// lanes.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class D, class Places>
HWY_INLINE hn::Vec<D> permuted(D d, hn::Vec<D> v, Places places) {
  return hn::TableLookupLanes(v, hn::IndicesFromVec(d, places));
}

template <class D>
void multiply_tiny(const ProductCall& call) {
  using Lanes = hn::RebindToSigned<D>;
  using Place = hn::TFromD<Lanes>;
  constexpr auto lanes = hn::MaxLanes(D());
  const MatrixProduct& product = call.product;
  const Side::Loop rows = product.rows.inner();
  const Side::Loop columns = product.columns.inner();
  const Side::Loop taps = product.taps.inner();
  // For each tap and factor, the lane that each lane of the result reads.
  std::array<std::array<std::array<Place, lanes>, 2>, lanes> places{};
  for (Index k = 0; k != taps.extent; ++k) {
    for (Index lane = 0; lane != rows.extent * columns.extent; ++lane) {
      const Offsets at{lane / columns.extent * rows.stride[1] + k * taps.stride[0],
                       lane % columns.extent * columns.stride[1] + k * taps.stride[1]};
      for (std::size_t side = 0; side != 2; ++side)
        places.data()[k][side].data()[lane] = static_cast<Place>(at[side] / product.bytes);
    }
  }
  const auto in_use = std::span(places).first(static_cast<std::size_t>(taps.extent));
  BasicNest<3> outer = product.batch;
  const BasicNest<3>::Loop inner = outer.loops[--outer.depth];
  for_each_point(outer.active(), 3, outer.data, [&](MatrixProduct::Addresses at) HWY_ATTR {
    const LaneRange<D> out(0, rows.extent * columns.extent);
    const LaneRange<D> left(0, rows.extent * taps.extent);
    const LaneRange<D> right(0, taps.extent * columns.extent);
    const BasicNest<3>::Loop batch = inner;
    const BatchPrefetcher prefetch(batch, call.is_cold);
    const auto each_tap = in_use;
    const bool accumulate = call.accumulate;
    for (Index matrix = 0; matrix != batch.extent; ++matrix) {
      prefetch(at);
      const auto a = left.load(at[1]);
      const auto b = right.load(at[2]);
      auto sum = hn::Zero(D());
      for (const auto& [of_a, of_b] : each_tap) {
        sum = hn::MulAdd(permuted(D(), a, hn::LoadU(Lanes(), of_a.data())),
                         permuted(D(), b, hn::LoadU(Lanes(), of_b.data())), sum);
      }
      out.store(sum, at[0], accumulate);
#pragma GCC unroll 3
      for (std::size_t k = 0; k != at.size(); ++k) at[k] = offset_by(at[k], batch.stride[k]);
    }
  });
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
