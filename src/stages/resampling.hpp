#pragma once

// The two stages that interpolate. As gathers and arithmetic, each result would take four indices.

#include "loops/resample.hpp"
#include "stages/build.hpp"

namespace pleat::detail {

const Source& add_resize(Pipeline& pipeline, const Source& input, ElementType type,
                         bool aligns_corners, Result result);

/// `pictures` is `(N, C, H, W)`, and each coordinate is `(N, 1, rows, columns)`.
const Source& add_warp(Pipeline& pipeline, const Source& pictures,
                       const std::array<const Source*, 2>& points, const Warp& warp, Result result);

}  // namespace pleat::detail
