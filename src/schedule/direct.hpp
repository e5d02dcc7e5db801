#pragma once

// Small assignments, for which a graph and a schedule would cost more than the work.

#include <pleat/plan/table.hpp>

#include "loops/nest.hpp"

namespace pleat::detail {

/// The strides of `memory` in bytes, as broadcast to `rank` axes.
Axes byte_strides(const MemoryRef& memory, std::size_t rank);

/// Runs a kernel whose operands are all plain memory. Returns false, having written nothing, if
/// they are not or if anything may overlap. The destination is not empty.
bool assign_directly(const MemoryRef& destination, const Fused& value);

}  // namespace pleat::detail
