#pragma once

// The scheduler's entry points.

#include <iosfwd>
#include <pleat/plan/table.hpp>
#include <string>

namespace pleat {

/// The plan that an assignment would run. It prints as a loop nest.
struct Explanation {
  /// The size of all whole-array temporaries.
  Index temporary_bytes = 0;
  /// One, and one more for each temporary.
  Index passes = 1;
  /// The size of one thread's tile buffers.
  Index scratch_bytes = 0;
  /// No arithmetic runs lane by lane.
  bool vectorized = true;
  /// The name of the Highway target.
  std::string target;
  std::string text;
};

std::ostream& operator<<(std::ostream& out, const Explanation& plan);

/// Sets the number of threads for all later evaluations. Results do not depend on it.
void set_num_threads(int count);
/// By default, OpenMP's default. Always 1 in a build without OpenMP.
int num_threads();

namespace detail {

/// Refuses a destination that overlaps itself.
void check_destination(const MemoryRef& destination);

bool may_share_memory(const MemoryRef& a, const MemoryRef& b);

/// Writes `value`, whose sizes must be the destination's.
void assign_fused(const MemoryRef& destination, const Fused& value);

/// Writes the box of `value` that starts at `origin` and has the destination's sizes.
void read_fused(const MemoryRef& destination, const Fused& value, Extents origin);

/// A destination without data stands for fresh memory.
Explanation explain_fused(const MemoryRef& destination, const Fused& value);

}  // namespace detail
}  // namespace pleat
