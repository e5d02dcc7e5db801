#pragma once

// Cutting a region into tiles.

#include "run/region.hpp"
#include "support/function_ref.hpp"

namespace pleat::detail {

/// The shape of request that a stage serves well.
struct Grain {
  Axes extent = filled<max_axes>(1);
  /// Requests are served best in multiples of this.
  Axes period = filled<max_axes>(1);
  /// Axes along which a costly value is shared, so that cutting one repeats work.
  AxisSet whole = 0;

  void want(std::size_t axis, Index at_least) { extent[axis] = std::max(extent[axis], at_least); }

  /// Asks for `count` elements along the axes with the shortest strides other than 0.
  void want_run(Extents extents, const Axes& strides, Index count);
};

struct TileRequest {
  Extents extents;
  /// The axes from here on are taps: they add work to a tile, but no results.
  std::size_t outputs;
  Grain grain;
  /// The destination's strides, which tell which axes to grow first.
  const Axes& strides;
  /// The number of results to aim at, where the grain asks for no more.
  Index volume;
  /// How many results should lie side by side in the destination.
  Index run = 256;
};

/// The tile is never less than one element, even if that does not fit.
Axes choose_tile(const TileRequest& request, FunctionRef<bool(const Axes&)> fits);
Axes choose_tile(const TileRequest& request);

/// The tiles of some axes of a region, numbered in row-major order.
class Tiles {
 public:
  Tiles(const Region& region, const Axes& tile, std::size_t first_axis, std::size_t end_axis);
  Tiles(const Region& region, const Axes& tile) : Tiles(region, tile, 0, region.rank) {}

  Index count() const { return count_; }
  Region operator[](Index number) const;
  /// Narrows one axis of `part` by the lowest digit of `number`, and returns the other digits.
  Index cut(Region& part, std::size_t axis, Index number) const;

  /// A tile from the middle, which stands for all.
  Region typical() const;

 private:
  const Region& region_;
  const Axes& tile_;
  std::size_t first_axis_;
  std::size_t end_axis_;
  Index count_ = 1;
};

}  // namespace pleat::detail
