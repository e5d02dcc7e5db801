#pragma once

#include <pleat/graph/generators.hpp>

#include "stages/build.hpp"

namespace pleat::detail {

const Source& add_random(Pipeline& pipeline, RandomStream stream, Index word_bytes, Result result);

}  // namespace pleat::detail
