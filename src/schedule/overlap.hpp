#pragma once

// Whether strided layouts share memory. Where a test gives up, it answers that they may.

#include "loops/nest.hpp"

namespace pleat::detail {

struct Layout {
  Address data;
  Index element_bytes;
  Extents extents;
  const Index* strides;
};

/// Neither layout may be empty.
bool may_overlap(const Layout& a, const Layout& b);

bool may_overlap_itself(const Layout& layout);

/// Whether two layouts of the same extents put each element at the same place.
bool coincide(const Layout& a, const Layout& b);

}  // namespace pleat::detail
