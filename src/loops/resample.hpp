#pragma once

// Linear interpolation in planes of `uint8`, `float` or `double`. An element whose weight is 0 has
// no effect, even if it is not finite, and between equal elements the result is exactly theirs.

#include "loops/indexed.hpp"

namespace pleat::detail {

/// Where the results of a resize lie on one axis of its input.
class Rescaling {
 public:
  struct Between {
    Index lower;
    Index upper;
    /// Of the upper.
    double weight;
  };

  Rescaling(Index from, Index to, bool aligns_corners);

  Between at(Index result) const;
  /// At least as many elements as any `count` results in a row read.
  Index reach(Index count) const;

  /// A result lies at `(result * slope + offset) / divisor`. All are integers, so only the division
  /// rounds, and scalars and vectors agree.
  double slope;
  double offset;
  double divisor;
  Index extent;
};

/// A box of rows and columns, and where its first element lies.
struct PlaneBox {
  Address data;
  std::array<Index, 2> origin;
  std::array<Index, 2> extent;
  std::array<Index, 2> stride;
};

/// The most channels that `resize_plane` takes side by side.
inline constexpr Index most_resized_channels = 4;
/// The most elements of a row that one call of `resize_plane` reads, and writes.
inline constexpr Index widest_resize = 4096;
Index resize_workspace_bytes(Index columns);

/// The rows of both boxes are dense, with `channels` elements in each column.
void resize_plane(const PlaneBox& to, const PlaneBox& from, const std::array<Rescaling, 2>& axes,
                  Index channels, ElementType type, Address workspace);

struct Warp {
  ElementType type;
  Outside outside;
  const void* fill;
};

/// The longest side of a picture that `warp_rows` takes.
inline constexpr Index longest_warped_side = Index{1} << 30U;

/// Some dense rows of points, and the same rows of every channel of the result.
struct WarpRows {
  PlaneBox to;
  /// From -1 to 1 across the picture: `x` along a row, and then `y`.
  std::array<PlaneBox, 2> points;
  PlaneBox picture;
  Index channels;
  Index to_channel;
  Index picture_channel;
};

void warp_rows(const WarpRows& rows, const Warp& warp);

}  // namespace pleat::detail
