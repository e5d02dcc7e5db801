#pragma once

// Boxes of coordinates, and where their values lie in memory.

#include <pleat/geometry/axes.hpp>

#include "loops/nest.hpp"

namespace pleat::detail {

inline constexpr Index least_cold_bytes = Index{4} << 20U;
/// So large a result would be gone from the last cache before anything could read it there.
inline constexpr Index least_streamed_bytes = Index{12} << 20U;

struct Region {
  std::size_t rank = 0;
  Axes origin{};
  Axes extent{};

  static Region whole(Extents sizes) {
    Region region{sizes.size()};
    std::ranges::copy(sizes, region.extent.begin());
    return region;
  }

  /// A region that holds nothing, whatever the array's rank.
  static Region none() { return {1}; }

  /// Makes it `none`.
  void clear() {
    rank = 1;
    extent[0] = 0;
  }

  Extents extents() const { return {extent.data(), rank}; }
  Index end(std::size_t axis) const { return origin[axis] + extent[axis]; }
  Index volume() const { return detail::volume(extents()); }
  /// Its volume, as a part of that of an array.
  double share_of(Extents whole) const {
    return static_cast<double>(volume()) / static_cast<double>(detail::volume(whole));
  }
  bool empty() const { return std::ranges::find(extents(), 0) != extents().end(); }

  void set(std::size_t axis, Index first, Index last_plus_one) {
    origin[axis] = first;
    extent[axis] = std::max<Index>(last_plus_one - first, 0);
  }

  Region with(std::size_t axis, Index first, Index last_plus_one) const {
    Region region = *this;
    region.set(axis, first, last_plus_one);
    return region;
  }

  bool contains(const Region& other) const {
    for (std::size_t axis = 0; axis != rank; ++axis) {
      if (other.origin[axis] < origin[axis] || other.end(axis) > end(axis)) return false;
    }
    return true;
  }

  /// Grows to the bounding box of both.
  void include(const Region& other) {
    if (other.empty()) return;
    if (empty()) {
      *this = other;
      return;
    }
    for (std::size_t axis = 0; axis != rank; ++axis) {
      set(axis, std::min(origin[axis], other.origin[axis]), std::max(end(axis), other.end(axis)));
    }
  }
};

/// Visits boxes that make up the rest of `whole`.
template <class Visit>
void for_each_around(const Region& inner, Region whole, const Visit& visit) {
  for (std::size_t axis = 0; axis != whole.rank; ++axis) {
    if (inner.origin[axis] != whole.origin[axis])
      visit(whole.with(axis, whole.origin[axis], inner.origin[axis]));
    if (inner.end(axis) != whole.end(axis))
      visit(whole.with(axis, inner.end(axis), whole.end(axis)));
    whole.set(axis, inner.origin[axis], inner.end(axis));
  }
}

/// Where a region's first element is, and the stride of each axis.
struct Placement {
  Address data = 0;
  Axes stride{};
  /// The array is too large to keep in the cache.
  bool stream = false;
  /// It lies beyond the nearer caches.
  bool is_cold = false;

  static Placement dense(Address data, const Region& region, Index element_bytes) {
    Placement placement{data};
    for (std::size_t axis = region.rank; axis-- != 0; element_bytes *= region.extent[axis]) {
      placement.stride[axis] = element_bytes;
    }
    return placement;
  }

  /// Like `dense`, but long rows start at a cache line, or half of one, and not all in the same
  /// sets of the cache. That takes at most `row_slack` more.
  static Placement in_rows(Address data, const Region& region, Index element_bytes) {
    constexpr Index long_row = 1024;
    Placement placement{data};
    for (std::size_t axis = region.rank; axis-- != 0;) {
      placement.stride[axis] = std::exchange(element_bytes, element_bytes * region.extent[axis]);
      if (axis + 1 != region.rank || element_bytes < long_row / 2 || axis == 0) continue;
      element_bytes =
          round_up(element_bytes, element_bytes < long_row ? cache_line / 2 : cache_line);
      if (element_bytes % (2 * long_row) == 0) element_bytes += cache_line;
    }
    return placement;
  }

  /// Like `in_rows`, but the axes after `vector_axis` are the outermost.
  static Placement in_planes(Address data, Region region, Index element_bytes,
                             std::size_t vector_axis) {
    const auto extents = std::span(region.extent).first(region.rank);
    const auto moved = static_cast<Index>(region.rank - 1 - vector_axis);
    std::ranges::rotate(extents, extents.end() - moved);
    Placement placement = in_rows(data, region, element_bytes);
    const auto strides = std::span(placement.stride).first(region.rank);
    std::ranges::rotate(strides, strides.begin() + moved);
    return placement;
  }

  static constexpr Index row_slack(Index bytes) { return bytes / 16; }

  /// The placement of `part`, given that this is the placement of `region`.
  Placement of(const Region& part, const Region& region) const {
    Placement placement = *this;
    for (std::size_t axis = 0; axis != region.rank; ++axis) {
      placement.data =
          advance(placement.data, part.origin[axis] - region.origin[axis], stride[axis]);
    }
    return placement;
  }

  /// For values that are read again at once.
  Placement cached() const { return {data, stride, false, is_cold}; }
};

}  // namespace pleat::detail
