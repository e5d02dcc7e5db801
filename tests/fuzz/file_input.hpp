#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

namespace testing {

/// The path of a file in memory that holds `bytes`, until the next call.
inline std::string file_holding(std::span<const std::uint8_t> bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw std::logic_error("cannot write the input");
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace testing
