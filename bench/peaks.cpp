// What one core of this machine can do at best.

#include <benchmark/benchmark.h>

#include "workloads.hpp"

#define PLEAT_PER_TARGET_FILE "peaks.inl"
#include <pleat/kernel/each_target.inl>

namespace bench {
namespace {

namespace targets = pleat::detail;

Prepared bandwidth() {
  constexpr pleat::Index count = 1 << 26;
  const auto from = input({count}, 1);
  const auto to = input({count / 2}, 1);
  const auto code = std::array{targets::baseline::add_halves, targets::avx2::add_halves,
                               targets::avx512::add_halves}[targets::current_level()];
  return {.run = [=] { code(from.data(), to.data(), count); },
          .bytes = 1.5 * count * sizeof(float)};
}

Prepared arithmetic() {
  const auto code = std::array{targets::baseline::multiply_and_add, targets::avx2::multiply_and_add,
                               targets::avx512::multiply_and_add}[targets::current_level()];
  return {.run = [code] { code(1'000'000); }, .flops = code(1'000'000)};
}

}  // namespace

std::vector<Workload> peak_workloads() {
  return {{"peak_bandwidth", bandwidth}, {"peak_arithmetic", arithmetic}};
}

}  // namespace bench
