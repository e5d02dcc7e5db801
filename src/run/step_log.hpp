#pragma once

// The calls of a pass's latest step. Away from borders, each step makes the calls of the one before
// with all addresses moved on, so the steps that follow need no planning.
//
//   step 1: sweep(a, b)   step 2: sweep(a + 8, b)   ->   sweep(a + 16, b), sweep(a + 24, b), ...

#include "loops/copy.hpp"
#include "loops/sweep_plan.hpp"
#include "run/schedule.hpp"

namespace pleat::detail {

/// The first step fills the buffers, and the next two show the pattern.
inline constexpr Index least_steps_to_log = 5;

class StepLog {
 public:
  /// It has room for a pass of this many members. Nothing is allocated later.
  StepLog(Pipeline& pipeline, std::size_t members);

  /// The next step follows none.
  void forget();
  void begin_step();
  /// The step does something that cannot be repeated.
  void give_up() { is_usable_ = false; }
  bool is_usable() const { return is_usable_; }

  /// These make the call, and log it.
  void sweep(Nest& nest, Operation operation);
  void copy(CopyNest& nest, Caching caching);

  /// A number that must be the same in each step.
  void expect(Index number);
  /// Returns how far `position` has moved since the step before.
  Index follow(Index position);
  /// The step would make other calls if the range from `first` left that from `low` to `high`.
  void confine(Index first, Index count, Index low, Index high);
  /// The same for a box and the box that it lies in.
  void confine(const Region& part, const Region& whole);
  /// The same for a range that must not cross any of the ascending `cuts`.
  void confine(Index first, Index count, Extents cuts);

  /// Makes the calls of as many further steps as are sure to be alike, and returns how many.
  Index repeat();

 private:
  struct Call {
    /// Null for a copy.
    const Method* method;
    /// Where its nest starts among the words.
    std::size_t first_word;
    Caching caching;
  };

  struct PlannedSweep {
    Operation operation;
    SweepPlan plan;
  };

  template <std::size_t Arrays>
  void add(const Method* method, const BasicNest<Arrays>& nest, Caching caching);
  template <std::size_t Arrays>
  void read(std::size_t first_word, Index steps, BasicNest<Arrays>& nest) const;

  /// Each step overwrites these, and so compares itself with the one before.
  std::span<Index> words_;
  std::span<Call> calls_;
  std::span<PlannedSweep> sweeps_;
  std::size_t word_count_ = 0;
  std::size_t call_count_ = 0;
  std::size_t sweep_count_ = 0;
  std::size_t words_before_ = 0;
  /// How many further steps are alike, as far as this one has shown.
  Index repeats_ = 0;
  bool is_usable_ = true;
};

}  // namespace pleat::detail
