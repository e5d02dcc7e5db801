#pragma once

#include "run/worker.hpp"
#include "schedule/choices.hpp"

namespace pleat::detail {

/// The boxes of a pass that threads take one at a time. They do not depend on the number of
/// threads, so neither does any result.
class Tasks {
 public:
  /// `choices` is null except for the pass that writes the destination.
  Tasks(const Entry& head, const Placement& to, const Choices* choices);
  Tasks(const Tasks&) = delete;
  Tasks& operator=(const Tasks&) = delete;
  ~Tasks() = default;

  /// In row-major order.
  const Tiles& tiles() const { return tiles_; }
  Index count() const { return tiles_.count(); }
  /// In the order of the hints.
  Region operator[](Index number) const;

 private:
  const Region& whole_;
  const Steering* steering_;
  Axes extents_;
  Tiles tiles_;
};

}  // namespace pleat::detail
