#pragma once

#include <pleat/core/index.hpp>

namespace pleat::detail {

/// The size of one core's second cache, or a common one where the system does not tell.
Index second_cache_bytes();

/// Whether the core's own prefetcher reads a dozen runs of memory as fast as one, as Intel's does.
bool follows_many_runs();

}  // namespace pleat::detail
