#pragma once

// How stages make one another.

#include <pleat/geometry/window.hpp>

#include "graph/node.hpp"
#include "run/body.hpp"

namespace pleat::detail {

/// A kernel and what it reads.
struct Call {
  /// Null where the term is its one operand.
  const Kernel* kernel;
  std::span<const std::byte> scalars;
  /// Each has `sizes`.
  std::span<const Source*> operands;
  Extents sizes;
  Index element_bytes;
  /// A bit for each seam whose value stands in the place of each of its operands.
  std::uint32_t given_seams = 0;
  /// A bit for each operand that nothing else reads.
  std::uint32_t sole_operands = 0;
};

const Source& add_map(Pipeline& pipeline, const Call& call);
/// The same, with each value computed once however often moves repeat it.
const Source& add_compact_map(Pipeline& pipeline, const Call& call);
const Source& add_copy(Pipeline& pipeline, const Source& input);
const Source& add_materialized(Pipeline& pipeline, const Source& input);
const Source& add_iota(Pipeline& pipeline, Result result);
const Source& add_reduce(Pipeline& pipeline, const Call& body, Folding folding, AxisSet axes,
                         Result result);
/// With `reads_alone`, nothing else reads the taps.
const Source& add_merge(Pipeline& pipeline, const Call& body, Folding folding, WindowAxes axes,
                        bool reads_alone, Result result);
/// Whether a softmax is long enough for `add_attention`.
bool may_attend(Extents scores, AxisSet axes);
/// Sums a product whose first operand reads `scores`, as if it read their softmax along `axis`.
/// Null unless the sum runs along just that axis.
const Source* add_attention(Pipeline& pipeline, const Call& product, const Stage& scores,
                            std::size_t axis, Folding folding, AxisSet axes, Result result);
const Source& add_summary(Pipeline& pipeline, const Source& input, const Summary& summary,
                          AxisSet axes, Result result);
const Source& add_embed(Pipeline& pipeline, const Source& input, Coordinates source,
                        const void* fill, Result result);
const Source& add_join(Pipeline& pipeline, std::span<const Source* const> parts, std::size_t axis,
                       Result result);
const Source& add_scan(Pipeline& pipeline, const Node& node, std::span<const Source* const> inputs,
                       Result result);
const Source& add_lines(Pipeline& pipeline, const Node& node, const Source& input, Result result);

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
ResolvedBody resolve(Pipeline& pipeline, const BodyRequest& request);

/// The same for a call, which `folding` folds unless it is null.
ResolvedBody resolve(Pipeline& pipeline, const Call& call, const Folding* folding, AxisSet taps,
                     AxisSet unsplittable = 0, std::size_t most_loops = max_axes);

/// A stage that runs `body`, with one axis for each of its output loops.
Stage& body_stage(Pipeline& pipeline, const Body& body, Identity identity, bool costly);

/// A stage with the values of `source`, whose axes may be a finer cut of the source's.
const Stage& refined_stage(Pipeline& pipeline, const Source& source);

/// A stage with the values of `source` and these sizes, each a product of the source's next ones.
const Stage& regrouped_stage(Pipeline& pipeline, const Source& source, Extents sizes);

inline const Stage& stage_of(Pipeline& pipeline, const Source& source) {
  return regrouped_stage(pipeline, source, source.sizes);
}

/// Like `stage_of`, for a reader that needs all the values in memory at once.
const Stage& stored_stage(Pipeline& pipeline, const Source& source, const char* reason);

/// The values of `source`, by way of a temporary.
const Source& stored_copy(Pipeline& pipeline, const Source& source, const char* reason);

/// A fold over a window along `axis`, in time that hardly depends on the window's size.
const Stage& long_window_stage(Pipeline& pipeline, const Stage& input, const Reducer& reducer,
                               std::size_t axis, Index size, Index step, Identity identity,
                               bool costly);

/// The same for a summary, whose windows are one step apart.
const Stage& rolling_stage(Pipeline& pipeline, const Stage& input, const Summary& summary,
                           std::size_t axis, Index size, Identity identity);

/// A stage, and where the whole of it goes.
struct Target {
  const Stage* stage;
  Placement to;
};

/// Writes every target, in the tiles of the first. It leaves alone the placement that it is given.
const Stage& together_stage(Pipeline& pipeline, std::span<const Target> targets);

/// For each of `fine`, the axis of `coarse` of which it is a part. False if the cuts disagree.
bool match_axes(Extents coarse, Extents fine, std::span<std::size_t> owners);

/// `to`, which places an array of sizes `coarse`, for the same array with the sizes `fine`.
Placement refine(const Placement& to, Extents coarse, Extents fine);

}  // namespace pleat::detail
