#pragma once

// Arithmetic around a `cat` runs on each of its pieces, so that the parts need not be joined.
//
//   x * cat(a, b)  ->  the first half of x times a, and then the second half times b

#include "run/body.hpp"

namespace pleat::detail {

/// Some loops, cut where the parts of a join meet.
struct Pieces {
  const Stage* join;
  const Region& loops;
  /// The one that runs along the joined axis.
  std::size_t loop;
  /// The position on that axis at index 0 of the loop.
  Index origin;

  void for_each(FunctionRef<void(const Region&)> visit) const;
};

/// Nothing if the loops read no two parts of a join, or if joining those is faster.
std::optional<Pieces> pieces_of(const Worker& worker, const Body& body, const Region& loops,
                                const Placement& to);

}  // namespace pleat::detail
