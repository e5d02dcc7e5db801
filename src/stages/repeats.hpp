#pragma once

// Sparing a kernel the work that it would repeat.
//
//   x * rsqrt(v)          the root is one value a row       ->  a stage of its own
//   exp(x[1:]) - exp(x[:-1])   one is the other, shifted    ->  one stage for both
//   y * erf(y)            both are the same value           ->  the second takes the first

#include "stages/build.hpp"

namespace pleat::detail {

/// Shrinks a map to its distinct values: drops each loop that nothing moves along, and makes one
/// loop of overlapping windows. Returns the move back to the old loops.
std::span<const Coordinate> compact(Pipeline& pipeline, Body& body);

/// `body` has a link for each operand. See `Call::given_seams`.
const Stage& map_stage(Pipeline& pipeline, Body body, std::uint32_t given_seams);

/// The same for a fold. A costly term whose values repeat becomes a stage, which is then folded.
void spare_fold(Pipeline& pipeline, Body& body, std::uint32_t given_seams);

}  // namespace pleat::detail
