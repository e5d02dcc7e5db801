#pragma once

#include <pleat/core/index.hpp>

namespace pleat::detail {

/// The size of one core's second cache, or a common one where the system does not tell.
Index second_cache_bytes();

}  // namespace pleat::detail
