#include "run/tiling.hpp"

#include <numeric>

namespace pleat::detail {
namespace {

/// Results beyond this no longer fit the second cache, whatever the grain.
constexpr Index most_results = Index{1} << 18U;
/// A shorter run than this wastes cache lines and vectors.
constexpr Index least_run = 64;

using AxisOrder = std::array<std::size_t, max_axes>;

AxisOrder fastest_first(std::size_t rank, const Axes& strides) {
  AxisOrder order{};
  for (std::size_t next = 0; next != rank; ++next) {
    order[next] = rank - 1 - next;
    for (std::size_t i = next;
         i != 0 && magnitude(strides[order[i]]) < magnitude(strides[order[i - 1]]); --i) {
      std::swap(order[i], order[i - 1]);
    }
  }
  return order;
}

class TileChooser {
 public:
  TileChooser(const TileRequest& request, FunctionRef<bool(const Axes&)> fits)
      : request_(request), extents_(request.extents), fits_(fits) {}

  Axes choose() {
    Axes all = tile_;
    std::ranges::copy(extents_, all.begin());
    if (results(all) <= request_.volume && accept(all)) return tile_;

    Grain grain = request_.grain;
    grain.want_run(extents_.first(request_.outputs), request_.strides, request_.run);
    Grain run;
    run.want_run(extents_.first(request_.outputs), request_.strides,
                 std::min(request_.run, least_run));
    approach(run.extent, least_run);
    cover(grain.whole);
    approach(grain.extent, least_run);
    approach(grain.extent, max_index);
    for (std::size_t axis = extents_.size(); axis-- != request_.outputs;)
      grow(axis, extents_[axis]);
    const AxisOrder order = fastest_first(request_.outputs, request_.strides);
    for (const std::size_t axis : std::span(order).first(request_.outputs)) {
      grow(axis, std::min(extents_[axis], request_.volume / (results(tile_) / tile_[axis])));
    }
    for (std::size_t axis = 0; axis != extents_.size(); ++axis) even_out(axis);
    return tile_;
  }

 private:
  Index results(const Axes& tile) const { return volume({tile.data(), request_.outputs}); }

  bool accept(const Axes& tile) {
    if (results(tile) > std::max(most_results, request_.volume) || !fits_(tile)) return false;
    tile_ = tile;
    return true;
  }

  bool accept(std::size_t axis, Index extent) {
    Axes tile = tile_;
    tile[axis] = extent;
    return extent > tile_[axis] && accept(tile);
  }

  /// Doubles the axes in turn, so that none starves the others.
  void approach(const Axes& wish, Index at_most) {
    Axes goal = tile_;
    for (std::size_t axis = 0; axis != extents_.size(); ++axis) {
      goal[axis] = std::max(tile_[axis], std::min({wish[axis], extents_[axis], at_most}));
    }
    for (bool grew = !accept(goal); std::exchange(grew, false);) {
      for (std::size_t axis = extents_.size(); axis-- != 0;) {
        grew |= accept(axis, tile_[axis] + std::min(tile_[axis], goal[axis] - tile_[axis]));
      }
    }
  }

  /// Takes these axes whole, at the expense of the others if need be.
  void cover(AxisSet whole) {
    for (Index others = least_run; others != 0 && whole != 0; others /= 4) {
      Axes tile = tile_;
      for (std::size_t axis = 0; axis != extents_.size(); ++axis) {
        tile[axis] = contains(whole, axis) ? extents_[axis] : std::min(tile[axis], others);
      }
      if (accept(tile)) return;
    }
  }

  void grow(std::size_t axis, Index goal) {
    if (accept(axis, goal)) return;
    while (tile_[axis] < goal / 2 && accept(axis, 2 * tile_[axis])) {
    }
  }

  /// Avoids a sliver at the end, and keeps tiles aligned.
  void even_out(std::size_t axis) {
    const Index even = ceil_div(extents_[axis], ceil_div(extents_[axis], tile_[axis]));
    const Index period = request_.grain.period[axis];
    const Index multiple =
        even < least_run ? period : std::lcm(period, Index{even < 512 ? 32 : 64});
    if (tile_[axis] == extents_[axis] || tile_[axis] < multiple) return;
    tile_[axis] = std::min(round_up(even, multiple), tile_[axis] / multiple * multiple);
  }

  const TileRequest& request_;
  Extents extents_;
  FunctionRef<bool(const Axes&)> fits_;
  Axes tile_ = filled<max_axes>(1);
};

}  // namespace

void Grain::want_run(Extents extents, const Axes& strides, Index count) {
  const AxisOrder order = fastest_first(extents.size(), strides);
  for (const std::size_t axis : std::span(order).first(extents.size())) {
    if (strides[axis] == 0) continue;
    want(axis, std::min(count, extents[axis]));
    count /= extents[axis];
    if (count <= 1) return;
  }
}

Axes choose_tile(const TileRequest& request, FunctionRef<bool(const Axes&)> fits) {
  return TileChooser(request, fits).choose();
}

Axes choose_tile(const TileRequest& request) {
  return choose_tile(request, [](const Axes&) { return true; });
}

Tiles::Tiles(const Region& region, const Axes& tile, std::size_t first_axis, std::size_t end_axis)
    : region_(region), tile_(tile), first_axis_(first_axis), end_axis_(end_axis) {
  for (std::size_t axis = first_axis; axis != end_axis; ++axis) {
    if (tile[axis] < region.extent[axis]) count_ *= ceil_div(region.extent[axis], tile[axis]);
  }
}

Index Tiles::cut(Region& part, std::size_t axis, Index number) const {
  if (tile_[axis] >= region_.extent[axis]) return number;
  const Index across = ceil_div(region_.extent[axis], tile_[axis]);
  const Index skipped = number % across * tile_[axis];
  part.origin[axis] += skipped;
  part.extent[axis] = std::min(tile_[axis], region_.extent[axis] - skipped);
  return number / across;
}

Region Tiles::operator[](Index number) const {
  Region part = region_;
  for (std::size_t axis = end_axis_; axis-- != first_axis_;) number = cut(part, axis, number);
  return part;
}

Region Tiles::typical() const {
  Region part = region_;
  for (std::size_t axis = first_axis_; axis != end_axis_; ++axis) {
    part.extent[axis] = std::min(tile_[axis], region_.extent[axis]);
    part.origin[axis] += (region_.extent[axis] / part.extent[axis] - 1) / 2 * part.extent[axis];
  }
  return part;
}

}  // namespace pleat::detail
