namespace pleat::detail::PLEAT_TARGET {

/// Returns the count of multiplies and adds. Twelve chains hide the latency.
inline double multiply_and_add(Index steps) {
  const hn::ScalableTag<float> d;
  const auto factor = rounded(hn::Set(d, 0.5F));
  std::array<hn::Vec<decltype(d)>, 12> sums;
  for (std::size_t i = 0; i != sums.size(); ++i) sums[i] = hn::Set(d, static_cast<float>(i));
  for (Index step = 0; step != steps; ++step) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, factor, factor);
  }
#pragma GCC unroll 12
  for (const auto sum : sums) benchmark::DoNotOptimize(hn::GetLane(sum));
  return 2.0 * static_cast<double>(steps * lane_count<decltype(d)>) * sums.size();
}

/// Adds the two halves of `from`, and writes past the cache.
inline void add_halves(const float* from, float* to, Index count) {
  const hn::ScalableTag<float> d;
  for (Index i = 0; i != count / 2; i += lane_count<decltype(d)>) {
    __builtin_prefetch(from + std::min(i + 1024, count / 2));
    hn::Stream(hn::Add(hn::Load(d, from + i), hn::Load(d, from + count / 2 + i)), d, to + i);
  }
}

}  // namespace pleat::detail::PLEAT_TARGET
