#pragma once

// How stages make one another.

#include "graph/body.hpp"

namespace pleat::detail {

struct BodyRequest {
  Operation operation;
  Index element_bytes;
  /// Each has `sizes`.
  std::span<const Source* const> operands;
  Extents sizes;
  AxisSet taps = 0;
  /// Axes that must stay one loop each.
  AxisSet unsplittable = 0;
  std::size_t most_loops = max_axes;
};

struct ResolvedBody {
  Body body;
  /// The innermost loop of each axis.
  std::array<std::size_t, max_axes> loop_of_axis;
};

/// Pushes the loops through the moves of every operand. Loops are split where that makes a reshape
/// affine; a reshape that no split resolves becomes a stage.
ResolvedBody resolve(Graph& graph, const BodyRequest& request);

/// The same for a table from the planner, which `folding` folds unless it is null.
ResolvedBody resolve(Graph& graph, const Fused& fused, const Folding* folding, AxisSet taps,
                     AxisSet unsplittable = 0, std::size_t most_loops = max_axes);

/// A stage that runs `body`, with one axis for each of its output loops.
Stage& body_stage(Graph& graph, const Body& body, Identity identity, bool costly);

/// A stage with the values of `source`, whose axes may be a finer cut of the source's.
const Stage& refined_stage(Graph& graph, const Source& source);

/// A stage with the values of `source` and these sizes, each a product of the source's next ones.
const Stage& regrouped_stage(Graph& graph, const Source& source, Extents sizes);

inline const Stage& stage_of(Graph& graph, const Source& source) {
  return regrouped_stage(graph, source, source.sizes);
}

/// Like `stage_of`, for a reader that needs all the values in memory at once.
const Stage& stored_stage(Graph& graph, const Source& source, const char* reason);

/// The values of `source`, by way of a temporary.
const Source& stored_copy(Graph& graph, const Source& source, const char* reason);

/// A fold over a window along `axis`, in time that hardly depends on the window's size.
const Stage& sliding_stage(Graph& graph, const Stage& input, const Reducer& reducer,
                           std::size_t axis, Index size, Index step, Identity identity,
                           bool costly);

/// A stage, and where the whole of it goes.
struct Target {
  const Stage* stage;
  Placement to;
};

/// Writes every target, in the tiles of the first. It leaves alone the placement that it is given.
const Stage& together_stage(Graph& graph, std::span<const Target> targets);

/// For each of `fine`, the axis of `coarse` of which it is a part. False if the cuts disagree.
bool match_axes(Extents coarse, Extents fine, std::span<std::size_t> owners);

/// `to`, which places an array of sizes `coarse`, for the same array with the sizes `fine`.
Placement refine(const Placement& to, Extents coarse, Extents fine);

}  // namespace pleat::detail
