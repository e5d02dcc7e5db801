// Folds along the vector axis.

namespace pleat::detail::PLEAT_TARGET {
namespace {

/// Returns a vector of one lane.
template <class Fn, class T, class D>
HWY_INLINE auto fold_lanes(D /*d*/, Register<T, D> v) {
  if constexpr (lane_count<D> == 1) {
    return v;
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<D> d;
    if constexpr (Complex<T>) {
      const Register<T, decltype(d)> low{hn::LowerHalf(d, v.real), hn::LowerHalf(d, v.imag)};
      const Register<T, decltype(d)> high{hn::UpperHalf(d, v.real), hn::UpperHalf(d, v.imag)};
      return fold_lanes<Fn, T>(d, compute(Fn{}, d, low, high));
    } else {
      return fold_lanes<Fn, T>(d, compute(Fn{}, d, hn::LowerHalf(d, v), hn::UpperHalf(d, v)));
    }
#endif
  }
}

template <class Fn, class T, class D>
HWY_INLINE Register<T, D> fold_row(D d, const std::byte* row, Index length) {
  constexpr Index step = lane_count<D> * bytes_of<T>;
  const auto nothing = splat(d, identity_of<Fn, T>);
  const Index end = length * bytes_of<T>;
  auto total = nothing;
  Index at = 0;
  while (at + 4 * step <= end) {
    auto first = nothing;
    auto second = nothing;
    auto third = nothing;
    auto fourth = nothing;
    // Short chains keep a long sum accurate.
    for (const Index stop = std::min(end, at + 128 * step); at + 4 * step <= stop; at += 4 * step) {
      first = compute(Fn{}, d, first, load<T>(d, row + at));
      second = compute(Fn{}, d, second, load<T>(d, row + at + step));
      third = compute(Fn{}, d, third, load<T>(d, row + at + 2 * step));
      fourth = compute(Fn{}, d, fourth, load<T>(d, row + at + 3 * step));
    }
    const auto block =
        compute(Fn{}, d, compute(Fn{}, d, first, second), compute(Fn{}, d, third, fourth));
    total = compute(Fn{}, d, total, block);
  }
  for (; at + step <= end; at += step) total = compute(Fn{}, d, total, load<T>(d, row + at));
  if (at == end) return total;
  const auto counted = hn::FirstN(d, static_cast<std::size_t>((at + step - end) / bytes_of<T>));
  const auto last =
      compute(fn::Where{}, d, truth(d, counted), nothing, load<T>(d, row + end - step));
  return compute(Fn{}, d, total, last);
}

template <class Fn, class T>
void fold_rows(const RowFold& shared_job) {
  const RowFold job = shared_job;
  const hn::ScalableTag<Lane<T>> d;
  const hn::CappedTag<Lane<T>, 1> one;
  // Rows that fold together do so in groups, which keeps a sum of many rows accurate.
  const Index group = job.out_stride == 0 ? 64 : 1;
  for (Index first = 0; first < job.rows; first += group) {
    auto total = fold_row<Fn, T>(d, job.in + first * job.row_stride, job.length);
    for (Index row = first + 1; row < std::min(first + group, job.rows); ++row) {
      total =
          compute(Fn{}, d, total, fold_row<Fn, T>(d, job.in + row * job.row_stride, job.length));
    }
    std::byte* const out = job.out + first * job.out_stride;
    auto result = fold_lanes<Fn, T>(d, total);
    if (job.accumulate || (job.out_stride == 0 && first != 0)) {
      result = compute(Fn{}, one, load<T>(one, out), result);
    }
    store<T>(one, result, out);
  }
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
