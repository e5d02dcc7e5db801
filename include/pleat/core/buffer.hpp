#pragma once

#include <pleat/core/index.hpp>
#include <pleat/core/shared.hpp>

namespace pleat::detail {

/// Keeps something alive. Null for what is borrowed.
using Owner = Shared<void>;

/// Uninitialized memory, aligned to a cache line. Null for no bytes.
Owner allocate_buffer(Index bytes);

}  // namespace pleat::detail
