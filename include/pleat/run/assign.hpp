#pragma once

// The scheduler's entry points.

#include <pleat/graph/node.hpp>
#include <pleat/run/explanation.hpp>
#include <pleat/run/hints.hpp>

namespace pleat::detail {

/// A value, and the memory that it broadcasts to.
struct Output {
  MemoryRef destination;
  const Owner* owner;
  Handle value;
};

using Outputs = std::span<const Output>;

/// Refuses a destination that overlaps itself.
void check_destination(const MemoryRef& destination);

bool may_share_memory(const MemoryRef& a, const MemoryRef& b);

/// A formula that reads only memory takes nothing from the heap.
void assign_formula(const MemoryRef& destination, const FormulaRef& value);

/// Writes the box of `value` that starts at `origin` and has the destination's sizes.
void read_box(const MemoryRef& destination, const Handle& value, Extents origin);

/// Computes one element.
void read_formula(void* element, const FormulaRef& value, Extents index);

void assign_outputs(Outputs outputs, const Hints& hints);

/// A destination without data stands for fresh memory.
Explanation explain_outputs(Outputs outputs, const Hints& hints);

struct NestSummary {
  /// For each loop: its extent, the destination's stride, and each operand's.
  Extents loops;
  std::size_t operands;
  const Token* tokens;
  const char* scalar_function;
  Index element_bytes;
  Index lanes;
  std::int64_t target;
  bool has_stages;
};

Explanation explain_constant_nest(const NestSummary& nest);

Hints tune_outputs(Outputs outputs);

/// The calls of one assignment, with the memory that they need.
class Recording;

std::shared_ptr<Recording> record_outputs(Outputs outputs, const Hints& hints);
void replay(Recording& recording);
Explanation explanation_of(const Recording* recording);

}  // namespace pleat::detail
