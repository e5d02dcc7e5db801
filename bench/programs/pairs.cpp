// Distances between all pairs of points.

#include "trial.hpp"

namespace programs {
namespace {

void nbody(const Trial& trial) {
  const auto p = noise(1, 4096, 3);
  const auto m = noise(2, 4096);
  trial.fused([&] {
    const auto d = p.unsqueeze(0) - p.unsqueeze(1);
    const auto inverse = rsqrt(square(d).sum(-1) + 0.01F);
    return (d * (m * inverse * inverse * inverse).unsqueeze(-1)).sum(1);
  });
  trial.stepwise([&] {
    const auto d = p.unsqueeze(0) - p.unsqueeze(1);
    const pl::Tensor inverse = rsqrt(square(d).sum(-1) + 0.01F);
    return (d * (m * inverse * inverse * inverse).unsqueeze(-1)).sum(1);
  });
}

void kmeans(const Trial& trial) {
  const auto x = noise(1, 200000, 16);
  const auto c = noise(2, 64, 16);
  trial.fused([&] { return square(x.unsqueeze(1) - c).sum(-1).argmin(1); });
  trial.stepwise([&] { return pl::eval(square(x.unsqueeze(1) - c).sum(-1)).argmin(1); });
}

}  // namespace

std::vector<Row> rows() { return {{"nbody", nbody}, {"kmeans", kmeans}}; }

}  // namespace programs
