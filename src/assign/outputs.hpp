#pragma once

// From values and their destinations to a schedule.

#include "run/schedule.hpp"
#include "schedule/choices.hpp"

namespace pleat::detail {

using UseSchedule = FunctionRef<void(const Schedule&)>;

void check_broadcast(Extents sizes, Extents destination);

/// Refuses a destination that overlaps itself.
Placement checked_placement(const MemoryRef& destination);

/// Schedules the writing of `value`, which is not empty, and hands the schedule to `use`.
void with_schedule(Pipeline& pipeline, const Source& value, const Placement& to,
                   const Choices& choices, UseSchedule use);

/// The same for any outputs. If all are empty, it only checks the hints.
void with_schedule(Pipeline& pipeline, std::span<const Output> outputs, const Hints& hints,
                   UseSchedule use);

/// The output whose axes the hints speak of: the first of the largest.
const Output& leading_output(std::span<const Output> outputs);

}  // namespace pleat::detail
