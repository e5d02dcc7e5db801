// Statistics and functions along rows.

#include "trial.hpp"

namespace programs {
namespace {

void rolling_std(const Trial& trial) {
  const auto x = noise(1, 16, 1 << 18);
  trial.fused([&] { return x.unfold(1, 100, 1).stddev(-1); });
}

template <class T>
void rolling_nanmean(const Trial& trial) {
  const auto values = noise(1, 4, 1 << 18);
  const pl::Tensor<T, 2> x = where(values < 0.3F, std::numeric_limits<float>::quiet_NaN(), values);
  trial.fused([&] { return pl::nanmean(x.unfold(1, 200, 1), -1); });
}

void norm_gelu(const Trial& trial) {
  const I c = 768;
  const auto x = noise(1, 8192, c);
  const auto g = noise(2, c);
  const auto b = centred(3, 1, c);
  trial.fused([&] {
    const auto y = (x - x.mean(-1, pl::keepdim)) *
                       rsqrt(x.var(-1, pl::keepdim, pl::correction{0}) + 1e-5F) * g +
                   b;
    return 0.5F * y * (1 + erf(y * 0.70710678F));
  });
  trial.stepwise([&] {
    const pl::Tensor mean = x.mean(-1, pl::keepdim);
    const pl::Tensor scale = rsqrt(x.var(-1, pl::keepdim, pl::correction{0}) + 1e-5F);
    const auto y = (x - mean) * scale * g + b;
    return 0.5F * y * (1 + erf(y * 0.70710678F));
  });
}

void cube(const Trial& trial) {
  const auto x = noise(1, 1 << 20);
  trial.fused([&] { return pow(x, 3); });
}

void softmax_causal(const Trial& trial) {
  auto x = noise(1, 1024, 1024);
  for (I i = 0; i < x.numel(); ++i) {
    if (i % 1024 > i / 1024) x.data()[i] = -std::numeric_limits<float>::infinity();
  }
  trial.fused([&] { return softmax(x, 1); });
}

}  // namespace

std::vector<Row> rows() {
  return {{"rolling_std", rolling_std},
          {"rolling_nanmean", rolling_nanmean<float>},
          {"rolling_nanmean_double", rolling_nanmean<double>},
          {"norm_gelu", norm_gelu},
          {"cube", cube},
          {"softmax_causal", softmax_causal}};
}

}  // namespace programs
