#pragma once

// What the gather and the scatter have in common.

#include "graph/indexing.hpp"
#include "stages/build.hpp"
#include "stages/tile_input.hpp"

namespace pleat::detail {

/// The indices of a gather or a scatter, and what they count.
struct Indexing {
  const Source& indices;
  ElementType type;
  std::size_t axis;
  IndexRule rule;
  /// The indices themselves, if the node lists them. They then vary along `axis` alone.
  Extents known = {};
};

const Source& add_gather(Pipeline& pipeline, const Source& table, const Indexing& indexing,
                         const void* fill, Result result);
/// The indices are the values to find.
const Source& add_search(Pipeline& pipeline, const Source& sorted, const Indexing& indexing,
                         Result result);
const Source& add_scatter(Pipeline& pipeline, const Source& base, const Indexing& indexing,
                          const Source& source, ElementType type, Result result);

/// A stage without values, whose pass throws if one of `indices` is outside `extent`; or null, if
/// none can be refused. A stage that lists it as an input runs after it.
const Stage* check_stage(Pipeline& pipeline, const Stage& indices, const Indexing& indexing,
                         Index extent);

/// The box of `stage` that `region` reads, where an axis of one element is repeated.
inline Region broadcast_box(const Stage& stage, Region region) {
  for (std::size_t axis = 0; axis != region.rank; ++axis) {
    if (stage.sizes[axis] == 1) region.set(axis, 0, 1);
  }
  return region;
}

inline Placement repeated(const Stage& stage, Placement placement) {
  for (std::size_t axis = 0; axis != stage.sizes.size(); ++axis) {
    if (stage.sizes[axis] == 1) placement.stride[axis] = 0;
  }
  return placement;
}

inline IndexedNest indexed_nest(const Region& region, const Placement& values,
                                const Placement& indices, const Placement& table,
                                const std::array<Index, 3>& element_bytes) {
  IndexedNest nest{3, 0, {values.data, indices.data, table.data}, element_bytes, {}};
  for (std::size_t axis = 0; axis != region.rank; ++axis)
    nest.add(
        {region.extent[axis], {values.stride[axis], indices.stride[axis], table.stride[axis]}});
  return nest;
}

/// How many indices one call takes, of which `buffered` are computed into tiles.
inline Index indices_a_tile(const Worker& worker, std::span<const Input> inputs) {
  Index count = Index{1} << 17U;
  for (const Input& input : inputs) {
    if (input.buffered && !worker.in_memory(*input.stage))
      count = std::min({count, Index{1} << 14U, worker.capacity() / input.stage->element_bytes});
  }
  return count;
}

}  // namespace pleat::detail
