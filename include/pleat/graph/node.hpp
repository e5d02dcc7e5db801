#pragma once

// Where an expression's type ends. A node is an immutable value of the graph that `src/` builds,
// differentiates and schedules; to the formula that reads it, it is one operand.

#include <pleat/core/buffer.hpp>
#include <pleat/core/element_type.hpp>
#include <pleat/geometry/affine.hpp>
#include <pleat/kernel/abi.hpp>

namespace pleat::detail {

struct Node;
using Handle = Shared<Node>;

Extents sizes_of(const Handle& node);

/// Strides count elements.
struct MemoryRef {
  const void* data;
  Index element_bytes;
  Extents sizes;
  const Index* strides;
};

/// One operand of a kernel: a node, or memory. It broadcasts to the kernel's sizes.
struct OperandRef {
  const Handle* node = nullptr;
  MemoryRef memory = {};
  Encoding encoding = {};
  /// What keeps the memory alive, if it is not `held`.
  const Owner* owner = nullptr;
  /// The array around `memory`, if that lies in the formula itself.
  std::span<const std::byte> held = {};
};

/// What the planner has compiled of a term.
struct Arithmetic {
  /// Null where the term is its one operand.
  const Kernel* kernel;
  ElementType type;
  /// The cotangent of one input of `map`, at the sizes of `map`, or null for zero. This member is
  /// null if no derivative was compiled.
  Handle (*pull)(const Handle& map, const Handle& cotangent, std::size_t input) = nullptr;
};

/// A formula, for code that is compiled once.
struct FormulaRef {
  const Arithmetic* arithmetic;
  std::span<const std::byte> scalars;
  /// Of the callables that the scalars point to, or null.
  const Owner* owner;
  std::span<const OperandRef> operands;
  Extents sizes;
};

/// A kernel that sums a product together with the arithmetic of some factors.
struct FusedProduct {
  const Kernel* kernel = nullptr;
  /// A bit for each factor that it computes.
  std::uint64_t factors = 0;
};

/// A fold that carries several values, and gives one.
enum class Statistic : std::uint8_t { mean, variance, deviation, first_maximum, first_minimum };

/// `a * b`, with its sums and all its derivatives.
extern const Arithmetic float_product;
extern const Arithmetic double_product;

/// Sets the strides of `memory`, broadcast to `from` and then moved. Returns the first element.
const void* move_memory(const char* operation, const MemoryRef& memory, Extents from, MoveRef move,
                        std::span<Index> strides);

/// Keeps both alive.
Owner both_owners(const Owner& a, const Owner& b);

/// Each function here checks its arguments, and fails in the name of `operation`.
namespace nodes {

Handle constant(ElementType type, const void* value, Extents sizes);
Handle operand(const OperandRef& operand);
Handle map(const FormulaRef& formula);
/// `formula` at the least sizes that its operands allow. Its own sizes are ignored.
Handle factor(const FormulaRef& formula);
Handle product(const Arithmetic& arithmetic, const Handle& a, const Handle& b, Extents sizes,
               const FusedProduct& fused = {});

Handle broadcast(const Handle& input, Extents sizes);
Handle move(const char* operation, const Handle& input, MoveRef move);
Handle reshape(const char* operation, const Handle& input, Extents sizes);

/// The result takes any `sizes` that hold it.
Handle reduce(const char* operation, const Handle& input, FoldKind fold, AxisSet axes,
              Extents sizes);
/// A variance divides by the count less `correction`. The place of an extreme counts row-major.
Handle summarize(const char* operation, const Handle& input, Statistic statistic, AxisSet axes,
                 Extents sizes, double correction = 0);
Handle softmax(const Handle& scores, AxisSet axes);
Handle arange(Index count);
Handle index_select(const Handle& input, Index dim, Extents indices);
Handle cat(std::span<const Handle> parts, Index dim);
Handle stack(std::span<const Handle> parts, Index dim);
Handle materialize(const Handle& input);
Handle detach(const Handle& input);

}  // namespace nodes
}  // namespace pleat::detail
