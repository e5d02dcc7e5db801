#pragma once

// What the C++ peers share. Like the Python ones, each prints a line of JSON for each workload that
// its first argument matches.

#include <regex.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <vector>

namespace peer {

/// The same values as `input` in workloads.hpp.
template <class Array>
Array filled(Array array, std::int64_t seed) {
  using T = std::remove_cvref_t<decltype(*array.data())>;
  std::generate_n(array.data(), array.size(), [&seed] {
    const std::int64_t byte = (seed++ * 7919 % 65521) % 256;
    return std::is_integral_v<T> ? static_cast<T>(byte)
                                 : static_cast<T>(static_cast<double>(byte) / 128 - 0.99);
  });
  return array;
}

struct Timing {
  double milliseconds;
  double digest;
};

template <class Array>
Timing timed(Array& result, const std::function<void()>& assign) {
  assign();
  std::vector<double> times;
  for (double total = 0; times.size() < 3 || (total < 400 && times.size() < 200);
       total += times.back()) {
    const auto start = std::chrono::steady_clock::now();
    assign();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::ranges::sort(times);
  const auto count = static_cast<std::int64_t>(result.size());
  double total = 0;
  for (std::int64_t i = 0; i != count; ++i)
    total += std::abs(static_cast<double>(result.data()[i])) * static_cast<double>(i % 13 + 1);
  return {times[times.size() / 2], total / static_cast<double>(count)};
}

inline void report(const char* peer, const char* filter,
                   std::initializer_list<std::pair<const char*, Timing (*)()>> workloads) {
  // <regex> would swell the compile time that is compared with pleat's.
  regex_t pattern;
  if (regcomp(&pattern, filter, REG_EXTENDED | REG_NOSUB) != 0) return;
  for (const auto& [name, run] : workloads) {
    if (regexec(&pattern, name, 0, nullptr, 0) != 0) continue;
    const Timing timing = run();
    std::printf("{\"peer\": \"%s\", \"name\": \"%s\", \"milliseconds\": %g, \"digest\": %.9g}\n",
                peer, name, timing.milliseconds, timing.digest);
  }
  regfree(&pattern);
}

}  // namespace peer
