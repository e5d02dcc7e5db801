#pragma once

// Inputs for the examples, and their verdicts.

#include <algorithm>
#include <iostream>
#include <pleat/pleat.hpp>
#include <random>

namespace pl = pleat;

/// Uniform in [-1, 1).
template <class T = float, std::size_t N>
pl::Tensor<T, N> noise(const pl::Shape<N>& sizes, unsigned seed) {
  pl::Tensor<T, N> result(sizes);
  std::mt19937 engine(seed);
  for (T& value : result) value = static_cast<T>(static_cast<double>(engine()) * 0x1p-31 - 1);
  return result;
}

/// Of two arrays in memory; infinite if their sizes differ or either holds a NaN.
double largest_difference(const auto& a, const auto& b) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (a.sizes() != b.sizes()) return infinity;
  double largest = 0;
  auto other = b.begin();
  for (const double value : a) {
    const double difference = std::abs(value - *other++);
    largest = std::isnan(difference) ? infinity : std::max(largest, difference);
  }
  return largest;
}

inline bool report(const char* what, double error, double tolerance) {
  std::cout << what << ": " << error << (error <= tolerance ? "\n" : ", which is too much\n");
  return error <= tolerance;
}

inline int exit_status(bool (*example)()) {
  try {
    return example() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
