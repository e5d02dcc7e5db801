#pragma once

// Single elements, for loops that take them one by one.

#include <cstring>

#include "loops/nest.hpp"

namespace pleat::detail {

template <class T>
T read_at(Address address) {
  T value;
  std::memcpy(&value, pointer_to(address), sizeof(T));
  return value;
}

template <class T>
void write_at(Address address, T value) {
  std::memcpy(pointer_to(address), &value, sizeof(T));
}

/// Adds without overflow being undefined.
template <class T>
T wrapping_add(T a, T b) {
  if constexpr (std::integral<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

}  // namespace pleat::detail
