// Blocks of convolutional networks, and single layers of awkward shapes.

#include "trial.hpp"

namespace programs {
namespace {

void resnet_block(const Trial& trial) {
  const I c = 256;
  const I h = 14;
  const auto x = noise(1, 8, c, h, h);
  const auto w1 = centred(2, 0.1F, c, c, 3, 3);
  const auto w2 = centred(3, 0.1F, c, c, 3, 3);
  trial.fused([&] {
    return relu(pl::conv(relu(pl::conv(x, w1, {.padding = 1})), w2, {.padding = 1}) + x);
  });
  trial.stepwise([&] {
    const pl::Tensor hidden = relu(pl::conv(x, w1, {.padding = 1}));
    return relu(pl::conv(hidden, w2, {.padding = 1}) + x);
  });
}

void mobilenet_block(const Trial& trial) {
  const auto x = noise(1, 8, 24, 56, 56);
  const auto up = centred(2, 1, 144, 24, 1, 1);
  const auto w = centred(3, 1, 144, 1, 3, 3);
  const auto down = centred(4, 1, 24, 144, 1, 1);
  trial.fused([&] {
    const auto wide = clamp(pl::conv(x, up), 0.F, 6.F);
    return pl::conv(clamp(pl::conv(wide, w, {.padding = 1, .groups = 144}), 0.F, 6.F), down) + x;
  });
  trial.stepwise([&] {
    const pl::Tensor wide = clamp(pl::conv(x, up), 0.F, 6.F);
    const pl::Tensor mixed = clamp(pl::conv(wide, w, {.padding = 1, .groups = 144}), 0.F, 6.F);
    return pl::conv(mixed, down) + x;
  });
}

void depthwise(const Trial& trial, I channels, I side, I k, I stride) {
  const auto x = noise(1, 1, channels, side, side);
  const auto w = centred(2, 1, channels, 1, k, k);
  trial.fused(
      [&] { return pl::conv(x, w, {.stride = stride, .padding = k / 2, .groups = channels}); });
}

void depthwise_7(const Trial& trial) { depthwise(trial, 384, 14, 7, 1); }
void depthwise_s2(const Trial& trial) { depthwise(trial, 144, 56, 3, 2); }

void conv_transpose_small(const Trial& trial) {
  const auto x = noise(1, 1, 512, 4, 4);
  const auto w = centred(2, 1, 512, 256, 4, 4);
  trial.fused([&] { return pl::conv_transpose(x, w, {.stride = 2, .padding = 1}); });
}

}  // namespace

std::vector<Row> rows() {
  return {{"resnet_block", resnet_block},
          {"mobilenet_block", mobilenet_block},
          {"depthwise_7", depthwise_7},
          {"depthwise_s2", depthwise_s2},
          {"conv_transpose_small", conv_transpose_small}};
}

}  // namespace programs
