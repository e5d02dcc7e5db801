// The gradient of a small convolutional network.

#include "trial.hpp"

namespace programs {
namespace {

using pl::keepdim;

constexpr auto gelu_of = [](const auto& x) { return 0.5F * x * (1 + erf(x * 0.70710678F)); };
constexpr auto pooled = [](const auto& x) {
  return pl::windows(x, pl::Window<2>{.kernel = 2, .stride = 2}).amax({4, 5});
};

auto normed(const auto& x, const auto& dims) {
  return (x - x.mean(dims, keepdim)) * rsqrt(x.var(dims, keepdim, pl::correction{0}) + 1e-5F);
}

auto cross_entropy_of(const auto& z, const pl::Tensor<I, 1>& label) {
  const auto s = z - detach(z.amax(1, keepdim));
  return -where(label.unsqueeze(1) == pl::arange<I>(10), s - log(exp(s).sum(1, keepdim)), 0.F)
              .sum(1)
              .mean();
}

/// Stores the value of each layer, and then the gradient of each.
auto layer_by_layer(const pl::Tensor<float, 4>& x, const pl::Tensor<I, 1>& label,
                    const pl::Tensor<float, 4>& w1, const pl::Tensor<float, 4>& w2,
                    const pl::Tensor<float, 2>& w3) {
  const pl::ConvOptions<2> same{.padding = 1};
  const auto over_batch = [](const auto& e) { return normed(e, pl::Shape<3>{0, 2, 3}); };
  const auto over_features = [](const auto& e) {
    return normed(e.template flatten<1, 3>(), pl::Shape<1>{1});
  };
  const pl::Tensor c1 = pl::conv(x, w1, same);
  const pl::Tensor n1 = over_batch(c1);
  const pl::Tensor g1 = gelu_of(n1);
  const pl::Tensor h1 = pooled(g1);
  const pl::Tensor c2 = pl::conv(h1, w2, same);
  const pl::Tensor g2 = gelu_of(c2);
  const pl::Tensor h2 = pooled(g2);
  const pl::Tensor n2 = over_features(h2);
  const pl::Tensor z = matmul(n2, w3);

  const pl::Tensor d_z = pl::grad([&](const auto& e) { return cross_entropy_of(e, label); }, z);
  const pl::Tensor d_w3 = matmul(n2.transpose(0, 1), d_z);
  const pl::Tensor d_n2 = matmul(d_z, w3.transpose(0, 1));
  const pl::Tensor d_h2 = pl::vjp(over_features, d_n2, h2);
  const pl::Tensor d_g2 = pl::vjp(pooled, d_h2, g2);
  const pl::Tensor d_c2 = pl::vjp(gelu_of, d_g2, c2);
  const pl::Tensor d_w2 = pl::conv_backward_weight(d_c2, h1, w2.sizes(), same);
  const pl::Tensor d_h1 = pl::conv_backward_input(d_c2, w2, h1.sizes(), same);
  const pl::Tensor d_g1 = pl::vjp(pooled, d_h1, g1);
  const pl::Tensor d_n1 = pl::vjp(gelu_of, d_g1, n1);
  const pl::Tensor d_c1 = pl::vjp(over_batch, d_n1, c1);
  const pl::Tensor d_w1 = pl::conv_backward_weight(d_c1, x, w1.sizes(), same);
  return std::tuple{d_w1, d_w2, d_w3};
}

void cnn_step(const Trial& trial) {
  const I batch = 64;
  const auto x = noise(1, batch, 1, 28, 28);
  const auto w1 = centred(2, 1, 8, 1, 3, 3);
  const auto w2 = centred(3, 0.4F, 16, 8, 3, 3);
  const auto w3 = centred(4, 0.1F, 784, 10);
  const pl::Tensor<I, 1> label = remainder(pl::arange<I>(batch), 10);
  const auto loss = [&](const auto& a, const auto& b, const auto& c) {
    const auto h1 = pooled(gelu_of(normed(pl::conv(x, a, {.padding = 1}), pl::Shape<3>{0, 2, 3})));
    const auto h2 = pooled(gelu_of(pl::conv(h1, b, {.padding = 1})));
    return cross_entropy_of(matmul(normed(h2.template flatten<1, 3>(), pl::Shape<1>{1}), c), label);
  };
  trial.fused([&] { return pl::grad(loss, w1, w2, w3); });
  trial.stepwise([&] { return layer_by_layer(x, label, w1, w2, w3); });
}

}  // namespace

std::vector<Row> rows() { return {{"cnn_step", cnn_step}}; }

}  // namespace programs
