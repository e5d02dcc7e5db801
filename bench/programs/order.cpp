// Medians and sorts.

#include "trial.hpp"

namespace programs {
namespace {

template <class T, I Side>
void median_filter(const Trial& trial) {
  const auto x = noise<T>(1, 1080, 1920);
  const pl::Window<2> around{.kernel = Side, .padding = Side / 2};
  trial.fused([&] { return pl::median(pl::windows(x, around, pl::border::replicate), {-2, -1}); });
}

/// bottleneck takes the mean of the two middle elements.
void rolling_median(const Trial& trial) {
  const auto x = noise(1, 4, 1 << 18);
  trial.fused([&] { return pl::quantile(x.unfold(1, 200, 1), 0.5, -1); });
}

void sort_rows(const Trial& trial) {
  const auto x = noise(1, 1000, 1000);
  trial.fused([&] { return pl::sort(x); });
}

void topk_rows(const Trial& trial) {
  const auto x = noise(1, 1000, 1000);
  trial.fused([&] { return pl::topk(x, 10); });
}

}  // namespace

std::vector<Row> rows() {
  return {{"median_3_u8", median_filter<std::uint8_t, 3>},
          {"median_5_u8", median_filter<std::uint8_t, 5>},
          {"median_3_float", median_filter<float, 3>},
          {"median_5_float", median_filter<float, 5>},
          {"rolling_median", rolling_median},
          {"sort_rows", sort_rows},
          {"topk_rows", topk_rows}};
}

}  // namespace programs
