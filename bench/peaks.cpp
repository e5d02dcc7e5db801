// What one core of this machine can do at best.

#include <benchmark/benchmark.h>

#include "workloads.hpp"

#define PLEAT_PER_TARGET_FILE "peaks.inl"
#include <pleat/kernel/each_target.inl>

namespace bench {
namespace {

Prepared bandwidth() {
  constexpr std::size_t bytes = std::size_t{256} << 20U;
  const auto from = input<std::uint8_t>({bytes}, 1);
  const auto to = from.clone();
  return {.run = [=] { std::memcpy(to.data(), from.data(), bytes); }, .bytes = 2.0 * bytes};
}

Prepared arithmetic() {
  namespace targets = pleat::detail;
  const auto code = std::array{targets::baseline::multiply_and_add, targets::avx2::multiply_and_add,
                               targets::avx512::multiply_and_add}[targets::current_level()];
  return {.run = [code] { code(1'000'000); }, .flops = code(1'000'000)};
}

}  // namespace

std::vector<Workload> peak_workloads() {
  return {{"peak_bandwidth", bandwidth}, {"peak_arithmetic", arithmetic}};
}

}  // namespace bench
