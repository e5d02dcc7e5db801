#pragma once

#include "loops/overlap.hpp"
#include "run/region.hpp"
#include "support/function_ref.hpp"

namespace pleat::detail {

/// What is left of `box` once each face has lost the thickest slab in which nothing `matters`.
Region peeled(Region box, FunctionRef<bool(const Region&)> matters);

/// A box, in the coordinates of `array`, around those of its elements that share memory with
/// `read`. Neither layout is empty.
Region touched_box(const Layout& array, const Layout& read);

}  // namespace pleat::detail
