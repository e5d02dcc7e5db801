#pragma once

// A fold takes the arithmetic after it, if that reads nothing else: a mean is one stage.

#include "stages/build.hpp"

namespace pleat::detail {

/// The values of a map, as the finish of the fold that it reads. Null if the two stay apart.
const Source* add_finish(Pipeline& pipeline, const Call& map);

}  // namespace pleat::detail
