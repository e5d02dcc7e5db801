#pragma once

// The flat table that the planner hands to `src/`, and the calls that turn it into a graph of
// stages. No expression type crosses this line.

#include <memory>
#include <pleat/expr/primitives.hpp>
#include <pleat/kernel/abi.hpp>

namespace pleat::detail {

/// Owns the sources that are added to it.
class Graph;
/// An array that a kernel can read: memory or a stage, under any moves.
struct Source;

/// Strides count elements.
struct MemoryRef {
  const void* data;
  Index element_bytes;
  Extents sizes;
  const Index* strides;
};

struct MoveRef {
  enum class Kind : std::uint8_t { affine, broadcast, reshape };

  Kind kind;
  Extents sizes;
  /// Of an affine move.
  std::span<const Coordinate> source;
};

/// One read of a kernel. After its moves, it broadcasts to the kernel's sizes.
struct Operand {
  /// Null for memory.
  const Source& (*lower)(Graph&, const void* node);
  const void* node;
  MemoryRef memory;
  /// Outermost first.
  std::span<const MoveRef> moves;
};

/// A kernel and what it reads.
struct Fused {
  /// Null where `src/` has the kernel: a copy, or a fold of one operand or of a product of two.
  const Kernel* kernel;
  std::span<const std::byte> term;
  std::span<const Operand> operands;
  Extents sizes;
  Index element_bytes;
};

enum class FoldKind : std::uint8_t { sum, product, maximum, minimum };
enum class Accumulator : std::uint8_t {
  int32,
  int64,
  uint64,
  float32,
  float64,
  complex64,
  complex128
};

struct Folding {
  FoldKind kind;
  Accumulator type;
};

template <fn::Reducer Fn>
inline constexpr FoldKind fold_kind = std::same_as<Fn, fn::Add>        ? FoldKind::sum
                                      : std::same_as<Fn, fn::Multiply> ? FoldKind::product
                                      : std::same_as<Fn, fn::Maximum>  ? FoldKind::maximum
                                                                       : FoldKind::minimum;

template <class T>
inline constexpr Accumulator accumulator = std::same_as<T, std::int32_t>    ? Accumulator::int32
                                           : std::same_as<T, std::int64_t>  ? Accumulator::int64
                                           : std::same_as<T, std::uint64_t> ? Accumulator::uint64
                                           : std::same_as<T, float>         ? Accumulator::float32
                                           : std::same_as<T, double>        ? Accumulator::float64
                                           : sizeof(T) == 8                 ? Accumulator::complex64
                                                            : Accumulator::complex128;

/// The stage that a call adds.
struct Result {
  Identity identity;
  Extents sizes;
};

const Source& add_map(Graph& graph, const Fused& body);
const Source& add_move(Graph& graph, const Source& input, const MoveRef& move);
const Source& add_shared(Graph& graph, const Source& input, Identity identity, bool whole);
const Source& add_iota(Graph& graph, Result result);
const Source& add_reduce(Graph& graph, const Fused& body, Folding folding, AxisSet axes,
                         Result result);
const Source& add_merge(Graph& graph, const Fused& body, Folding folding,
                        std::span<const WindowAxis> axes, Result result);
const Source& add_locate(Graph& graph, const Source& input, Folding folding, std::size_t axis,
                         Result result);
const Source& add_embed(Graph& graph, const Source& input, std::span<const Coordinate> source,
                        const void* fill, Result result);
const Source& add_join(Graph& graph, std::span<const Source* const> parts, std::size_t axis,
                       Result result);
const Source& add_gather(Graph& graph, const Source& input, std::size_t axis, Extents indices,
                         Result result);
const Source& add_scatter(Graph& graph, const Source& input, Accumulator type, std::size_t axis,
                          Extents indices, Result result);
const Source& add_scan(Graph& graph, const Source& input, Accumulator type, std::size_t axis,
                       Result result);

/// Rises with each call, on all threads.
std::uint64_t next_box_number();

/// An expression that is lowered once and kept, so that nothing need know its type.
class Box {
 public:
  Box();
  Box(const Box&) = delete;
  Box& operator=(const Box&) = delete;
  virtual ~Box();

  const Source& source() const { return *source_; }

  /// Deletes a box. A long chain of them is deleted in a loop, not by recursion.
  static void release(const Box* box);

 protected:
  Graph& graph() { return *graph_; }
  void hold(const Source& lowered);

 private:
  std::unique_ptr<Graph> graph_;
  const Source* source_ = nullptr;
  mutable const Box* next_to_release_ = nullptr;
};

}  // namespace pleat::detail
