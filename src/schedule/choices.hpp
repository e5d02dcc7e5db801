#pragma once

#include <pleat/run/assign.hpp>

#include "loops/steering.hpp"
#include "run/region.hpp"

namespace pleat::detail {

/// Hints that are checked against their destination.
struct Choices {
  Choices() = default;
  Choices(const Hints& hints, Extents sizes, const Placement& to);

  /// Whether any choice speaks of the destination's axes.
  bool names_axes() const { return steering || !tile.empty(); }

  std::optional<Steering> steering;
  Extents tile;
  /// 0 leaves it to the amount of work.
  int threads = 0;
  std::size_t level = current_level();
};

}  // namespace pleat::detail
