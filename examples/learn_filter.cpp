// Learns a dilated filter by gradient descent, from pictures and their filtered versions.

#include <iostream>

#include "picture.hpp"

namespace pl = pleat;

namespace {

bool learn() {
  constexpr pl::ConvOptions<2> dilated{.padding = 2, .dilation = 2};
  const pl::Tensor<float, 4> secret({1, 1, 3, 3},
                                    {0.1F, 0.2F, 0.0F, -0.3F, 1.0F, 0.3F, 0.0F, -0.2F, -0.1F});

  // Each colour channel serves as one grey picture.
  const Picture noisy = with_noise(drawn_picture(96, 128), 60);
  const pl::Tensor before =
      ((noisy - noisy.mean({1, 2}, pl::keepdim)) / noisy.stddev()).unsqueeze(1);
  const pl::Tensor after = pl::conv(before, secret, dilated);

  const auto loss = [&](const auto& w) {
    return square(pl::conv(before, w, dilated) - after).mean();
  };
  pl::Tensor<float, 4> weight(secret.sizes());
  const float first_loss = loss(weight).item();
  for (int step = 0; step <= 100; ++step) {
    if (step % 20 == 0) std::cout << "step " << step << ": loss " << loss(weight).item() << '\n';
    weight -= 0.15F * pl::eval(pl::grad(loss, weight));
  }
  std::cout << round(weight.view({3, 3}) * 1000) / 1000 << '\n';
  return loss(weight).item() < 1e-6F * first_loss;
}

}  // namespace

int main() {
  try {
    return learn() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
