#pragma once

// A map that computes the parts of a `cat` itself, as it goes (`loops/joined_rows.hpp`).

#include "run/body.hpp"

namespace pleat::detail {

struct JoiningMap {
  /// It reads only memory.
  Body body;
  const Stage* join;
  /// The loop that runs along the rows of the `cat`.
  std::size_t loop;

  /// Null unless `map` reads just one stage, which joins a few short maps of memory.
  static const JoiningMap* of(Pipeline& pipeline, const Body& map);

  bool can_fill(const Worker& worker, const Region& region, const Placement& to) const;
};

}  // namespace pleat::detail
