#pragma once

// Work on whole lines. One kind of node and one stage serve every routine.

#include "graph/node.hpp"
#include "loops/line_tile.hpp"

namespace pleat::detail {

/// It is immutable, and several threads may run it at once.
class LineRoutine {
 public:
  LineRoutine(const LineRoutine&) = delete;
  LineRoutine& operator=(const LineRoutine&) = delete;
  virtual ~LineRoutine() = default;

  virtual void run(const LineTile& tile) const = 0;
  /// The cotangent of the input of `node`, whose own is `g`.
  virtual Handle pull(const Handle& node, const Handle& g) const = 0;

  const char* name;
  /// Its operations for each element that it reads.
  double cost;
  /// What it needs beyond `LineTile::least_workspace`, for each element or result of one line.
  Index workspace_an_element;
  /// The same where lines overlap.
  Index sliding_workspace_an_element;
  const char* lane_by_lane = nullptr;

 protected:
  LineRoutine(const char* what, double operations, Index workspace)
      : name(what),
        cost(operations),
        workspace_an_element(workspace),
        sliding_workspace_an_element(workspace) {}
};

inline const LineRoutine& routine_of(const Node& node) {
  return *static_cast<const LineRoutine*>(node.owner.get());
}

/// The axis along which the results of a line lie.
inline std::size_t result_axis(AxisSet axes) {
  return axes == 0 ? 0 : static_cast<std::size_t>(std::bit_width(axes)) - 1;
}

struct LineShape {
  /// Those of one line. There is at least one.
  AxisSet axes;
  Index results;
  ElementType result_type;
};

namespace nodes {

/// The result keeps the rank. Routines of one name must do the same if their `settings` are equal.
inline Handle lines(const std::shared_ptr<const LineRoutine>& routine, const Handle& input,
                    const LineShape& shape, std::initializer_list<Index> settings) {
  Dims sizes = input->sizes;
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    if (contains(shape.axes, axis)) sizes[axis] = 1;
  }
  sizes[result_axis(shape.axes)] = shape.results;
  check_sizes(routine->name, sizes, shape.result_type.bytes);
  // A broadcast can make a line any length, and the workspaces of all threads must add up.
  constexpr Index longest = Index{1} << 42U;
  const Index length =
      volume(sizes) == 0 ? 0 : volume(input->sizes) / (volume(sizes) / shape.results);
  if (const Index most = std::max(length, shape.results); most > longest)
    fail(routine->name, {"a line of ", most, " elements is too long for any memory"});
  Dims numbers{reinterpret_cast<Index>(routine->name)};
  numbers.append(settings);
  return make_node({NodeKind::lines, shape.result_type, sizes, FoldKind::none, shape.axes},
                   {&input, 1}, std::as_bytes(Extents(numbers)), routine);
}

}  // namespace nodes
}  // namespace pleat::detail
