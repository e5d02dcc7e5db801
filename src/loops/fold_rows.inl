// Folds along the vector axis.

namespace pleat::detail::PLEAT_TARGET {
namespace {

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

/// A term with wide lanes may give rows that are shorter than a vector of its narrow result.
template <class Fn, class T, class D>
void fold_short_rows(D one, const RowFold& job) {
  for (Index row = 0; row != job.rows; ++row) {
    std::byte* const out = job.out + row * job.out_stride;
    const bool adds = job.accumulate || (job.out_stride == 0 && row != 0);
    auto total = adds ? load<T>(one, out) : splat(one, identity_of<Fn, T>);
    for (Index i = 0; i != job.length; ++i)
      total =
          compute(Fn{}, one, total, load<T>(one, job.in + row * job.row_stride + i * bytes_of<T>));
    store<T>(one, total, out);
  }
}

template <class Fn, class T>
void fold_rows(const RowFold& shared_job) {
  const RowFold job = shared_job;
  const Tag<T, WidestTag<lane_bytes_of<T>>> d;
  const hn::CappedTag<Lane<T, decltype(d)>, 1> one;
  // No lane is wider than these, and GCC 12 for AArch64 hangs on the loop for `complex<double>`.
  if constexpr (lane_bytes_of<T> < 8) {
    if (job.length < static_cast<Index>(hn::MaxLanes(d))) return fold_short_rows<Fn, T>(one, job);
  }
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
