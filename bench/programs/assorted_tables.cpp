// Further programs on vectors, tables and batches, at odd sizes.

#include "trial.hpp"

namespace programs {
namespace {

using pl::keepdim;

void option_prices(const Trial& trial) {
  const I count = 1'000'003;
  const auto spot = noise(1, count);
  const auto strike = noise(2, count);
  const auto years = noise(3, count);
  const auto below = [](const auto& z) { return 0.5F * (1 + erf(z * 0.70710678F)); };
  trial.fused([&] {
    const auto spread = 0.3F * sqrt(years);
    const auto d = (log(spot / strike) + 0.065F * years) / spread;
    return spot * below(d) - strike * exp(-0.02F * years) * below(d - spread);
  });
}

void gated_norm(const Trial& trial) {
  const auto x = centred(1, 4, 4099, 1022);
  const auto gain = noise(2, 1022);
  trial.fused([&] {
    const auto normed = x * rsqrt(square(x).mean(-1, keepdim) + 1e-6F) * gain;
    const auto [gate, value] = normed.chunk<2>(-1);
    return pl::silu(gate) * value;
  });
}

void batch_norm(const Trial& trial) {
  const auto x = noise(1, 16, 37, 55, 57);
  trial.fused([&] {
    const auto variance = x.var({0, 2, 3}, keepdim, pl::correction{0});
    return relu((x - x.mean({0, 2, 3}, keepdim)) * rsqrt(variance + 1e-5F));
  });
}

void column_softmax(const Trial& trial) {
  const auto x = centred(1, 8, 1001, 3001);
  trial.fused([&] { return pl::log_softmax(x, 0); });
}

void best_cosine(const Trial& trial) {
  const auto x = centred(1, 1, 20'011, 50);
  const auto y = centred(2, 1, 101, 50);
  const auto unit = [](const auto& e) { return e / sqrt(square(e).sum(-1, keepdim)); };
  trial.fused([&] { return matmul(unit(x), unit(y).transpose(0, 1)).amax(1); });
}

void normals(const Trial& trial) {
  const auto a = centred(1, 1, 500'009, 3);
  const auto b = centred(2, 1, 500'009, 3);
  trial.fused([&] {
    const auto cross = roll(a, -1, 1) * roll(b, 1, 1) - roll(a, 1, 1) * roll(b, -1, 1);
    return cross * rsqrt(square(cross).sum(-1, keepdim) + 1e-9F);
  });
}

void density(const Trial& trial) {
  const auto at = noise(1, 3001);
  const auto samples = noise(2, 5003);
  trial.fused([&] { return exp(square(at.unsqueeze(1) - samples) * -50).mean(1); });
}

void rolling_score(const Trial& trial) {
  const auto x = noise(1, 9, 100'003);
  trial.fused([&] {
    const auto recent = x.unfold(1, 21, 1);
    return (recent.select(2, -1) - recent.mean(-1)) / recent.stddev(-1);
  });
}

}  // namespace

std::vector<Row> rows() {
  return {{"option_prices", option_prices},
          {"gated_norm", gated_norm},
          {"batch_norm", batch_norm},
          {"column_softmax", column_softmax},
          {"best_cosine", best_cosine},
          {"normals", normals},
          {"density", density},
          {"rolling_score", rolling_score}};
}

}  // namespace programs
