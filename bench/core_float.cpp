#include "core.hpp"

std::vector<bench::Workload> bench::float_workloads() {
  std::vector<Workload> list;
  Core<float>::add(list, Sizes::round, "");
  Core<float>::add(list, Sizes::awkward, "@awkward");
  Core<float>::add(list, Sizes::tenfold, "@tenfold");
  return list;
}
