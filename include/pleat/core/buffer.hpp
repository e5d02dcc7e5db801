#pragma once

#include <memory>
#include <pleat/core/index.hpp>

namespace pleat::detail {

/// Uninitialized memory, aligned to a cache line. Null for no bytes.
std::shared_ptr<void> allocate_buffer(Index bytes);

}  // namespace pleat::detail
