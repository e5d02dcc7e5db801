#pragma once

#include <cstdint>

namespace pleat::detail {

using Identity = std::uint64_t;

/// A number that no other call gives, on any thread.
Identity fresh_identity();

}  // namespace pleat::detail
