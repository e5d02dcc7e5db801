#pragma once

// The scheduler's entry points.

#include <iosfwd>
#include <pleat/plan/hints.hpp>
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
  /// An estimate of the traffic to memory: each pass reads and writes each of its arrays once.
  Index bytes_moved = 0;
  int threads = 1;
  /// No arithmetic runs lane by lane.
  bool vectorized = true;
  /// The name of the Highway target.
  std::string target;
  std::string text;
  /// The stages, in the DOT language.
  std::string graphviz;
};

std::ostream& operator<<(std::ostream& out, const Explanation& plan);

/// Sets the number of threads for all later evaluations. Results do not depend on it.
void set_num_threads(int count);
/// By default, OpenMP's default. Always 1 in a build without OpenMP.
int num_threads();

namespace detail {

/// A value, whose sizes must be its destination's.
struct Output {
  MemoryRef destination;
  Fused value;
};

/// Refuses a destination that overlaps itself.
void check_destination(const MemoryRef& destination);

bool may_share_memory(const MemoryRef& a, const MemoryRef& b);

/// Writes `value`, whose sizes must be the destination's.
void assign_fused(const MemoryRef& destination, const Fused& value);

/// Writes the box of `value` that starts at `origin` and has the destination's sizes.
void read_fused(const MemoryRef& destination, const Fused& value, Extents origin);

void assign_outputs(std::span<const Output> outputs, const Hints& hints);

/// For destinations that nothing reads. Only those of the same sizes share a pass.
void fill_fresh_outputs(std::span<const Output> outputs);

/// A destination without data stands for fresh memory.
Explanation explain_outputs(std::span<const Output> outputs, const Hints& hints);

struct NestSummary {
  /// For each loop: its extent, the destination's stride, and each operand's.
  Extents loops;
  std::size_t operands;
  const Token* formula;
  const char* scalar_function;
  Index element_bytes;
  Index lanes;
  std::int64_t target;
  bool has_stages;
};

Explanation explain_constant_nest(const NestSummary& nest);

Hints tune_outputs(std::span<const Output> outputs);

/// The calls of one assignment, with the memory that they need.
class Recording;

/// `expressions` keeps alive all that `outputs` point to.
std::shared_ptr<Recording> record_outputs(std::span<const Output> outputs, const Hints& hints,
                                          std::shared_ptr<const void> expressions);
void replay(Recording& recording);
Explanation explanation_of(const Recording* recording);

}  // namespace detail
}  // namespace pleat
