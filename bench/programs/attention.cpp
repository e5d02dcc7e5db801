// Attention to all keys, and to a window of them.

#include "trial.hpp"

namespace programs {
namespace {

void attention(const Trial& trial) {
  const I t = 1024;
  const auto q = centred(1, 4, 8, t, 64);
  const auto k = centred(2, 4, 8, t, 64);
  const auto v = noise(3, 8, t, 64);
  trial.fused([&] { return matmul(softmax(matmul(q, k.transpose(1, 2)) * 0.125F, -1), v); });
  trial.stepwise([&] {
    const pl::Tensor scores = matmul(q, k.transpose(1, 2)) * 0.125F;
    const pl::Tensor weights = softmax(scores, -1);
    return matmul(weights, v);
  });
}

void local_attention(const Trial& trial) {
  const I t = 4096;
  const auto q = centred(1, 4, 4, t, 64);
  const auto k = centred(2, 4, 4, t, 64);
  const auto v = noise(3, 4, t, 64);
  const auto near = [](const auto& x) { return pl::pad(x, 1, 16, 16).unfold(1, 33, 1); };
  trial.fused([&] {
    return pl::einsum<"htn,htfn->htf">(
        softmax(pl::einsum<"htf,htfn->htn">(q, near(k)) * 0.125F, -1), near(v));
  });
  trial.stepwise([&] {
    const pl::Tensor scores = pl::einsum<"htf,htfn->htn">(q, near(k)) * 0.125F;
    const pl::Tensor weights = softmax(scores, -1);
    return pl::einsum<"htn,htfn->htf">(weights, near(v));
  });
}

}  // namespace

std::vector<Row> rows() { return {{"attention", attention}, {"local_attention", local_attention}}; }

}  // namespace programs
