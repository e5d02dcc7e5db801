// For `debug_speed.py`. Each line is a loop's best time in milliseconds, and the sum of its result.

#include <chrono>
#include <iostream>
#include <pleat/pleat.hpp>

namespace pl = pleat;

namespace {

void time_into(auto& out, const auto& value) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
  for (int round = 0; round != 30; ++round) {
    const auto start = Clock::now();
    out = value;
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  std::cout << best.count() << ' ' << out.sum() << '\n';
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main() {
  const pl::Tensor a = pl::arange<float>(512 * 512L).reshape({512, 512}) / 1e5F;
  const pl::Tensor b = a.transpose(0, 1);
  pl::Tensor<float, 2> matrix;
  pl::Tensor<float, 1> row_sums;
  time_into(matrix, a * b + 2);
  time_into(matrix, tanh(a) * b);
  time_into(row_sums, square(a - b).sum(1));
}
