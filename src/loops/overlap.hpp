#pragma once

// Whether strided layouts share memory. Where a test gives up, it answers that they may.

#include <pleat/graph/node.hpp>

#include "loops/nest.hpp"

namespace pleat::detail {

struct Layout {
  Address data;
  Index element_bytes;
  Extents extents;
  /// Those past the last axis may be unset.
  Axes strides;
};

/// The layout of `memory`, as broadcast to `sizes`.
Layout layout_of(const MemoryRef& memory, Extents sizes);
inline Layout layout_of(const MemoryRef& memory) { return layout_of(memory, memory.sizes); }

/// The addresses of the lowest element and of the highest.
std::pair<Address, Address> ends_of(const Layout& layout);

/// Neither layout may be empty.
bool may_overlap(const Layout& a, const Layout& b);

bool may_overlap_itself(const Layout& layout);

/// Whether two layouts of the same extents put each element at the same place.
bool coincide(const Layout& a, const Layout& b);

}  // namespace pleat::detail
