// Sources, and the moves on them. Moves on memory fold into its strides at once.

#include "run/source.hpp"

#include <cstring>
#include <pleat/geometry/strides.hpp>
#include <ranges>

namespace pleat::detail {
namespace {

const Source& strided(Pipeline& pipeline, const Source& base, Address data, Extents sizes,
                      std::span<Index> strides) {
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    if (sizes[axis] == 1) strides[axis] = 0;
  }
  return pipeline.make<Source>(
      Source{Source::Kind::memory, pipeline.keep(sizes), base.element_bytes, data, strides});
}

const Source& layered(Pipeline& pipeline, Source::Kind kind, const Source& input, Extents sizes,
                      std::span<const Coordinate> coordinates) {
  return pipeline.make<Source>(Source{.kind = kind,
                                      .sizes = pipeline.keep(sizes),
                                      .element_bytes = input.element_bytes,
                                      .input = &input,
                                      .coordinates = pipeline.keep(coordinates),
                                      .moves = input.moves + 1});
}

bool changes_nothing(const Source& input, Extents sizes, std::span<const Coordinate> coordinates) {
  if (!std::ranges::equal(input.sizes, sizes)) return false;
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    const Coordinate& c = coordinates[axis];
    if (sizes[axis] != 1 && (c.axis != axis || c.step != 1 || c.tap_step != 0)) return false;
  }
  return true;
}

const Source& moved(Pipeline& pipeline, const Source& input, Extents sizes,
                    std::span<const Coordinate> coordinates) {
  if (changes_nothing(input, sizes, coordinates)) return input;
  if (input.kind != Source::Kind::memory) {
    return layered(pipeline, Source::Kind::moved, input, sizes, coordinates);
  }
  const auto strides = pipeline.array<Index>(sizes.size());
  const Index offset = move_strides(coordinates, input.strides, strides);
  return strided(pipeline, input, advance(input.data, 1, offset), sizes, strides);
}

/// The same memory with the fewest axes, so that a reshape splits no loop needlessly.
const Source& coalesced(Pipeline& pipeline, const Source& memory) {
  BasicNest<1> nest;
  for (std::size_t axis = 0; axis != memory.sizes.size(); ++axis) {
    nest.add({memory.sizes[axis], {memory.strides[axis]}});
  }
  const std::size_t rank = merge_loops(nest.active(), 1);
  Axes sizes{};
  const auto strides = pipeline.array<Index>(rank);
  for (std::size_t axis = 0; axis != rank; ++axis) {
    sizes[axis] = nest.loops[axis].extent;
    strides[axis] = nest.loops[axis].stride[0];
  }
  return strided(pipeline, memory, memory.data, {sizes.data(), rank}, strides);
}

const Source& reshaped(Pipeline& pipeline, const Source& source, Extents sizes) {
  const Source& input = source.kind == Source::Kind::reshaped ? *source.input : source;
  if (std::ranges::equal(input.sizes, sizes)) return input;
  if (input.kind != Source::Kind::memory)
    return layered(pipeline, Source::Kind::reshaped, input, sizes, {});
  const auto strides = pipeline.array<Index>(sizes.size());
  if (view_strides(input.sizes, input.strides, sizes, strides)) {
    return strided(pipeline, input, input.data, sizes, strides);
  }
  return layered(pipeline, Source::Kind::reshaped, coalesced(pipeline, input), sizes, {});
}

}  // namespace

const void* Pipeline::keep_bytes(const void* bytes, std::size_t count) {
  if (count == 0) return nullptr;
  return std::memcpy(allocate(count, alignof(std::max_align_t)), bytes, count);
}

const Source& Pipeline::memory(const MemoryRef& memory) {
  const auto strides = array<Index>(memory.sizes.size());
  for (std::size_t axis = 0; axis != strides.size(); ++axis) {
    strides[axis] = wrapping_mul_add(memory.strides[axis], memory.element_bytes, 0);
  }
  const Source base{Source::Kind::memory, {}, memory.element_bytes};
  return strided(*this, base, address_of(memory.data), memory.sizes, strides);
}

const Source& Pipeline::constant(const void* value, Index element_bytes, Extents sizes) {
  static constexpr Axes zeros{};
  if (value != nullptr) value = keep_bytes(value, static_cast<std::size_t>(element_bytes));
  return memory({value, element_bytes, sizes, zeros.data()});
}

const Source& Pipeline::source(const Stage& stage, Extents sizes) {
  const Source& plain = make<Source>(Source{.kind = Source::Kind::stage,
                                            .sizes = stage.sizes,
                                            .element_bytes = stage.element_bytes,
                                            .stage = &stage});
  return reshaped(*this, plain, sizes);
}

const Source& add_move(Pipeline& pipeline, const Source& input, MoveRef move) {
  if (volume(move.sizes) == 0) return pipeline.empty(input.element_bytes, move.sizes);
  return moved(pipeline, input, move.sizes, move.source);
}

const Source& add_broadcast(Pipeline& pipeline, const Source& input, Extents sizes) {
  std::array<Coordinate, max_axes> coordinates{};
  const std::size_t rank = input.sizes.size();
  for (std::size_t axis = 0; axis != rank; ++axis) {
    if (input.sizes[axis] != 1) coordinates[axis] = along(sizes.size() - rank + axis);
  }
  return add_move(pipeline, input, {sizes, std::span(coordinates).first(rank)});
}

const Source& add_reshape(Pipeline& pipeline, const Source& input, Extents sizes) {
  if (volume(sizes) == 0) return pipeline.empty(input.element_bytes, sizes);
  return reshaped(pipeline, input, sizes);
}

const Source& add_box(Pipeline& pipeline, const Source& input, Extents origin, Extents sizes) {
  std::array<Coordinate, max_rank> box{};
  for (std::size_t axis = 0; axis != origin.size(); ++axis) box[axis] = along(axis, origin[axis]);
  return add_move(pipeline, input, {sizes, std::span(box).first(sizes.size())});
}

}  // namespace pleat::detail
