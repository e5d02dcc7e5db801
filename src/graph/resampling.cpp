// The nodes of `interpolate` and `grid_sample`.

#include <vector>

#include "graph/indexing.hpp"
#include "loops/resample.hpp"

namespace pleat::detail::nodes {
namespace {

constexpr const char* resize_name = "interpolate";

/// Returns the first of the axes that change.
std::size_t check_resize(const Node& input, Extents sizes) {
  const std::size_t first = input.sizes.size() - sizes.size();
  const Extents from = Extents(input.sizes).subspan(first);
  if (std::ranges::min(sizes) < 1 || std::ranges::min(from) < 1)
    fail(resize_name, {"sizes must be at least 1, but go from ", from, " to ", sizes});
  check_sizes(resize_name, joined({Extents(input.sizes).first(first), sizes}), input.type.bytes);
  // The positions along an axis may be listed.
  for (const Index& extent : sizes) check_sizes(resize_name, {&extent, 1}, bytes_of<Index>);
  return first;
}

/// PyTorch rounds to `float` here, which moves a few edges. It cannot count a longer axis so.
Index nearest_position(Index result, Index from, Index to) {
  if (std::max(from, to) > Index{1} << 24U)
    return static_cast<Index>(WideIndex{result} * from / to);
  const float scale = static_cast<float>(from) / static_cast<float>(to);
  return std::min(static_cast<Index>(static_cast<float>(result) * scale), from - 1);
}

Handle swapped_axes(const Handle& input, std::size_t a, std::size_t b) {
  AnyMove turn(input->sizes, input->sizes.size());
  for (std::size_t axis = 0; axis != input->sizes.size(); ++axis) turn.source[axis] = along(axis);
  std::swap(turn.sizes[a], turn.sizes[b]);
  std::swap(turn.source[a], turn.source[b]);
  return a == b ? input : move(resize_name, input, turn.ref());
}

Handle resized_planes(const Handle& input, Index rows, Index columns, bool aligns_corners) {
  const Dims sizes =
      joined({Extents(input->sizes).first(input->sizes.size() - 2), Dims{rows, columns}});
  if (same(sizes, input->sizes)) return input;
  check_sizes(resize_name, sizes, input->type.bytes);
  const Index choice = aligns_corners ? 1 : 0;
  return make_node({NodeKind::resize, input->type, sizes}, input, Extents(&choice, 1));
}

}  // namespace

Handle resize_nearest(const Handle& input, Extents sizes) {
  const std::size_t first = check_resize(*input, sizes);
  Handle result = input;
  // Whole rows are the cheaper to pick, so they come where they are the more.
  for (const bool grows : {false, true}) {
    for (std::size_t n = 0; n != sizes.size(); ++n) {
      const std::size_t k = grows ? sizes.size() - 1 - n : n;
      const Index from = input->sizes[first + k];
      if (grows ? sizes[k] <= from : sizes[k] >= from) continue;
      std::vector<Index> positions(static_cast<std::size_t>(sizes[k]));
      for (Index i = 0; i != sizes[k]; ++i)
        positions.data()[i] = nearest_position(i, from, sizes[k]);
      result = selected(resize_name, result, first + k, positions);
    }
  }
  return result;
}

Handle resize_linear(const Handle& input, Extents sizes, bool aligns_corners) {
  const std::size_t first = check_resize(*input, sizes);
  const std::size_t rank = input->sizes.size();
  if (rank == 1) {
    const Handle row = reshape(resize_name, input, Dims{1, input->sizes[0]});
    return reshape(resize_name, resized_planes(row, 1, sizes[0], aligns_corners), sizes);
  }
  const std::size_t rows = rank - 2;
  Handle result = resized_planes(input, first <= rows ? sizes[rows - first] : input->sizes[rows],
                                 sizes.back(), aligns_corners);
  for (std::size_t axis = first; axis < rows; ++axis) {
    result = resized_planes(swapped_axes(result, axis, rows), sizes[axis - first], sizes.back(),
                            aligns_corners);
    result = swapped_axes(result, axis, rows);
  }
  return result;
}

Handle grid_sample(const Handle& input, const Handle& grid, Padding padding) {
  constexpr const char* name = "grid_sample";
  const Extents from = input->sizes;
  const Extents points = grid->sizes;
  if (points[0] != from[0] || points[3] != 2)
    fail(name, {"an input of sizes ", from, " needs a grid of sizes (", from[0],
                ", rows, columns, 2), not ", points});
  if (std::min(from[2], from[3]) < 1 || std::max(from[2], from[3]) > longest_warped_side)
    fail(name, {"each side of a picture must be from 1 to ", longest_warped_side,
                ", but the input has sizes ", from});
  const Dims sizes{from[0], from[1], points[1], points[2]};
  check_sizes(name, sizes, input->type.bytes);
  const auto coordinate = [&](Index k) {
    const std::array source{along(0), along(2), along(3), along(1, k, 0)};
    return move(name, grid, {Dims{points[0], 1, points[1], points[2]}, source});
  };
  // PyTorch reflects about the edge of the picture, and not the centre of its last pixel.
  const Outside outside = outside_of(name, padding);
  const IndexRule rule{name, outside == Outside::reflect ? Outside::symmetric : outside};
  const Handle fill =
      padding.value == nullptr ? zeros(input->type, {}) : constant(input->type, padding.value, {});
  return make_node({NodeKind::warp, input->type, sizes},
                   std::array{input, coordinate(0), coordinate(1), fill},
                   std::as_bytes(std::span(&rule, 1)));
}

}  // namespace pleat::detail::nodes
