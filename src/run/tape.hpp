#pragma once

// The calls that an evaluation makes on memory, kept so that it can run again unplanned.

#include <vector>

#include "loops/sweep.hpp"
#include "run/source.hpp"

namespace pleat::detail {

class Tape {
 public:
  /// The calls live in the arena of `graph`.
  explicit Tape(Pipeline& pipeline) : pipeline_(pipeline) {}

  /// Call it before recording. The calls always run on that target.
  void use_current_level() { level_ = current_level(); }

  /// What follows waits for all that is recorded so far.
  void barrier() { is_open_ = false; }

  /// The calls of one worker run in order, and beside those of the others.
  template <class Call>
  void add(std::size_t worker, const Call& call) {
    track(worker).emplace_back(pipeline_.make<Call>(call));
  }

  /// The calls that `record` adds for this worker will run only if `test` holds. It adds no
  /// barrier.
  template <class Test>
  void add_if(std::size_t worker, const Test& test, FunctionRef<void()> record) {
    add(worker, [test, calls = set_aside(worker, record)] {
      if (!test()) return;
      for (const FunctionRef<void()>& call : calls) call();
    });
  }

  /// Plans the sweep now.
  void add_sweep(std::size_t worker, Nest& nest, Operation operation);

  void keep(Owner temporary) { temporaries_.push_back(std::move(temporary)); }

  void play() const;

 private:
  using Track = std::vector<FunctionRef<void()>>;

  Track& track(std::size_t worker);
  std::span<const FunctionRef<void()>> set_aside(std::size_t worker, FunctionRef<void()> record);

  Pipeline& pipeline_;
  std::size_t level_ = 0;
  /// Each is what lies between two barriers.
  std::vector<std::vector<Track>> phases_;
  bool is_open_ = false;
  std::vector<Track> branches_;
  std::vector<Owner> temporaries_;
};

}  // namespace pleat::detail
