#pragma once

#include <pleat/graph/windows.hpp>

namespace pleat::detail::nodes {

/// The maximum of each window. `least` pads; no element is below it.
Handle max_pool(const Handle& input, const WindowFields& window, Padding least);
Handle sum_pool(const Handle& input, const WindowFields& window);

}  // namespace pleat::detail::nodes
