// What joint outputs, prepared assignments and threads gain, and what elements cost.

#include "duel.hpp"
#include "workloads.hpp"

namespace {

namespace pl = pleat;
using bench::duel;
using bench::input;

void element_reads() {
  const pl::Tensor x = input({200, 200}, 1);
  pl::Tensor out = x;
  const auto by_pointer = [&] {
    const float* const from = x.data();
    float* const to = out.data();
    for (pl::Index i = 0, width = x.size(1); i != x.size(0); ++i) {
      for (pl::Index j = 0; j != width; ++j) to[i * width + j] = 2 * from[i * width + j];
    }
  };
  const auto by_element = [&](const auto& value_at) {
    return [&out, value_at] {
      for (pl::Index i = 0; i != out.size(0); ++i) {
        for (pl::Index j = 0; j != out.size(1); ++j) out(i, j) = value_at(i, j);
      }
    };
  };
  duel("`out(i, j) = 2 * x(i, j)` over 200 x 200", "a scalar pointer loop",
       by_element([&](pl::Index i, pl::Index j) { return 2 * x(i, j); }), by_pointer);
  duel("`out(i, j) = (x + x)(i, j)`", "the same",
       by_element([&](pl::Index i, pl::Index j) { return (x + x)(i, j); }), by_pointer);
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

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the run.
int main() {
  const bool has_threads = pl::num_threads() > 1;
  pl::set_num_threads(1);
  element_reads();
  const auto image = input({4096, 4096}, 1);
  const auto patches = image.unfold(0, 3, 1).unfold(1, 3, 1);
  const pl::Tensor<float, 2> sobel({3, 3}, {-1, 0, 1, -2, 0, 2, -1, 0, 1});
  two_outputs("both Sobel gradients of 4096 x 4096", (patches * sobel).sum({-2, -1}),
              (patches * sobel.transpose(0, 1)).sum({-2, -1}));
  two_outputs("mean and variance of its rows", image.mean(1), image.var(1));
  prepared();
  if (has_threads) long_sum();
}
