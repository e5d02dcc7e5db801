#pragma once

#include <pleat/interop/npy.hpp>

#include "fuzz/file_input.hpp"

namespace testing {

template <class T, std::size_t... Ranks>
int count_loads(const std::string& path, std::size_t file_bytes) {
  const auto loads = [&]<std::size_t N>(std::integral_constant<std::size_t, N>) {
    try {
      const auto array = pleat::load_npy<T, N>(path);
      if (static_cast<std::size_t>(array.numel()) * sizeof(T) > file_bytes)
        throw std::logic_error("the array is larger than its file");
      return 1;
    } catch (const pleat::Error&) {
      return 0;
    }
  };
  return (loads(std::integral_constant<std::size_t, Ranks>{}) + ...);
}

/// Tries the bytes as a `.npy` file of several types and ranks, and returns how many loaded. It
/// throws if the reader does anything but load or refuse.
inline int load_as_npy(std::span<const std::uint8_t> bytes) {
  const std::string path = file_holding(bytes);
  return count_loads<float, 0, 1, 2, 3>(path, bytes.size()) +
         count_loads<double, 0, 2, 3>(path, bytes.size()) +
         count_loads<bool, 1, 2>(path, bytes.size()) +
         count_loads<std::complex<double>, 2>(path, bytes.size());
}

}  // namespace testing
