#pragma once

// Small assignments, for which a graph and a schedule would cost more than the work.

#include <pleat/graph/node.hpp>

namespace pleat::detail {

/// Runs a kernel whose operands are all plain memory. Returns false, having written nothing, if
/// they are not or if anything may overlap. The destination is not empty.
bool assign_directly(const MemoryRef& destination, const FormulaRef& value);

/// The same for one element.
bool read_directly(void* element, const FormulaRef& value, Extents index);

}  // namespace pleat::detail
