// The gradient of a small convolutional network, as a whole program. `./dev bench --compile` times
// its compilation with each tree, so it includes no file of the benchmarks.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <pleat/pleat.hpp>
#include <set>
#include <string>
#include <vector>

namespace pl = pleat;
using I = pl::Index;
using pl::keepdim;

/// In [0.25, 1.25).
template <class... S>
auto r(std::uint32_t seed, S... s) {
  pl::Tensor<float, sizeof...(S)> t(pl::Shape<sizeof...(S)>{I(s)...});
  for (I i = 0; i < t.numel(); ++i) {
    std::uint32_t h = std::uint32_t(i) * 2654435761u + seed * 40503u;
    h = (h ^ (h >> 15)) * 2246822519u;
    t.data()[i] = float(h >> 8) / 16777216.f + 0.25f;
  }
  return t;
}

/// In [-0.5, 0.5) times `scale`.
template <class... S>
auto centred(std::uint32_t seed, float scale, S... s) {
  auto t = r(seed, s...);
  for (I i = 0; i < t.numel(); ++i) t.data()[i] = (t.data()[i] - 0.75f) * scale;
  return t;
}

template <class T>
double checksum(const T& t) {
  double total = 0;
  for (I i = 0; i < t.numel(); ++i) total += std::abs(double(t.data()[i])) * double(1 + i % 7);
  return total / double(t.numel());
}

template <class F>
double median_ms(const F& run) {
  std::vector<double> times(3);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    run();
    time =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[1];
}

auto gelu_of(const auto& x) { return 0.5f * x * (1 + erf(x * 0.70710678f)); }
auto pooled(const auto& x) {
  return pl::windows(x, pl::Window<2>{.kernel = 2, .stride = 2}).amax({4, 5});
}
auto normed(const auto& x, const auto& dims) {
  return (x - x.mean(dims, keepdim)) * rsqrt(x.var(dims, keepdim, pl::correction{0}) + 1e-5f);
}

// NOLINTNEXTLINE(bugprone-exception-escape): nothing here is refused.
int main(int argc, char** argv) {
  const std::set<std::string> picked(argv + 1, argv + argc);
  if (!picked.empty() && !picked.contains("cnn_step")) return 0;
  const I batch = 64;
  const auto x = r(1, batch, 1, 28, 28), w1 = centred(2, 1, 8, 1, 3, 3),
             w2 = centred(3, 0.4f, 16, 8, 3, 3);
  const auto w3 = centred(4, 0.1f, 784, 10);
  const pl::Tensor<I, 1> label = remainder(pl::arange<I>(batch), 10);
  const auto loss = [&](const auto& a, const auto& b, const auto& c) {
    const auto h1 = pooled(gelu_of(normed(pl::conv(x, a, {.padding = 1}), pl::Shape<3>{0, 2, 3})));
    const auto h2 = pooled(gelu_of(pl::conv(h1, b, {.padding = 1})));
    const auto z = matmul(normed(h2.template flatten<1, 3>(), pl::Shape<1>{1}), c);
    const auto s = z - detach(z.amax(1, keepdim));
    return -where(label.unsqueeze(1) == pl::arange<I>(10), s - log(exp(s).sum(1, keepdim)), 0.f)
                .sum(1)
                .mean();
  };
  double sum = 0;
  const double ms = median_ms([&] {
    const auto [d1, d2, d3] = pl::eval(pl::grad(loss, w1, w2, w3));
    sum = checksum(d1) + checksum(d2) + checksum(d3);
  });
  std::printf("cnn_step %.3f %.6g\n", ms, sum);
}
