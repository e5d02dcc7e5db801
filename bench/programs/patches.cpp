// Sums over the patches of a picture, which feed further such sums.

#include "trial.hpp"

namespace programs {
namespace {

void harris(const Trial& trial) {
  const auto x = noise(1, 1536, 2560);
  const pl::Tensor<float, 2> sobel({3, 3}, {-1, 0, 1, -2, 0, 2, -1, 0, 1});
  const auto near = [](const auto& e) { return pl::windows(e, pl::Window<2>{.kernel = 3}); };
  trial.fused([&] {
    const auto ix = (near(x) * sobel).sum({-2, -1});
    const auto iy = (near(x) * sobel.transpose(0, 1)).sum({-2, -1});
    const auto xx = near(ix * ix).sum({-2, -1});
    const auto yy = near(iy * iy).sum({-2, -1});
    const auto xy = near(ix * iy).sum({-2, -1});
    return xx * yy - xy * xy - 0.04F * square(xx + yy);
  });
  trial.stepwise([&] {
    const pl::Tensor ix = (near(x) * sobel).sum({-2, -1});
    const pl::Tensor iy = (near(x) * sobel.transpose(0, 1)).sum({-2, -1});
    const pl::Tensor xx = near(pl::eval(ix * ix)).sum({-2, -1});
    const pl::Tensor yy = near(pl::eval(iy * iy)).sum({-2, -1});
    const pl::Tensor xy = near(pl::eval(ix * iy)).sum({-2, -1});
    return xx * yy - xy * xy - 0.04F * square(xx + yy);
  });
}

void nl_means(const Trial& trial) {
  const auto x = noise(1, 512, 512);
  const auto edge = pl::border::replicate;
  const pl::Window<2> seven{.kernel = 7, .padding = 3};
  trial.fused([&] {
    const auto shifted = pl::windows(x, seven, edge).permute({2, 3, 0, 1});
    const auto weight = exp(pl::windows(square(shifted - x), seven, edge).sum({-2, -1}) * -0.2F);
    return (weight * shifted).sum({0, 1}) / weight.sum({0, 1});
  });
  trial.stepwise([&] {
    const auto shifted = pl::windows(x, seven, edge).permute({2, 3, 0, 1});
    const pl::Tensor distance = square(shifted - x);
    const pl::Tensor weight = exp(pl::windows(distance, seven, edge).sum({-2, -1}) * -0.2F);
    const pl::Tensor total = weight.sum({0, 1});
    return (weight * shifted).sum({0, 1}) / total;
  });
}

}  // namespace

std::vector<Row> rows() { return {{"harris", harris}, {"nl_means", nl_means}}; }

}  // namespace programs
