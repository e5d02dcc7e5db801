#pragma once

// Small assignments, for which a graph and a schedule would cost more than the work.

#include <pleat/plan/table.hpp>

namespace pleat::detail {

/// Runs a kernel whose operands are all plain memory. Returns false, having written nothing, if
/// they are not or if anything may overlap. The destination is not empty.
bool assign_directly(const MemoryRef& destination, const Fused& value);

}  // namespace pleat::detail
