#pragma once

// The sixteen workloads. All sizes are run-time values.

#include "workloads.hpp"

namespace bench {

enum class Sizes : std::uint8_t { round, awkward, tenfold };

template <class T>
class Core {
  using Index = pleat::Index;

 public:
  static void add(std::vector<Workload>& list, Sizes sizes, const std::string& suffix) {
    using Make = Prepared (Core::*)() const;
    for (const auto& [name, make] : std::initializer_list<std::pair<const char*, Make>>{
             {"chain", &Core::chain},
             {"scale_bias", &Core::scale_bias},
             {"transpose_add", &Core::transpose_add},
             {"hwc_to_chw", &Core::hwc_to_chw},
             {"stencil", &Core::stencil},
             {"rope", &Core::rope},
             {"fir", &Core::fir},
             {"max_pool", &Core::max_pool},
             {"im2col", &Core::im2col},
             {"col2im", &Core::col2im},
             {"col2im_s2", &Core::col2im_s2},
             {"overlap_add", &Core::overlap_add},
             {"patch_filter", &Core::patch_filter},
             {"box3d", &Core::box3d},
             {"conv2d_dilated", &Core::conv2d_dilated},
             {"conv3d_dilated", &Core::conv3d_dilated}}) {
      list.push_back(
          {name + suffix, [core = Core(sizes), maker = make] { return (core.*maker)(); }});
    }
  }

 private:
  explicit Core(Sizes sizes) : sizes_(sizes) {}

  Index pick(Index round, Index awkward) const {
    return sizes_ == Sizes::awkward ? awkward : round;
  }
  /// For the one extent of each workload that grows.
  Index grow(Index round, Index awkward) const {
    return pick(round, awkward) * (sizes_ == Sizes::tenfold ? 10 : 1);
  }

  template <class Element = T, std::size_t N>
  auto in(const pleat::detail::BracedList<N>& sizes, Index seed) const {
    return input<Element>(sizes, seed, pick(0, seed));
  }

  Prepared chain() const {
    const Index n = grow(1 << 24, 16'000'057);
    return assignment([](auto& a, auto& b, auto& c, auto& d) { return a * b + c * d; }, in({n}, 1),
                      in({n}, 2), in({n}, 3), in({n}, 4));
  }

  Prepared scale_bias() const {
    const Index channels = pick(64, 61);
    return assignment([](auto& x, auto& s, auto& b) { return relu(x * s + b); },
                      in({grow(32, 33), channels, pick(56, 57), pick(56, 55)}, 1),
                      in({channels, 1, 1}, 2), in({channels, 1, 1}, 3));
  }

  Prepared transpose_add() const {
    const Index rows = grow(4096, 4001);
    const Index columns = pick(4096, 4099);
    return assignment([](auto& a, auto& b) { return b + a.transpose(0, 1); },
                      in({columns, rows}, 1), in({rows, columns}, 2));
  }

  Prepared hwc_to_chw() const {
    return assignment(
        [](auto& x, auto& m, auto& s) { return (pleat::cast<T>(x.permute({2, 0, 1})) - m) * s; },
        in<std::uint8_t>({grow(1080, 1079), pick(1920, 1917), 3}, 1), in({3, 1, 1}, 2),
        in({3, 1, 1}, 3));
  }

  Prepared stencil() const {
    return assignment(
        [](auto& u) {
          const auto at = [&u](int row, int column) {
            return u.narrow(0, row, u.size(0) - 2).narrow(1, column, u.size(1) - 2);
          };
          return at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4 * at(1, 1);
        },
        in({grow(2048, 2311), pick(2048, 1801)}, 1));
  }

  Prepared rope() const {
    const Index length = pick(1024, 1021);
    const Index width = pick(128, 122);
    return assignment(
        [](auto& x, auto& c, auto& s) {
          const auto [low, high] = x.template chunk<2>(-1);
          return x * c + pleat::cat(-1, -high, low) * s;
        },
        in({grow(4, 5), pick(16, 13), length, width}, 1), in({length, width}, 2),
        in({length, width}, 3));
  }

