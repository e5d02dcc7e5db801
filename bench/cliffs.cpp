// Times random compositions against the elements that their steps touch, and lists the slowest.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <random>

#include "workloads.hpp"

namespace {

namespace pl = pleat;
using pl::Index;

class Composition {
 public:
  explicit Composition(unsigned seed) : engine_(seed) {
    const Index a = extent();
    const Index b = extent();
    const Index c = std::max<Index>(2, 500'000 / (a * b));
    std::array sizes{a, b, c};
    std::ranges::shuffle(sizes, engine_);
    take("input", sizes, bench::input({sizes[0], sizes[1], sizes[2]}, 1), 1);
    for (Index steps = between(1, 4); steps != 0; --steps) extend(between(0, 2), between(0, 2));
  }

  /// For each element that some step reads.
  double nanoseconds() const {
    pl::Tensor out = value_;
    double best = 1e18;
    for (int run = 0; run != 3; ++run) {
      const auto start = std::chrono::steady_clock::now();
      out = value_;
      best = std::min(
          best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
                    .count());
    }
    return best / touched_;
  }

  const std::string& text() const { return text_; }

 private:
  Index between(Index low, Index high) { return std::uniform_int_distribution(low, high)(engine_); }
  Index extent() { return between(2, Index{1} << between(2, 9)); }

  void take(const char* name, const pl::Shape<3>& arguments, const pl::Lazy<float, 3>& result,
            Index taps = 1) {
    touched_ += static_cast<double>(std::max(value_.numel(), result.numel() * taps));
    value_ = result;
    text_ += name;
    for (const Index argument : arguments) text_ += " " + std::to_string(argument);
    text_ += "; ";
  }

  void extend(Index dim, Index other) {
    const pl::Lazy<float, 3> x = value_;
    const Index n = x.size(dim);
    const Index size = between(1, std::min<Index>(n, 9));
    const Index step = between(1, 4);
    const auto windows = x.unfold(dim, size, step);
    switch (between(0, 11)) {
      case 0:
        return take("transpose", {dim, other}, x.transpose(dim, other));
      case 1:
        return take("slice", {dim, step}, x.slice(dim, 0, n, step) * 2);
      case 2:
        return take("flip", {dim}, x.flip(dim) + x);
      case 3:
        return take("reshape", {dim, other}, x.transpose(dim, other).reshape(x.sizes()) + 1);
      case 4:
        return take("cat", {dim}, pl::cat(dim, x, -x));
      case 5:
        return take("pad", {dim, step}, pl::pad(x, dim, step, 1, pl::border::replicate));
      case 6:
        return take("broadcast", {dim}, x * x.narrow(dim, 0, 1));
      case 7:
        return take("centre", {dim}, x - x.mean(dim, pl::keepdim));
      case 8:
        return take("sum", {dim}, x.sum(dim, pl::keepdim));
      case 9:
        return take("pool", {dim, size, step}, windows.amax(-1), size);
      case 10:
        return take("overlap", {dim, size, step},
                    pl::unfold_backward(relu(windows), x.sizes(), dim, size, step),
                    size / step + 1);
      default:
        return take("roll", {dim, step}, pl::roll(x, step, dim) - x);
    }
  }

  std::mt19937 engine_;
  pl::Lazy<float, 3> value_;
  std::string text_;
  double touched_ = 0;
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): nothing here is refused.
int main() {
  pl::set_num_threads(1);
  std::vector<std::pair<double, std::string>> results;
  for (unsigned seed = 0; seed != 500; ++seed) {
    const Composition composition(seed);
    results.emplace_back(composition.nanoseconds(), composition.text());
  }
  std::ranges::sort(results, std::greater{});
  std::cout.precision(2);
  std::cout << "Nanoseconds for each element touched: median " << results[results.size() / 2].first
            << ", ninth decile " << results[results.size() / 10].first << ". The slowest:\n";
  for (const auto& [time, text] : std::span(results).first(16))
    std::cout << time << '\t' << text << '\n';
}
