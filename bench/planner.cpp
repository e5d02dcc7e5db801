// What constants, joint outputs, prepared assignments, threads and `autotune` gain.

#include <sstream>

#include "duel.hpp"
#include "workloads.hpp"

namespace {

namespace pl = pleat;
using namespace pl::literals;
using bench::duel;
using bench::input;

void constant_windows() {
  constexpr pl::Window<2> window{.kernel = 3};
  const auto axes = boost::hana::make_tuple(-2_c, -1_c);
  const auto x = input({1024, 1024}, 1);
  const auto w = input({3, 3}, 2);
  pl::Tensor<float, 2> out({1022, 1022});
  duel(
      "constant 3 x 3 window, weighted sum", "the run-time window",
      [&] { out = (pl::windows(x, pl::constant<window>) * w).sum(axes); },
      [&] { out = (pl::windows(x, window) * w).sum({-2, -1}); });
  duel(
      "constant 3 x 3 window, squared distance", "the run-time window",
      [&] { out = square(pl::windows(x, pl::constant<window>) - w).sum(axes); },
      [&] { out = square(pl::windows(x, window) - w).sum({-2, -1}); });
}

template <class A, class B>
void two_outputs(const char* name, const A& a, const B& b) {
  pl::Tensor first = a;
  pl::Tensor second = b;
  duel(
      name, "two passes", [&] { pl::assign(std::tie(first, second), std::tuple{a, b}); },
      [&] {
        first = a;
        second = b;
      });
}

void prepared() {
  const auto x = input({256 + 30}, 1);
  const auto w = input({31}, 2);
  const auto filtered = (x.unfold(0, 31, 1) * w).sum(-1) * 0.5F;
  pl::Tensor out = filtered;
  pl::Prepared step = pl::prepare(out, filtered);
  duel(
      "prepared FIR on 256 samples", "planning each time", [&] { step(); },
      [&] { out = filtered; });
}

void long_sum() {
  const auto x = input({1 << 22}, 1);
  pl::Tensor<float, 0> total;
  duel(
      "`exp(x).sum()` of 4M on two threads", "one thread",
      [&] { total.assign(exp(x).sum(), {.threads = 2}); }, [&] { total = exp(x).sum(); });
}

void tuned(const std::string& name, const pl::Lazy<float, 2>& e) {
  pl::Tensor out = e;
  const pl::Hints best = pl::autotune(out, e);
  duel(
      name + ", tuned to `" + (std::ostringstream() << best).str() + "`", "the default",
      [&] { out.assign(e, best); }, [&] { out = e; });
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the run.
int main() {
  const bool has_threads = pl::num_threads() > 1;
  pl::set_num_threads(1);
  constant_windows();
  const auto image = input({4096, 4096}, 1);
  const auto patches = image.unfold(0, 3, 1).unfold(1, 3, 1);
  const pl::Tensor<float, 2> sobel({3, 3}, {-1, 0, 1, -2, 0, 2, -1, 0, 1});
  two_outputs("both Sobel gradients of 4096 x 4096", (patches * sobel).sum({-2, -1}),
              (patches * sobel.transpose(0, 1)).sum({-2, -1}));
  two_outputs("mean and variance of its rows", image.mean(1), image.var(1));
  prepared();
  if (has_threads) long_sum();

  const auto x = input({1500, 1500}, 1);
  tuned("transpose", x + x.transpose(0, 1));
  tuned("softmax of columns", softmax(x, 0));
  tuned("3 x 3 maximum", x.unfold(0, 3, 2).unfold(1, 3, 2).amax({-2, -1}));
  tuned("`col2im`", pl::col2im(x.narrow(1, 0, 1496), {1500}, {.kernel = 5}));
  tuned("40 x 40 product", x.narrow(0, 0, 40).narrow(1, 0, 40) * x.select(0, 0).narrow(0, 0, 40));
}
