#include "support/fork.hpp"

#include <pthread.h>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

namespace pleat::detail {
namespace {

/// A thread that makes the calls of one other, until the process ends.
class Deputy {
 public:
  Deputy() { std::thread(&Deputy::serve, this).detach(); }

  void run(FunctionRef<void()> call) {
    std::unique_lock lock(mutex_);
    call_ = call;
    changed_.notify_one();
    changed_.wait(lock, [this] { return !call_; });
  }

 private:
  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);; changed_.notify_one()) {
      while (!call_) changed_.wait(lock);
      (*call_)();
      call_.reset();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<FunctionRef<void()>> call_;
};

thread_local bool came_through_fork = false;
/// Never deleted, as the destructor of a static object may still evaluate.
thread_local Deputy* deputy = nullptr;

void enter_child() {
  came_through_fork = true;
  deputy = nullptr;
}

[[maybe_unused]] const int watching_forks = pthread_atfork(nullptr, nullptr, enter_child);

}  // namespace

void on_team_leader(FunctionRef<void()> open_team) {
  if (!came_through_fork) return open_team();
  if (deputy == nullptr) deputy = new Deputy;
  deputy->run(open_team);
}

}  // namespace pleat::detail
