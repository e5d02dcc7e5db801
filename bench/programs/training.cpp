// Gradients of one or two layers.

#include "trial.hpp"

namespace programs {
namespace {

void train_step(const Trial& trial) {
  const I h = 32;
  const I w = 32;
  const auto x = noise(1, 32, 3, h, w);
  const auto y = noise(2, 32, 32, h, w);
  const auto w1 = centred(3, 1, 32, 3, 3, 3);
  const auto w2 = centred(4, 0.2F, 32, 32, 3, 3);
  const auto loss = [&](const auto& a, const auto& b) {
    return square(pl::conv(relu(pl::conv(x, a, {.padding = 1})), b, {.padding = 1}) - y).mean();
  };
  trial.fused([&] { return pl::grad(loss, w1, w2); });
  trial.stepwise([&] {
    const pl::ConvOptions<2> same{.padding = 1};
    const pl::Tensor hidden = relu(pl::conv(x, w1, same));
    const pl::Tensor d_out = (pl::conv(hidden, w2, same) - y) * (2 / static_cast<float>(y.numel()));
    const pl::Tensor d_hidden =
        where(hidden > 0, pl::conv_backward_input(d_out, w2, hidden.sizes(), same), 0.F);
    const pl::Tensor d2 = pl::conv_backward_weight(d_out, hidden, w2.sizes(), same);
    return std::tuple{pl::conv_backward_weight(d_hidden, x, w1.sizes(), same), d2};
  });
}

void max_pool_grad(const Trial& trial) {
  const auto x = noise(1, 8, 32, 56, 56);
  const auto g = noise(2, 8, 32, 28, 28);
  const auto pool = [](const auto& a) {
    return pl::windows(a, pl::Window<2>{.kernel = 2, .stride = 2}).amax({4, 5});
  };
  trial.fused([&] { return pl::vjp(pool, g, x); });
}

}  // namespace

std::vector<Row> rows() { return {{"train_step", train_step}, {"max_pool_grad", max_pool_grad}}; }

}  // namespace programs
