#pragma once

#include "run/schedule.hpp"

namespace pleat::detail {

/// An estimate of the bytes that the stages of one pass read from arrays. Reads whose addresses
/// interleave count as one array.
double bytes_read(const Pass& pass);

}  // namespace pleat::detail
