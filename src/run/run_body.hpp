#pragma once

#include "run/body.hpp"
#include "run/worker.hpp"

namespace pleat::detail {

Index body_scratch_bytes(const Body& body, Index capacity);

/// Whether threads share the taps of this box, if it is a pass's only task.
bool shares_fold(const Body& body, const Region& loops);

/// Whether the partial results of a step that cuts the taps fit the body's scratch.
bool can_fold_in_steps(const Body& body, const Axes& step);

/// Runs a box of the body's loops in tiles whose feeds fit their buffers. It uses the first
/// `body_scratch_bytes` of the scratch of `owner`.
void run_body(Worker& worker, const Stage& owner, const Body& body, const Region& loops,
              const Placement& to, bool accumulate);

}  // namespace pleat::detail
