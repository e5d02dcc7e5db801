// Takes Google Benchmark's flags. `PLEAT_BENCH_THREADS` sets the thread count, which is 1 by
// default, `PLEAT_BENCH_AVX2` rules out better targets, and `PLEAT_BENCH_EXPLAIN` prints each plan.

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <iostream>

#include "workloads.hpp"

namespace {

void measure(benchmark::State& state, const bench::Workload& workload) {
  // Only one workload's inputs are held at a time, and repetitions reuse them.
  static std::string held_name;
  static bench::Prepared held;
  if (std::exchange(held_name, workload.name) != workload.name) {
    held = {};
    held = workload.prepare();
    if (std::getenv("PLEAT_BENCH_EXPLAIN") != nullptr) std::cerr << held.plan;
  }
  held.run();
  for ([[maybe_unused]] const auto iteration : state) held.run();
  state.counters["digest"] = held.digest();
  state.counters["bytes"] = held.bytes;
  state.counters["flops"] = held.flops;
  state.counters["scratch"] =
      static_cast<double>(held.plan.scratch_bytes + held.plan.temporary_bytes);
}

}  // namespace

int main(int argc, char** argv) {
  const char* const threads = std::getenv("PLEAT_BENCH_THREADS");
  pleat::set_num_threads(threads == nullptr ? 1 : std::stoi(threads));
  if (std::getenv("PLEAT_BENCH_AVX2") != nullptr) hwy::DisableTargets(HWY_AVX2 - 1);
  for (const auto& group :
       {bench::float_workloads(), bench::product_workloads(), bench::small_workloads(),
        bench::double_workloads(), bench::peak_workloads()}) {
    for (const bench::Workload& workload : group) {
      benchmark::RegisterBenchmark(workload.name.c_str(), measure, workload)
          ->Unit(benchmark::kMillisecond)
          ->UseRealTime();
    }
  }
  benchmark::AddCustomContext("target", pleat::explain(pleat::ones({1})).target);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
