#pragma once

// The scheduler's entry points.

#include <pleat/plan/explanation.hpp>
#include <pleat/plan/hints.hpp>
#include <pleat/plan/table.hpp>

namespace pleat::detail {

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

}  // namespace pleat::detail
