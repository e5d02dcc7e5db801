// The workloads that Eigen's Tensor module can express.

#include <unsupported/Eigen/CXX11/Tensor>

#include "peer.hpp"

namespace {

using peer::timed;
using peer::Timing;

template <int N, class T = float>
using Tensor = Eigen::Tensor<T, N, Eigen::RowMajor>;

template <class... Is>
auto list(Is... values) {
  return Eigen::DSizes<Eigen::Index, sizeof...(Is)>(values...);
}

template <class T = float, class... Is>
Tensor<sizeof...(Is), T> input(int seed, Is... sizes) {
  return peer::filled(Tensor<sizeof...(Is), T>(sizes...), seed);
}

template <class Build>
Timing assigned(Build build) {
  Tensor<decltype(build())::NumDimensions> out = build();
  return timed(out, [&] { out = build(); });
}

Timing chain() {
  const auto a = input(1, 1 << 24);
  const auto b = input(2, 1 << 24);
  const auto c = input(3, 1 << 24);
  const auto d = input(4, 1 << 24);
  return assigned([&] { return a * b + c * d; });
}

Timing scale_bias() {
  const auto x = input(1, 32, 64, 3136);
  const auto s = input(2, 1, 64, 1);
  const auto b = input(3, 1, 64, 1);
  return assigned([&] {
    return (x * s.broadcast(list(32, 1, 3136)) + b.broadcast(list(32, 1, 3136))).cwiseMax(0.0F);
  });
}

Timing transpose_add() {
  const auto a = input(1, 4096, 4096);
  const auto b = input(2, 4096, 4096);
  return assigned([&] { return b + a.shuffle(list(1, 0)); });
}

Timing hwc_to_chw() {
  const auto x = input<std::uint8_t>(1, 1080 * 1920, 3);
  const auto m = input(2, 3, 1);
  const auto s = input(3, 3, 1);
  const auto plane = list(1, 1080 * 1920);
  return assigned([&] {
    return (x.shuffle(list(1, 0)).cast<float>() - m.broadcast(plane)) * s.broadcast(plane);
  });
}

Timing stencil() {
  const auto u = input(1, 2048, 2048);
  const auto at = [&](int row, int column) { return u.slice(list(row, column), list(2046, 2046)); };
  return assigned([&] { return at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4.0F * at(1, 1); });
}

Timing rope() {
  const auto x = input(1, 64, 1024, 128);
  const auto c = input(2, 1, 1024, 128);
  const auto s = input(3, 1, 1024, 128);
  const auto half = [&](int start) { return x.slice(list(0, 0, start), list(64, 1024, 64)); };
  return assigned([&] {
    return x * c.broadcast(list(64, 1, 1)) +
           (-half(64)).concatenate(half(0), 2) * s.broadcast(list(64, 1, 1));
  });
}

Timing fir() {
  const auto x = input(1, 1 << 21);
  const auto w = input(2, 31);
  return assigned([&] { return x.convolve(w, list(0)); });
}

Timing max_pool() {
  const auto x = input(1, 512, 112, 112);
  const auto at = [&](int i, int j) {
    return x.stridedSlice(list(0, i, j), list(512, i + 109, j + 109), list(1, 2, 2));
  };
  const auto row = [&](int i) { return at(i, 0).cwiseMax(at(i, 1)).cwiseMax(at(i, 2)); };
  return assigned([&] { return row(0).cwiseMax(row(1)).cwiseMax(row(2)); });
}

Timing im2col() {
  const auto x = input(1, 512, 56, 56);
  const Eigen::array<std::pair<int, int>, 3> padding{{{0, 0}, {1, 1}, {1, 1}}};
  Tensor<3> padded(512, 58, 58);
  Tensor<4> out(512, 9, 56, 56);
  return timed(out, [&] {
    padded = x.pad(padding);
    for (int tap = 0; tap != 9; ++tap)
      out.chip(tap, 1) = padded.slice(list(0, tap / 3, tap % 3), list(512, 56, 56));
  });
}

Timing box3d() {
  const auto x = input(1, 128, 128, 128);
  Tensor<3> box(3, 3, 3);
  box.setConstant(1);
  return assigned([&] { return x.convolve(box, list(0, 1, 2)); });
}

template <bool Transposes>
Timing small() {
  const auto a = input(1, 16, 16);
  const auto b = input(2, 16, 16);
  const auto c = input(3, 16, 16);
  Tensor<2> out(16, 16);
  return timed(out, [&] {
    for (int i = 0; i != 1000; ++i) {
      if constexpr (Transposes) {
        out = b + a.shuffle(list(1, 0));
      } else {
        out = a * b + c;
      }
      // Keeps the compiler from doing the work once.
      asm volatile("" : : "r"(out.data()) : "memory");
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  peer::report("Eigen", argc > 1 ? argv[1] : "",
               {{"chain", chain},
                {"scale_bias", scale_bias},
                {"transpose_add", transpose_add},
                {"hwc_to_chw", hwc_to_chw},
                {"stencil", stencil},
                {"rope", rope},
                {"fir", fir},
                {"max_pool", max_pool},
                {"im2col", im2col},
                {"box3d", box3d},
                {"small_tensors", small<false>},
                {"small_borrowed", small<false>},
                {"small_transposed", small<true>}});
}
