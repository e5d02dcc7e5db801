#pragma once

#include "run/worker.hpp"

namespace pleat::detail {

/// An estimate of the bytes that the stages of one pass read from arrays. Reads whose addresses
/// interleave count as one array.
double bytes_read(std::span<Entry* const> pass, Entries& entries);

}  // namespace pleat::detail
