#pragma once

#include "run/schedule.hpp"

namespace pleat::detail {

/// Lists the stages that `root` reads, finds their footprints, and stores those that must be.
void list_stages(Pipeline& pipeline, const Stage& root, Schedule& schedule);

/// Has a stage computed ahead of its readers.
void store(Entry& entry, const char* reason);

}  // namespace pleat::detail
