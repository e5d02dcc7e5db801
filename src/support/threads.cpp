#include "support/threads.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <cstdlib>
#include <exception>
#include <pleat/core/error.hpp>
#include <span>

#include "support/cpu_quota.hpp"
#include "support/fork.hpp"
#include "support/target.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace pleat {
namespace {

/// 0 stands for the default.
std::atomic<int> requested_threads{0};

#ifdef _OPENMP
/// OpenMP counts the cores, and knows of no quota. A count that the program gave it stands.
int default_threads() {
  static const int cores = omp_get_num_procs();
  static const int usable = std::getenv("OMP_NUM_THREADS") != nullptr
                                ? cores
                                : std::min(cores, detail::cpu_quota().value_or(cores));
  const int count = omp_get_max_threads();
  return count == cores ? usable : count;
}
#endif

}  // namespace

void set_num_threads(int count) {
  detail::check_thread_count("set_num_threads", "count", count);
  requested_threads.store(count, std::memory_order_relaxed);
}

int num_threads() {
#ifdef _OPENMP
  const int requested = requested_threads.load(std::memory_order_relaxed);
  return requested == 0 ? default_threads() : requested;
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
namespace {

/// GCC's OpenMP ends the threads that a team leaves out, and makes them anew for the next. So a
/// team shrinks only when `num_threads` changes, and its spare threads do nothing.
int team_size(int threads) {
  thread_local int usual = 0;
  thread_local int size = 0;
  if (const int now = num_threads(); now != usual) size = usual = now;
  size = std::max(size, threads);
  return size;
}

/// The tasks of one `parallel_for`, and what each thread takes over from the caller.
class SharedTasks {
 public:
  SharedTasks(int threads, Index count, FunctionRef<void(std::size_t, Index)> task)
      : task_(task),
        run_(std::max<Index>(1, count / (Index{8} * threads))),
        share_count_(std::min(static_cast<std::size_t>(threads), most_shares)) {
    const Index each = ceil_div(count, static_cast<Index>(share_count_));
    Index first = 0;
    for (Share& share : std::span(shares_).first(share_count_)) {
      share.next = first;
      share.end = first += std::min(each, count - first);
    }
    std::fegetenv(&floating_point_);
  }

  void take_part(std::size_t thread) noexcept {
    const LevelScope scope(level_);
    // The program's own parallel regions use these threads too.
    std::fenv_t own;
    std::fegetenv(&own);
    std::fesetenv(&floating_point_);
    try {
      for (std::size_t turn = 0; turn != share_count_; ++turn)
        work_off(shares_[(thread + turn) % share_count_], thread);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
    std::fesetenv(&own);
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static constexpr std::size_t most_shares = 32;

  /// A thread starts with the same share in each pass and each assignment, so it finds that part
  /// of an array in its own caches.
  struct alignas(64) Share {
    std::atomic<Index> next;
    Index end;
  };

  void work_off(Share& share, std::size_t thread) {
    for (Index first = 0; (first = share.next.fetch_add(run_)) < share.end;) {
      const Index end = std::min(first + run_, share.end);
      for (Index index = first; index != end && !has_failed_; ++index) task_(thread, index);
    }
  }

  std::array<Share, most_shares> shares_;
  FunctionRef<void(std::size_t, Index)> task_;
  /// Long runs keep each thread's memory in order; several runs a thread even out the load.
  Index run_;
  std::size_t share_count_;
  std::size_t level_ = current_level();
  std::fenv_t floating_point_{};
  std::atomic<bool> has_failed_{false};
  std::exception_ptr failure_;
};

}  // namespace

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
    SharedTasks tasks(threads, count, task);
    [[maybe_unused]] const int size = team_size(threads);
    on_team_leader([&] {
#pragma omp parallel num_threads(size)
      if (const int thread = omp_get_thread_num(); thread < threads)
        tasks.take_part(static_cast<std::size_t>(thread));
    });
    return tasks.rethrow_failure();
  }
#endif
  for (Index index = 0; index != count; ++index) task(0, index);
}

}  // namespace detail
}  // namespace pleat
