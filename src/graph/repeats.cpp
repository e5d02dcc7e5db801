#include <pleat/graph/repeats.hpp>

#include "graph/node.hpp"

namespace pleat::detail::nodes {
namespace {

/// Repeats along a new axis at `gap`, and merges that with `axis`, its neighbour.
Handle repeated(const char* operation, const Handle& input, std::size_t axis, std::size_t gap,
                Index count) {
  require_at_least(operation, "a count", count, 0);
  if (count == 1) return input;
  Dims sizes = input->sizes;
  sizes[axis] = checked_index(operation, WideIndex{sizes[axis]} * count);
  if (sizes.size() == max_rank) fail(operation, {"repeating takes at most 11 axes"});
  AnyMove copies(sizes.size() + 1, sizes.size());
  keep_axes(copies.slots(), input->sizes, gap);
  copies.sizes[gap] = count;
  return reshape(operation, move(operation, input, copies.ref()), sizes);
}

}  // namespace

Handle tile(const Handle& input, Extents counts) {
  const std::size_t rank = std::max(input->sizes.size(), counts.size());
  Handle result = broadcast(input, joined({Dims(rank - input->sizes.size(), 1), input->sizes}));
  for (std::size_t axis = rank - counts.size(); const Index count : counts) {
    result = repeated("tile", result, axis, axis, count);
    ++axis;
  }
  return result;
}

Handle repeat_interleave(const Handle& input, Index count, Index dim) {
  const std::size_t axis = wrap_axis("repeat_interleave", dim, input->sizes.size());
  return repeated("repeat_interleave", input, axis, axis + 1, count);
}

Handle mirrored(const char* operation, const Handle& input, std::size_t axis, Index before,
                Index after) {
  const Index extent = input->sizes[axis];
  const Index length = checked_index(operation, WideIndex{extent} + before + after);
  const Index period = checked_index(operation, WideIndex{extent} * 2);
  const Index first = (period - before % period) % period;
  const Handle both = cat(std::array{input, narrow(operation, input, axis, extent - 1, extent, -1)},
                          static_cast<Index>(axis));
  const Index periods = ceil_div(checked_index(operation, WideIndex{first} + length), period);
  return narrow(operation, repeated(operation, both, axis, axis, periods), axis, first, length);
}

Handle pad(const Handle& input, Extents amounts, Padding padding) {
  const std::size_t rank = input->sizes.size();
  Handle result = input;
  Dims before(rank);
  Dims after(rank);
  for (std::size_t k = 0; k != amounts.size(); k += 2) {
    const std::size_t axis = rank - 1 - k / 2;
    // A value fills around all the axes in one stage.
    if (padding.value != nullptr) {
      before[axis] = greatest(amounts[k], 0);
      after[axis] = greatest(amounts[k + 1], 0);
    }
    result = pad(result, static_cast<Index>(axis), amounts[k] - before[axis],
                 amounts[k + 1] - after[axis], padding);
  }
  return grow("pad", result, before, after, padding);
}

}  // namespace pleat::detail::nodes
