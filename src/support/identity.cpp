#include "support/identity.hpp"

#include <atomic>

namespace pleat::detail {

Identity fresh_identity() {
  // Threads take numbers in batches, so they seldom touch the shared counter.
  constexpr Identity batch = 1U << 16U;
  static std::atomic<Identity> taken{0};
  thread_local Identity next = 0;
  if (next % batch == 0) next = taken.fetch_add(batch, std::memory_order_relaxed);
  return next++;
}

}  // namespace pleat::detail
