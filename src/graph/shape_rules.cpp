// The shape rules of `geometry/`, compiled once for every rank.

#include <pleat/geometry/moves.hpp>
#include <pleat/geometry/reduction.hpp>
#include <pleat/geometry/strides.hpp>
#include <pleat/graph/node.hpp>

#include "graph/dims.hpp"

namespace pleat::detail {
namespace rule {

template <class Rule, class... Indices>
void run(MoveSlots move, Extents sizes, Indices... arguments) {
  Rule::apply(move, sizes, arguments...);
}

template <class Rule>
void run_list(MoveSlots move, Extents sizes, Extents arguments) {
  Rule::apply_list(move, sizes, arguments);
}

template void run<Narrow>(MoveSlots, Extents, Index, Index, Index);
template void run<Slice>(MoveSlots, Extents, Index, Index, Index, Index);
template void run<Select>(MoveSlots, Extents, Index, Index);
template void run<Squeeze>(MoveSlots, Extents, Index);
template void run<Unsqueeze>(MoveSlots, Extents, Index);
template void run<Flip>(MoveSlots, Extents, Index);
template void run<Transpose>(MoveSlots, Extents, Index, Index);
template void run<Movedim>(MoveSlots, Extents, Index, Index);
template void run<Diagonal>(MoveSlots, Extents, Index, Index, Index);
template void run<Unfold>(MoveSlots, Extents, Index, Index, Index);
template void run_list<Permute>(MoveSlots, Extents, Extents);
template void run_list<Expand>(MoveSlots, Extents, Extents);

}  // namespace rule

void check_array(const char* operation, Extents sizes, Index element_bytes) {
  check_sizes(operation, sizes, element_bytes);
}

void refuse_index(Index index, Extents sizes, std::size_t axis) {
  fail("element", {"index ", index, " is out of range for dim ", axis, " of ", sizes});
}

void refuse_broadcast(const char* operation, Extents a, Extents b) {
  fail(operation, {"sizes ", a, " and ", b, " do not broadcast"});
}

void broadcast_sizes(const char* operation, std::span<Index> sizes, Index element_bytes,
                     std::initializer_list<Extents> shapes) {
  std::fill(sizes.begin(), sizes.end(), 1);
  for (const Extents* shape = shapes.begin(); shape != shapes.end(); ++shape) {
    if (broadcast_into(sizes, *shape)) continue;
    for (const Extents earlier : std::span(shapes.begin(), shape)) {
      Dims both(sizes.size(), 1);
      if (!broadcast_into(both, earlier) || !broadcast_into(both, *shape))
        refuse_broadcast(operation, earlier, *shape);
    }
  }
  check_sizes(operation, sizes, element_bytes);
}

void infer_extent(const char* operation, Extents sizes, std::span<Index> target) {
  const Index count = volume(sizes);
  const auto unknown = std::find(target.begin(), target.end(), -1);
  const Dims given(Extents{target});
  if (unknown != target.end()) {
    if (std::count(unknown, target.end(), -1) > 1)
      fail(operation, {"sizes ", Extents(given), " have more than one -1"});
    *unknown = 1;
  }
  check_sizes(operation, target);
  if (unknown != target.end()) {
    if (volume(target) == 0)
      fail(operation, {"the -1 in sizes ", Extents(given), " could be any extent"});
    *unknown = count / volume(target);
  }
  if (volume(target) != count)
    fail(operation, {"sizes ", Extents(given), " do not hold the ", count, " elements of ", sizes});
}

void infer_view(Extents sizes, Extents strides, std::span<Index> target, std::span<Index> result) {
  infer_extent("view", sizes, target);
  set_row_major(target, result);
  if (volume(target) != 0 && !view_strides(sizes, strides, target, result)) {
    fail("view", {"sizes ", Extents(target), " cannot be a view of sizes ", sizes, " with strides ",
                  strides, "; use reshape"});
  }
}

ReducedAxes run_reduce_sizes(const char* operation, Extents sizes, Extents dims,
                             std::span<Index> result) {
  return reduce_sizes(operation, sizes, dims, result);
}

void check_matmul(Extents a, Extents b) {
  if (a.back() != b[batch_rank(b.size())])
    fail("matmul", {"sizes ", a, " and ", b, " differ along the summed axis"});
  Dims batch(batch_rank(std::max(a.size(), b.size())));
  broadcast_sizes("matmul", batch, 1,
                  {a.first(batch_rank(a.size())), b.first(batch_rank(b.size()))});
}

const void* move_memory(const char* operation, const MemoryRef& memory, Extents from, MoveRef move,
                        std::span<Index> strides) {
  check_sizes(operation, move.sizes, memory.element_bytes);
  const std::size_t rank = memory.sizes.size();
  Shape<max_rank> steps;
  for (std::size_t axis = 0; axis != rank; ++axis)
    steps[axis] = memory.sizes[axis] == from.last(rank)[axis] ? memory.strides[axis] : 0;
  const Index offset = move_strides(move.source, {steps.data(), rank}, strides);
  if (volume(move.sizes) == 0) return memory.data;
  return static_cast<const std::byte*>(memory.data) + offset * memory.element_bytes;
}

}  // namespace pleat::detail
