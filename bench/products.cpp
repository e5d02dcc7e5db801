// Other convolutions, their gradients, and a matrix product.

#include "workloads.hpp"

namespace bench {
namespace {

namespace pl = pleat;

constexpr pl::ConvOptions<2> dilated{.padding = 2, .dilation = 2};

Prepared convolution(const pl::ConvOptions<2>& options, const pl::View<float, 4>& x,
                     const pl::View<float, 4>& w) {
  return assignment([options](auto& a, auto& b) { return pl::conv(a, b, options); }, x, w);
}

Prepared backward_input() {
  return assignment(
      [](auto& g, auto& w) { return pl::conv_backward_input(g, w, g.sizes(), dilated); },
      input({1, 64, 128, 128}, 1), input({64, 64, 3, 3}, 2));
}

Prepared backward_weight() {
  return assignment(
      [](auto& g, auto& x) { return pl::conv_backward_weight(g, x, {64, 64, 3, 3}, dilated); },
      input({1, 64, 128, 128}, 1), input({1, 64, 128, 128}, 2));
}

Prepared stride2() {
  return convolution({.stride = 2, .padding = 1}, input({4, 64, 112, 112}, 1),
                     input({128, 64, 3, 3}, 2));
}

Prepared three_channels() {
  return convolution({.stride = 2, .padding = 3}, input({4, 3, 224, 224}, 1),
                     input({64, 3, 7, 7}, 2));
}

Prepared depthwise() {
  return convolution({.padding = 1, .groups = 128}, input({4, 128, 56, 56}, 1),
                     input({128, 1, 3, 3}, 2));
}

Prepared transposed() {
  return assignment(
      [](auto& x, auto& w) { return pl::conv_transpose(x, w, {.stride = 2, .padding = 1}); },
      input({1, 128, 64, 64}, 1), input({128, 64, 4, 4}, 2));
}

Prepared matmul() {
  return assignment([](auto& a, auto& b) { return pl::matmul(a, b); }, input({1024, 1024}, 1),
                    input({1024, 1024}, 2));
}

}  // namespace

std::vector<Workload> product_workloads() {
  return {{"conv_backward_input",
           [] { return backward_input().with_flops(2.0 * 64 * 64 * 9 * 128 * 128); }},
          {"conv_backward_weight",
           [] { return backward_weight().with_flops(2.0 * 64 * 64 * 9 * 128 * 128); }},
          {"conv_stride2", [] { return stride2().with_flops(2.0 * 4 * 128 * 64 * 9 * 56 * 56); }},
          {"conv_3_channels",
           [] { return three_channels().with_flops(2.0 * 4 * 64 * 3 * 49 * 112 * 112); }},
          {"conv_depthwise", depthwise},
          {"conv_transpose", [] { return transposed().with_flops(2.0 * 128 * 64 * 16 * 64 * 64); }},
          {"matmul", [] { return matmul().with_flops(2.0 * 1024 * 1024 * 1024); }}};
}

}  // namespace bench
