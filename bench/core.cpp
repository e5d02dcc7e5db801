// The sixteen workloads.

#include "workloads.hpp"

namespace bench {
namespace {

namespace pl = pleat;

Prepared chain() {
  return assignment([](auto& a, auto& b, auto& c, auto& d) { return a * b + c * d; },
                    input({1 << 24}, 1), input({1 << 24}, 2), input({1 << 24}, 3),
                    input({1 << 24}, 4));
}

Prepared scale_bias() {
  return assignment([](auto& x, auto& s, auto& b) { return relu(x * s + b); },
                    input({32, 64, 56, 56}, 1), input({64, 1, 1}, 2), input({64, 1, 1}, 3));
}

Prepared transpose_add() {
  return assignment([](auto& a, auto& b) { return b + a.transpose(0, 1); }, input({4096, 4096}, 1),
                    input({4096, 4096}, 2));
}

Prepared hwc_to_chw() {
  return assignment(
      [](auto& x, auto& m, auto& s) { return (pl::cast<float>(x.permute({2, 0, 1})) - m) * s; },
      input<std::uint8_t>({1080, 1920, 3}, 1), input({3, 1, 1}, 2), input({3, 1, 1}, 3));
}

Prepared stencil() {
  return assignment(
      [](auto& u) {
        const auto at = [&u](int row, int column) {
          return u.narrow(0, row, u.size(0) - 2).narrow(1, column, u.size(1) - 2);
        };
        return at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4 * at(1, 1);
      },
      input({2048, 2048}, 1));
}

Prepared rope() {
  return assignment(
      [](auto& x, auto& c, auto& s) {
        const auto [low, high] = x.template chunk<2>(-1);
        return x * c + pl::cat(-1, -high, low) * s;
      },
      input({4, 16, 1024, 128}, 1), input({1024, 128}, 2), input({1024, 128}, 3));
}

Prepared fir() {
  return assignment([](auto& x, auto& w) { return (x.unfold(0, w.size(0), 1) * w).sum(-1); },
                    input({1 << 21}, 1), input({31}, 2));
}

Prepared max_pool() {
  return assignment([](auto& x) { return x.unfold(2, 3, 2).unfold(3, 3, 2).amax({-2, -1}); },
                    input({8, 64, 112, 112}, 1));
}

Prepared im2col() {
  return assignment([](auto& x) { return pl::im2col(x, {.kernel = 3, .padding = 1}); },
                    input({8, 64, 56, 56}, 1));
}

Prepared col2im() {
  return assignment([](auto& c) { return pl::col2im(c, {56, 56}, {.kernel = 3, .padding = 1}); },
                    input({8, 576, 3136}, 1));
}

Prepared col2im_s2() {
  return assignment(
      [](auto& c) { return pl::col2im(c, {128, 128}, {.kernel = 4, .stride = 2, .padding = 1}); },
      input({4, 512, 4096}, 1));
}

Prepared overlap_add() {
  return assignment(
      [](auto& f, auto& w) {
        return pl::unfold_backward(f * w, {8191 * 256 + 1024}, 0, 1024, 256);
      },
      input({8192, 1024}, 1), input({1024}, 2));
}

Prepared patch_filter() {
  return assignment(
      [](auto& x, auto& w, auto& n) {
        constexpr pl::Window<2> patch{.kernel = 8};
        return pl::col2im(relu(pl::im2col(x, patch) * w - 0.1F), {512, 512}, patch) / n;
      },
      input({1, 3, 512, 512}, 1), input({192, 1}, 2), input({512, 512}, 3));
}

Prepared box3d() {
  return assignment(
      [](auto& x) { return x.unfold(0, 3, 1).unfold(1, 3, 1).unfold(2, 3, 1).sum({-3, -2, -1}); },
      input({128, 128, 128}, 1));
}

constexpr auto dilated = [](auto& x, auto& w, auto& b) {
  return relu(pl::conv(x, w, b, {.padding = 2, .dilation = 2}));
};

Prepared conv2d_dilated() {
  return assignment(dilated, input({1, 64, 128, 128}, 1), input({64, 64, 3, 3}, 2), input({64}, 3));
}

Prepared conv3d_dilated() {
  return assignment(dilated, input({1, 16, 32, 64, 64}, 1), input({16, 16, 3, 3, 3}, 2),
                    input({16}, 3));
}

}  // namespace

std::vector<Workload> core_workloads() {
  return {{"chain", chain},
          {"scale_bias", scale_bias},
          {"transpose_add", transpose_add},
          {"hwc_to_chw", hwc_to_chw},
          {"stencil", stencil},
          {"rope", rope},
          {"fir", fir, 2.0 * 31 * (1 << 21)},
          {"max_pool", max_pool},
          {"im2col", im2col},
          {"col2im", col2im},
          {"col2im_s2", col2im_s2},
          {"overlap_add", overlap_add},
          {"patch_filter", patch_filter, 4.0 * 192 * 505 * 505},
          {"box3d", box3d},
          {"conv2d_dilated", conv2d_dilated, 2.0 * 64 * 64 * 9 * 128 * 128},
          {"conv3d_dilated", conv3d_dilated, 2.0 * 16 * 16 * 27 * 32 * 64 * 64}};
}

}  // namespace bench
