#pragma once

#include <pleat/graph/node.hpp>

namespace pleat::detail {

/// Writes the box of `input` that one box of `value` reads to `read_origin` and `read_sizes`.
/// Returns false if it reads none of it. Neither `input` nor the given box is empty.
bool trace_reads(const Handle& value, Extents origin, Extents sizes, const MemoryRef& input,
                 std::span<Index> read_origin, std::span<Index> read_sizes);

}  // namespace pleat::detail