  Prepared fir() const {
    const Index n = grow(1 << 21, 2'000'003);
    const Index taps = pick(31, 45);
    return assignment([](auto& x, auto& w) { return (x.unfold(0, w.size(0), 1) * w).sum(-1); },
                      in({n}, 1), in({taps}, 2))
        .with_flops(static_cast<double>(2 * taps * n));
  }

  Prepared max_pool() const {
    return assignment([](auto& x) { return x.unfold(2, 3, 2).unfold(3, 3, 2).amax({-2, -1}); },
                      in({grow(8, 7), pick(64, 67), pick(112, 113), pick(112, 117)}, 1));
  }

  Prepared im2col() const {
    const pleat::Window<2> window{
        .kernel = pick(3, 5), .padding = pick(1, 2), .dilation = {1, pick(1, 2)}};
    return assignment([window](auto& x) { return pleat::im2col(x, window); },
                      in({grow(8, 3), pick(64, 61), pick(56, 57), pick(56, 59)}, 1));
  }

  Prepared merge(Index batch, Index channels, pleat::Shape<2> sizes,
                 pleat::Window<2> window) const {
    const auto [down, across] = pleat::window_blocks(sizes, window);
    return assignment(
        [=](auto& c) { return pleat::col2im(c, sizes, window); },
        in({batch, channels * window.kernel[0] * window.kernel[1], down * across}, 1));
  }

  Prepared col2im() const {
    return merge(grow(8, 3), pick(64, 61), {pick(56, 57), pick(56, 59)},
                 {.kernel = pick(3, 5), .padding = pick(1, 2)});
  }

  Prepared col2im_s2() const {
    return merge(grow(4, 3), pick(32, 29), {pick(128, 131), pick(128, 125)},
                 {.kernel = pick(4, 5), .stride = 2, .padding = 1});
  }

  Prepared overlap_add() const {
    const Index size = pick(1024, 1001);
    const Index hop = pick(256, 243);
    return assignment(
        [=](auto& f, auto& w) {
          return pleat::unfold_backward(f * w, {(f.size(0) - 1) * hop + size}, 0, size, hop);
        },
        in({grow(8192, 8191), size}, 1), in({size}, 2));
  }

  Prepared patch_filter() const {
    const pleat::Window<2> patch{.kernel = pick(8, 7)};
    const pleat::Shape<2> sizes{grow(512, 509), pick(512, 523)};
    const Index rows = 3 * patch.kernel[0] * patch.kernel[1];
    const auto [down, across] = pleat::window_blocks(sizes, patch);
    return assignment(
               [=](auto& x, auto& w, auto& n) {
                 return pleat::col2im(relu(pleat::im2col(x, patch) * w - 0.1F), sizes, patch) / n;
               },
               in({1, 3, sizes[0], sizes[1]}, 1), in({rows, 1}, 2), in({sizes[0], sizes[1]}, 3))
        .with_flops(static_cast<double>(4 * rows * down * across));
  }

  Prepared box3d() const {
    return assignment(
        [](auto& x) { return x.unfold(0, 3, 1).unfold(1, 3, 1).unfold(2, 3, 1).sum({-3, -2, -1}); },
        in({grow(128, 127), pick(128, 131), pick(128, 123)}, 1));
  }

  template <std::size_t N>
  Prepared dilated(const pleat::View<T, N>& x, const pleat::View<T, N>& w) const {
    const pleat::ConvOptions<N - 2> options{.padding = pick(2, 3), .dilation = pick(2, 3)};
    return assignment(
               [options](auto& a, auto& k, auto& b) { return relu(pleat::conv(a, k, b, options)); },
               x, w, in({w.size(0)}, 3))
        .with_flops(2.0 * static_cast<double>(w.numel()) *
                    static_cast<double>(x.select(1, 0).numel()));
  }

  Prepared conv2d_dilated() const {
    return dilated(in({1, pick(64, 61), grow(128, 127), pick(128, 131)}, 1),
                   in({pick(64, 67), pick(64, 61), 3, 3}, 2));
  }

  Prepared conv3d_dilated() const {
    return dilated(in({1, pick(16, 17), grow(32, 31), pick(64, 61), pick(64, 67)}, 1),
                   in({pick(16, 15), pick(16, 17), 3, 3, 3}, 2));
  }

  Sizes sizes_;
};

}  // namespace bench
