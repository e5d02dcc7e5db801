// The workloads that xtensor can express, and finishes in good time.

#include <xtensor/containers/xtensor.hpp>
#include <xtensor/core/xmath.hpp>
#include <xtensor/core/xnoalias.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/views/xview.hpp>

#include "peer.hpp"

namespace {

using peer::Timing;

template <class T = float, class... Is>
auto input(int seed, Is... sizes) {
  return peer::filled(
      xt::xtensor<T, sizeof...(Is)>::from_shape({static_cast<std::size_t>(sizes)...}), seed);
}

template <std::size_t N, class Build>
Timing assigned(Build build) {
  xt::xtensor<float, N> out = build();
  return peer::timed(out, [&] { xt::noalias(out) = build(); });
}

Timing chain() {
  const auto a = input(1, 1 << 24);
  const auto b = input(2, 1 << 24);
  const auto c = input(3, 1 << 24);
  const auto d = input(4, 1 << 24);
  return assigned<1>([&] { return a * b + c * d; });
}

Timing scale_bias() {
  const auto x = input(1, 32, 64, 56, 56);
  const auto s = input(2, 64, 1, 1);
  const auto b = input(3, 64, 1, 1);
  return assigned<4>([&] { return xt::maximum(x * s + b, 0.0F); });
}

Timing transpose_add() {
  const auto a = input(1, 4096, 4096);
  const auto b = input(2, 4096, 4096);
  return assigned<2>([&] { return b + xt::transpose(a); });
}

Timing hwc_to_chw() {
  const auto x = input<std::uint8_t>(1, 1080, 1920, 3);
  const auto m = input(2, 3, 1, 1);
  const auto s = input(3, 3, 1, 1);
  return assigned<3>([&] { return (xt::cast<float>(xt::transpose(x, {2, 0, 1})) - m) * s; });
}

Timing stencil() {
  const auto u = input(1, 2048, 2048);
  const auto at = [&](int row, int column) {
    return xt::view(u, xt::range(row, row + 2046), xt::range(column, column + 2046));
  };
  return assigned<2>([&] { return at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4.0F * at(1, 1); });
}

}  // namespace

int main(int argc, char** argv) {
  peer::report("xtensor", argc > 1 ? argv[1] : "",
               {{"chain", chain},
                {"scale_bias", scale_bias},
                {"transpose_add", transpose_add},
                {"hwc_to_chw", hwc_to_chw},
                {"stencil", stencil}});
}
