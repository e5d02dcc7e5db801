#pragma once

// Loops ask for the lines of large arrays before they need them. The hardware follows a long run by
// itself, but not far enough ahead, and it loses rows that have gaps between them.

#include "loops/nest.hpp"
#include "support/caches.hpp"

namespace pleat::detail {

/// How far a loop over rows asks ahead of itself.
inline constexpr Index prefetched_bytes = 4096;
/// A plane up to this size would end before its own rows arrived, so it asks for the next plane.
inline constexpr Index small_plane_bytes = 16384;

/// A core with a smaller second cache also waits for fewer lines at once. A loop that reads several
/// long runs keeps it busy, and asking far ahead as well only delays the nearer lines.
inline bool has_room_for_far_prefetches() { return second_cache_bytes() >= Index{1} << 20U; }

/// Asks for runs of memory in their own order, while a loop reads those before them crosswise.
struct RunPrefetcher {
  Address run;
  Index run_bytes;
  Index pitch;
  Index done = 0;

  [[gnu::always_inline]] void fetch(Index lines) {
    for (; lines != 0; --lines) {
      __builtin_prefetch(pointer_to(advance(run, 1, done + cache_line - 1)));
      if ((done += cache_line) < run_bytes) continue;
      run = advance(run, 1, pitch);
      done = 0;
    }
  }
};

}  // namespace pleat::detail
