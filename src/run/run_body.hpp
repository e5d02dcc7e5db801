#pragma once

#include "run/body.hpp"
#include "run/worker.hpp"

namespace pleat::detail {

Index body_scratch_bytes(const Body& body, Index capacity);

/// Runs a box of the body's loops in tiles whose feeds fit their buffers. It uses the first
/// `body_scratch_bytes` of the scratch of `owner`.
void run_body(Worker& worker, const Stage& owner, const Body& body, const Region& loops,
              const Placement& to, bool accumulate);

}  // namespace pleat::detail
