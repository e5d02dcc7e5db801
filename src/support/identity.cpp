// Numbers that no two calls share, on any threads.

#include <atomic>
#include <pleat/plan/table.hpp>

namespace pleat::detail {

Identity fresh_identity() {
  // Threads take numbers in batches, so they seldom touch the shared counter.
  constexpr Identity batch = 1U << 16U;
  static std::atomic<Identity> taken{0};
  thread_local Identity next = 0;
  if (next % batch == 0) next = taken.fetch_add(batch, std::memory_order_relaxed);
  return next++;
}

std::uint64_t next_box_number() {
  static std::atomic<std::uint64_t> count{0};
  return count.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace pleat::detail
