#pragma once

// Times two ways of doing one job, in turns, so that the machine's noise falls on both.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace bench {

template <class Job>
double microseconds(const Job& job, long repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (long i = 0; i != repeats; ++i) job();
  const std::chrono::duration<double, std::micro> all = std::chrono::steady_clock::now() - start;
  return all.count() / static_cast<double>(repeats);
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Prints a row of a Markdown table: both median times, and the median of their ratios.
template <class Job, class Rival>
void duel(const std::string& name, const std::string& against, const Job& job, const Rival& rival) {
  long repeats = 1;
  while (microseconds(rival, repeats) * static_cast<double>(repeats) < 5000) repeats *= 2;
  std::vector<double> own;
  std::vector<double> other;
  std::vector<double> ratios;
  for (int round = 0; round != 41; ++round) {
    if (round % 2 == 0) other.push_back(microseconds(rival, repeats));
    own.push_back(microseconds(job, repeats));
    if (round % 2 != 0) other.push_back(microseconds(rival, repeats));
    ratios.push_back(own.back() / other.back());
  }
  std::printf("| %s | %s | %.5g | %.5g | %.2f |\n", name.c_str(), against.c_str(), median(own),
              median(other), median(ratios));
}

}  // namespace bench
