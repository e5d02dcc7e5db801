#include "support/threads.hpp"

#include <algorithm>
#include <atomic>
#include <pleat/core/error.hpp>

#include "support/target.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace pleat {
namespace {

/// 0 stands for OpenMP's default.
std::atomic<int> requested_threads{0};

}  // namespace

void set_num_threads(int count) {
  detail::check_thread_count("set_num_threads", "count", count);
  requested_threads.store(count, std::memory_order_relaxed);
}

int num_threads() {
#ifdef _OPENMP
  const int requested = requested_threads.load(std::memory_order_relaxed);
  return requested == 0 ? omp_get_max_threads() : requested;
#else
  return 1;
#endif
}

namespace detail {

void check_thread_count(const char* operation, const char* name, int count) {
  // OpenMP ends the process if it cannot make a thread.
  constexpr int most = 1024;
  require_at_least(operation, name, count, 1);
  if (count > most) fail(operation, {name, " must be at most ", most, ", but is ", count});
}

#ifdef _OPENMP
bool in_parallel() { return omp_in_parallel() != 0; }
bool has_threads() { return true; }
#else
bool in_parallel() { return false; }
bool has_threads() { return false; }
#endif

void parallel_for([[maybe_unused]] int threads, Index count,
                  FunctionRef<void(std::size_t, Index)> task) {
#ifdef _OPENMP
  if (threads > 1 && count > 1) {
    const std::size_t level = current_level();
    // Long runs keep each thread's memory in order; several runs a thread even out the load.
    [[maybe_unused]] const Index run = std::max<Index>(1, count / (Index{8} * threads));
#pragma omp parallel for num_threads(threads) schedule(dynamic, run)
    for (Index index = 0; index < count; ++index) {
      const LevelScope scope(level);
      task(static_cast<std::size_t>(omp_get_thread_num()), index);
    }
    return;
  }
#endif
  for (Index index = 0; index != count; ++index) task(0, index);
}

}  // namespace detail
}  // namespace pleat
