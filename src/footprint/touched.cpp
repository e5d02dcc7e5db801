// From addresses back to coordinates.

#include "footprint/touched.hpp"

#include <bit>
#include <optional>

namespace pleat::detail {
namespace {

/// Takes the longest stride first, so it can miss an element where the axes interleave.
std::optional<Axes> coordinates_at(const Layout& array, Address address) {
  const std::size_t rank = array.extents.size();
  WideIndex rest = WideIndex{address} - array.data;
  std::array<std::size_t, max_axes> order{};
  for (std::size_t axis = 0; axis != rank; ++axis) {
    order[axis] = axis;
    if (array.strides[axis] < 0) rest -= WideIndex{array.strides[axis]} * (array.extents[axis] - 1);
  }
  const auto length = [&](std::size_t axis) { return magnitude(array.strides[axis]); };
  std::ranges::sort(std::span(order).first(rank), std::ranges::greater{}, length);
  Axes at{};
  for (const std::size_t axis : std::span(order).first(rank)) {
    if (length(axis) == 0) continue;
    if (rest < 0 || rest / length(axis) >= array.extents[axis]) return std::nullopt;
    const auto steps = static_cast<Index>(rest / length(axis));
    at[axis] = array.strides[axis] < 0 ? array.extents[axis] - 1 - steps : steps;
    rest %= length(axis);
  }
  return rest == 0 ? std::optional(at) : std::nullopt;
}

/// The exact answer, where each loop of `read` moves by fixed coordinates and stays in `array`.
std::optional<Region> affine_box(const Layout& array, const Layout& read) {
  if (read.element_bytes != array.element_bytes || may_overlap_itself(array)) return std::nullopt;
  const std::optional<Axes> start = coordinates_at(array, read.data);
  if (!start) return std::nullopt;
  Region box{array.extents.size(), *start, filled<max_axes>(1)};
  for (std::size_t i = 0; i != read.extents.size(); ++i) {
    if (read.extents[i] == 1) continue;
    const std::optional<Axes> next = coordinates_at(array, advance(read.data, 1, read.strides[i]));
    if (!next) return std::nullopt;
    for (std::size_t axis = 0; axis != box.rank; ++axis) {
      const WideIndex travel = WideIndex{(*next)[axis] - (*start)[axis]} * (read.extents[i] - 1);
      const WideIndex first = box.origin[axis] + std::min<WideIndex>(travel, 0);
      const WideIndex end = box.end(axis) + std::max<WideIndex>(travel, 0);
      if (first < 0 || end > array.extents[axis]) return std::nullopt;
      box.set(axis, static_cast<Index>(first), static_cast<Index>(end));
    }
  }
  return box;
}

}  // namespace

Region peeled(Region box, FunctionRef<bool(const Region&)> matters) {
  for (std::size_t axis = 0; axis != box.rank; ++axis) {
    for (const bool front : {true, false}) {
      for (auto thickness = std::bit_floor(static_cast<std::uint64_t>(box.extent[axis]));
           thickness != 0; thickness /= 2) {
        const auto slab = static_cast<Index>(thickness);
        if (slab > box.extent[axis]) continue;
        const Index cut = front ? box.origin[axis] + slab : box.end(axis) - slab;
        const Region before = box.with(axis, box.origin[axis], cut);
        const Region after = box.with(axis, cut, box.end(axis));
        if (!matters(front ? before : after)) box = front ? after : before;
      }
      if (box.empty()) return box;
    }
  }
  return box;
}

Region touched_box(const Layout& array, const Layout& read) {
  if (!may_overlap(array, read)) return Region::none();
  if (const std::optional<Region> exact = affine_box(array, read)) return *exact;
  return peeled(Region::whole(array.extents), [&](const Region& part) {
    Address first = array.data;
    for (std::size_t axis = 0; axis != part.rank; ++axis)
      first = advance(first, part.origin[axis], array.strides[axis]);
    return may_overlap({first, array.element_bytes, part.extents(), array.strides}, read);
  });
}

}  // namespace pleat::detail
