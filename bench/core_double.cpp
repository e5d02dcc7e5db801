#include "core.hpp"

std::vector<bench::Workload> bench::double_workloads() {
  std::vector<Workload> list;
  Core<double>::add(list, Sizes::round, "@double");
  return list;
}
