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

}  // namespace pleat::detail::PLEAT_TARGET
