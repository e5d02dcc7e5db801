#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace programs {

/// What is compared of a program's results.
struct Fingerprint {
  /// The sum of each result's weighted mean, which `checksum` in peers/program_inputs.py matches.
  double checksum = 0;
  /// A hash, by FNV-1a.
  std::uint64_t bits = 14695981039346656037U;

  template <class Tensor>
  void add(const Tensor& result) {
    const std::span values(result.data(), static_cast<std::size_t>(result.numel()));
    double total = 0;
    std::size_t position = 0;
    for (const auto value : values)
      total += std::abs(static_cast<double>(value)) * static_cast<double>(position++ % 7 + 1);
    checksum += total / static_cast<double>(values.size());
    for (const std::byte byte : std::as_bytes(values))
      bits = (bits ^ std::to_integer<std::uint64_t>(byte)) * 1099511628211U;
  }
};

}  // namespace programs
