#pragma once

// The same values as in peers/program_inputs.py.

#include <cstdint>
#include <pleat/pleat.hpp>

namespace programs {

namespace pl = pleat;
using I = pl::Index;

/// Floats in [0.25, 1.25), or bytes.
template <class T = float, class... Sizes>
auto noise(std::uint32_t seed, Sizes... sizes) {
  pl::Tensor<T, sizeof...(Sizes)> result(pl::Shape<sizeof...(Sizes)>{static_cast<I>(sizes)...});
  std::uint32_t position = 0;
  for (T& value : result) {
    std::uint32_t hash = position++ * 2654435761U + seed * 40503U;
    hash = (hash ^ (hash >> 15)) * 2246822519U;
    value = sizeof(T) == 1 ? static_cast<T>(hash >> 24)
                           : static_cast<T>(static_cast<float>(hash >> 8) / 16777216.F + 0.25F);
  }
  return result;
}

/// In [-0.5, 0.5) times `scale`.
template <class... Sizes>
auto centred(std::uint32_t seed, float scale, Sizes... sizes) {
  auto result = noise(seed, sizes...);
  for (float& value : result) value = (value - 0.75F) * scale;
  return result;
}

}  // namespace programs
