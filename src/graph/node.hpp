#pragma once

#include <pleat/graph/windows.hpp>

#include "graph/dims.hpp"
#include "graph/node_memory.hpp"

namespace pleat::detail {

/// Each says what its `parameters` are.
enum class NodeKind : std::uint8_t {
  /// The address, and then the strides.
  memory,
  /// The value.
  constant,
  /// A kernel over its inputs, which broadcast. The scalars, or for a product, its
  /// `FusedProduct` if it has one.
  map,
  /// The `Coordinate`s.
  move,
  reshape,
  /// The adjoint of a move without windows: the first input lands where the `Coordinate`s read, and
  /// the second, a constant, elsewhere.
  embed,
  join,
  reduce,
  /// The adjoint of windows. The `WindowAxis`es.
  merge,
  /// A `StatisticChoice`.
  summary,
  /// See `scan_of`.
  scan,
  /// What tells its `LineRoutine`, which is its owner, from others.
  lines,
  arange,
  /// A `RandomStream`.
  random,
  /// The elements, in row-major order.
  list,
  /// Of a table, indices and a constant fill. An `IndexRule`.
  gather,
  /// Of what it adds to, indices and a source. An `IndexRule`.
  scatter,
  /// Of a sorted table and the values to find.
  search,
  /// Linear, over the last two axes. An `Index` that is 1 if the corners are aligned.
  resize,
  /// Of pictures, the two coordinates and a constant fill. An `IndexRule`.
  warp,
  materialize,
  /// The values of its first input, which are the softmax of its second.
  softmax,

  // The rest have the values of their first input, and only steer gradients.
  /// A number that is higher than those of all before it.
  variable,
  detach,
  /// Then come some inputs of that value, and the slope by each.
  sloped
};

struct StatisticChoice {
  Index statistic;
  /// The bits of a `double`.
  std::uint64_t correction;
};

/// What tells one node from another, but for its inputs and parameters.
struct NodeHead {
  NodeKind kind;
  ElementType type;
  Dims sizes;
  FoldKind fold = FoldKind::none;
  /// Those that it folds, or the one that it runs along.
  AxisSet axes = 0;
  const Arithmetic* arithmetic = nullptr;
};

struct Node : NodeHead {
  Node(const NodeHead& head, std::span<const Handle> from, std::span<const std::byte> bytes,
       Owner keeper);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  /// A long chain is released in a loop, not by recursion.
  ~Node();

  std::size_t axis() const { return static_cast<std::size_t>(std::countr_zero(axes)); }
  bool only_steers_gradients() const { return kind >= NodeKind::variable; }

  template <class T>
  std::span<const T> parameters_as() const {
    return {reinterpret_cast<const T*>(parameters.data()), parameters.size() / sizeof(T)};
  }

  NodeVector<Handle> inputs;
  NodeVector<std::byte> parameters;
  /// Of the memory, or of the callables of a map.
  Owner owner;
  /// The highest number of a variable that it reads or is, or 0.
  std::uint64_t newest_variable = 0;

 private:
  mutable Handle next_to_release_;
};

Handle make_node(const NodeHead& head, std::span<const Handle> inputs,
                 std::span<const std::byte> parameters = {}, Owner owner = nullptr);

template <class T>
Handle make_node(const NodeHead& head, const Handle& input, std::span<const T> parameters) {
  static_assert(std::has_unique_object_representations_v<T>);
  return make_node(head, {&input, 1}, std::as_bytes(parameters));
}

inline Handle make_node(const NodeHead& head, const Handle& input) {
  return make_node(head, {&input, 1});
}

/// The nodes that only the library builds.
namespace nodes {

Handle zeros(ElementType type, Extents sizes);
/// A kernel without scalars, at the broadcast of its inputs' sizes.
Handle apply(const Arithmetic& arithmetic, std::initializer_list<Handle> inputs);
Handle narrow(const char* operation, const Handle& input, std::size_t axis, Index origin,
              Index count, Index step = 1);
/// The adjoint of the move `source` from an array of `sizes`, with the constant `fill` elsewhere.
Handle embed(const char* operation, const Handle& input, Coordinates source, Extents sizes,
             const Handle& fill);
/// Adds `before` and `after` cells to each axis.
Handle grow(const char* operation, const Handle& input, Extents before, Extents after,
            Padding padding);
/// A symmetric border of any width, on an axis that is not empty.
Handle mirrored(const char* operation, const Handle& input, std::size_t axis, Index before,
                Index after);
/// Pads `input` as far as the windows reach, and takes them.
Handle windowed(const char* operation, const Handle& input, WindowAxes axes, Padding padding);

}  // namespace nodes

inline bool is_product(const Kernel* kernel) {
  return kernel == float_product.kernel || kernel == double_product.kernel;
}

/// The broadcast of their sizes.
Dims common_sizes(std::span<const Handle> inputs);

/// The axes of `window` on the last of `sizes`, once it is checked.
PerAxisList<WindowAxis> settled(const char* operation, Extents sizes, const WindowFields& window);

/// The sizes of those windows.
Dims sizes_of_windows(Extents sizes, WindowAxes axes);

}  // namespace pleat::detail
