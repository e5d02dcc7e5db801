// Matrix products with a short axis.

#include "trial.hpp"

namespace programs {
namespace {

void product(const Trial& trial, I batch, I height, I inner, I width) {
  const auto a = noise(1, batch, height, inner);
  const auto b = noise(2, batch, inner, width);
  trial.fused([&] { return matmul(a, b); });
}

void bmm_small(const Trial& trial) { product(trial, 200000, 4, 4, 4); }
void bmm_16(const Trial& trial) { product(trial, 4096, 16, 16, 16); }
void matmul_narrow(const Trial& trial) { product(trial, 1, 512, 512, 16); }
void matmul_deep(const Trial& trial) { product(trial, 1, 10, 50000, 10); }

}  // namespace

std::vector<Row> rows() {
  return {{"bmm_small", bmm_small},
          {"bmm_16", bmm_16},
          {"matmul_narrow", matmul_narrow},
          {"matmul_deep", matmul_deep}};
}

}  // namespace programs
