#pragma once

// Rewriting the factors of a sum of products.

#include "stages/build.hpp"

namespace pleat::detail {

/// Reads the same values from a stage that has an axis for each loop that moves `link`, in the
/// order in which the values lie.
Link through_stage(Pipeline& pipeline, const Body& body, const Link& link);

/// Makes a plain sum of a stage of products into one contraction, whose taps follow the sum's own.
/// It leaves any other body as it is, and so one that would have more than `most_loops`.
void absorb_products(Pipeline& pipeline, Body& sum, std::size_t most_loops);

/// Makes each loop longer by `margins` at both ends, where the factor that it moves reads zeros.
/// Returns false, and changes nothing, unless those loops move only one factor.
bool add_zero_margins(Pipeline& pipeline, Body& body, const Axes& margins);

}  // namespace pleat::detail
