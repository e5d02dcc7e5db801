// `compare_results write FILE` stores the results of `evaluate_all` on each target. `all FILE`
// passes if they are the same again, and `finite FILE` if those of finite arguments are. This file
// instantiates nothing of pleat.

#include <hwy/targets.h>

#include <array>
#include <cmath>
#include <fstream>
#include <iostream>
#include <limits>
#include <random>

#include "results.hpp"

namespace {

std::fstream file;
std::string mode;
bool has_failed = false;
Values first;
Values second;

void make_arguments() {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr std::array special{0.0,    -0.0, 1.0,   -1.0,   3.0,      5.657,     1e-40,
                               1e-310, 3e38, 1e308, -103.0, infinity, -infinity, nan};
  for (const double a : special) {
    for (const double b : special) {
      first.push_back(a);
      second.push_back(b);
    }
  }
  std::mt19937 engine(1);  // NOLINT(cert-msc*): each run needs the same arguments.
  std::uniform_real_distribution<double> fraction(-1, 1);
  for (int i = 0; i != 20000; ++i) {
    first.push_back(std::ldexp(fraction(engine), i % 2 == 0 ? i / 2 % 11 : i / 2 % 250 - 125));
    second.push_back(fraction(engine) * 9);
  }
}

bool is_same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace

void report(const std::string& name, const Values& results) {
  Values stored = results;
  auto* const bytes = reinterpret_cast<char*>(stored.data());
  const auto size = static_cast<std::streamsize>(stored.size() * sizeof(double));
  if (mode == "write") {
    file.write(bytes, size);
    return;
  }
  file.read(bytes, size);
  for (std::size_t i = 0; i != results.size(); ++i) {
    const bool counts = mode == "all" || (std::isfinite(first[i]) && std::isfinite(second[i]));
    if (!counts || is_same(results[i], stored[i])) continue;
    const std::int64_t targets = hwy::SupportedTargets();
    std::cout << hwy::TargetName(targets & -targets) << ": " << name << " of " << first[i] << ", "
              << second[i] << " is " << results[i] << ", which is " << results[i] - stored[i]
              << " from " << stored[i] << '\n';
    has_failed = true;
    return;
  }
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  mode = arguments[1];
  file.open(arguments[2], std::ios::binary | (mode == "write" ? std::ios::out : std::ios::in));
  make_arguments();
  for (const std::int64_t disabled : {0LL, HWY_AVX2 - 1, 2 * HWY_AVX2 - 1}) {
    hwy::DisableTargets(disabled);
    evaluate_all(first, second);
  }
  return has_failed || !file.flush() ? 1 : 0;
}
