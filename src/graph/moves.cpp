// The nodes that only rearrange elements: moves and joins.

#include "graph/node.hpp"

namespace pleat::detail::nodes {
namespace {

Handle join(const char* operation, std::span<const Handle> parts, Index dim) {
  if (parts.empty()) fail(operation, {"there must be at least one part"});
  Dims sizes = parts[0]->sizes;
  const std::size_t axis = wrap_axis(operation, dim, sizes.size());
  for (const Handle& part : parts.subspan(1)) {
    for (std::size_t a = 0; a != sizes.size(); ++a) {
      if (a != axis && part->sizes[a] != sizes[a]) {
        fail(operation, {"a part has sizes ", Extents(part->sizes), ", but dim ", a,
                         " must have the first part's extent ", sizes[a]});
      }
    }
    sizes[axis] = checked_index(operation, WideIndex{sizes[axis]} + part->sizes[axis]);
  }
  const ElementType type = parts[0]->type;
  check_sizes(operation, sizes, type.bytes);
  if (parts.size() == 1) return parts[0];
  return make_node({NodeKind::join, type, sizes, FoldKind::none, axis_bit(axis)}, parts);
}

/// Joins those of the runs that are not empty, or else the last.
Handle join_runs(const char* operation, std::size_t axis, std::initializer_list<Handle> runs) {
  std::array<Handle, 3> parts;
  auto* end = std::copy_if(runs.begin(), runs.end(), parts.begin(),
                           [axis](const Handle& run) { return run->sizes[axis] != 0; });
  if (end == parts.begin()) return runs.end()[-1];
  return join(operation, {parts.begin(), end}, static_cast<Index>(axis));
}

/// The amounts are not negative.
Handle bordered(const char* operation, const Handle& input, std::size_t axis, Index before,
                Index after, border mode) {
  const Index extent = input->sizes[axis];
  const auto with_runs = [&](const char* name, Index most, Index left, Index right, Index step) {
    if (before == 0 && after == 0) return input;
    if (before > most || after > most) {
      fail(operation, {name, " padding of ", before, " before and ", after,
                       " after is too much for dim ", axis, " of ", Extents(input->sizes)});
    }
    return join_runs(operation, axis,
                     {narrow(operation, input, axis, left, before, step), input,
                      narrow(operation, input, axis, right, after, step)});
  };
  switch (mode) {
    case border::reflect:
      return with_runs("reflect", extent - 1, before, extent - 2, -1);
    case border::replicate:
      return with_runs("replicate", extent == 0 ? 0 : max_index, 0, extent - 1, 0);
    case border::circular:
      return with_runs("circular", extent, extent - before, 0, 1);
    case border::symmetric:
      if (extent != 0 && greatest(before, after) > extent)
        return mirrored(operation, input, axis, before, after);
      return with_runs("symmetric", extent, before - 1, extent - 1, -1);
  }
  fail(operation, {"the border mode is not one of reflect, replicate, circular and symmetric"});
}

/// Removes what the negative ones among the amounts ask for.
Handle cropped(const Handle& input, std::size_t axis, Index before, Index after) {
  const WideIndex first = before < 0 ? -WideIndex{before} : 0;
  const WideIndex length = input->sizes[axis] - first + (after < 0 ? after : 0);
  if (length < 0) {
    fail("pad", {"amounts ", before, " and ", after, " crop more than dim ", axis, " of ",
                 Extents(input->sizes), " holds"});
  }
  return narrow("pad", input, axis, static_cast<Index>(first), static_cast<Index>(length));
}

}  // namespace

Handle move(const char* operation, const Handle& input, MoveRef move) {
  check_sizes(operation, move.sizes, input->type.bytes);
  return make_node({NodeKind::move, input->type, move.sizes}, input, move.source);
}

Handle broadcast(const Handle& input, Extents sizes) {
  if (same(input->sizes, sizes)) return input;
  AnyMove repeat(sizes, input->sizes.size());
  repeat_axes(repeat.slots(), input->sizes);
  return move("expand", input, repeat.ref());
}

Handle narrow(const char* operation, const Handle& input, std::size_t axis, Index origin,
              Index count, Index step) {
  if (count == input->sizes[axis] && origin == 0 && step == 1) return input;
  AnyMove range(input->sizes, input->sizes.size());
  take_range(range.slots(), input->sizes, axis, origin, count, step);
  return move(operation, input, range.ref());
}

Handle reshape(const char* operation, const Handle& input, Extents sizes) {
  check_sizes(operation, sizes, input->type.bytes);
  const Handle& source = input->kind == NodeKind::reshape ? input->inputs[0] : input;
  if (same(source->sizes, sizes)) return source;
  return make_node({NodeKind::reshape, source->type, sizes}, source);
}

Handle embed(const char* operation, const Handle& input, Coordinates source, Extents sizes,
             const Handle& fill) {
  check_sizes(operation, sizes, input->type.bytes);
  return make_node({NodeKind::embed, input->type, sizes}, std::array{input, fill},
                   std::as_bytes(source));
}

Handle cat(std::span<const Handle> parts, Index dim) { return join("cat", parts, dim); }

Handle stack(std::span<const Handle> parts, Index dim) {
  NodeVector<Handle> slices;
  slices.reserve(parts.size());
  for (const Handle& part : parts) {
    const std::size_t rank = part->sizes.size();
    AnyMove slice(rank + 1, rank);
    keep_axes(slice.slots(), part->sizes, wrap_axis("stack", dim, rank + 1));
    slices.push_back(move("stack", part, slice.ref()));
  }
  return join("stack", slices, dim);
}

Handle grow(const char* operation, const Handle& input, Extents before, Extents after,
            Padding padding) {
  const std::size_t rank = input->sizes.size();
  if (padding.value == nullptr) {
    Handle result = input;
    for (std::size_t axis = rank; axis-- != 0;)
      result = bordered(operation, result, axis, before[axis], after[axis], padding.mode);
    return result;
  }
  Dims sizes = input->sizes;
  for (std::size_t axis = 0; axis != rank; ++axis)
    sizes[axis] = checked_index(operation, WideIndex{sizes[axis]} + before[axis] + after[axis]);
  if (same(sizes, input->sizes)) return input;
  AnyMove inside(rank, rank);
  take_box(inside.slots(), before, input->sizes);
  return embed(operation, input, inside.source, sizes, constant(input->type, padding.value, {}));
}

Handle pad(const Handle& input, Index dim, Index before, Index after, Padding padding) {
  const std::size_t rank = input->sizes.size();
  const std::size_t axis = wrap_axis("pad", dim, rank);
  Dims added_before(rank);
  Dims added_after(rank);
  added_before[axis] = greatest(before, 0);
  added_after[axis] = greatest(after, 0);
  // A circular border wraps what the crop leaves; the others read the uncropped axis.
  if (padding.value != nullptr || padding.mode == border::circular)
    return grow("pad", cropped(input, axis, before, after), added_before, added_after, padding);
  return cropped(grow("pad", input, added_before, added_after, padding), axis, before, after);
}

Handle roll(const Handle& input, Index shift, Index dim) {
  const std::size_t axis = wrap_axis("roll", dim, input->sizes.size());
  const Index extent = input->sizes[axis];
  const Index turn = extent == 0 ? 0 : shift % extent;
  const Index wrapped = turn < 0 ? turn + extent : turn;
  return join_runs("roll", axis,
                   {narrow("roll", input, axis, extent - wrapped, wrapped),
                    narrow("roll", input, axis, 0, extent - wrapped)});
}

}  // namespace pleat::detail::nodes
