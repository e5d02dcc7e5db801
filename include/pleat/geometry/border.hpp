#pragma once

#include <cstdint>

namespace pleat {

/// What lies beyond the ends of `[1, 2, 3]`: `3, 2 |`, `1, 1 |`, `2, 3 |` or `2, 1 |`.
enum class border : std::uint8_t { reflect, replicate, circular, symmetric };

}  // namespace pleat
