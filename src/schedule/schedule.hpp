#pragma once

#include <pleat/run/assign.hpp>
#include <vector>

#include "run/source.hpp"
#include "run/worker.hpp"
#include "schedule/tasks.hpp"

namespace pleat::detail {

/// The passes of one assignment: one for each stage that is stored whole, and last the root's.
class Schedule {
 public:
  /// `to` places the root's whole region.
  Schedule(Pipeline& pipeline, const Stage& root, const Placement& to, const Choices& choices);

  /// Takes all the memory that it needs before it writes anything. With a `tape`, it only
  /// records what it would do.
  void run(Tape* tape = nullptr);
  Explanation explain();

  /// The stages that the root's own pass computes, consumers first.
  std::span<Entry* const> root_pass() { return lay_out(root()).members; }
  /// All stages, consumers first.
  std::span<Entry* const> entries() { return order_; }
  Entry& root() { return *order_.front(); }
  Entry& entry(const Stage& stage) { return entries_.find(stage.identity)->second; }

  /// Has a stage computed ahead of the root. Call it before `plan`.
  static void store(Entry& entry, const char* reason);
  /// Decides what else to store.
  void plan();

 private:
  struct Pass {
    std::span<Entry* const> members;
    Index capacity;
    Index bytes;
    std::size_t slots;
  };

  void sort_stages(const Stage& root);
  void trace_footprints();
  /// Gives each stage of a pass its place in the workers' memory. Valid until the next call.
  Pass lay_out(Entry& head);
  /// Returns a stage that the pass would compute too often, if it finds one.
  Entry* survey(Entry& head, std::string* text);
  bool heads_pass(const Entry& entry) { return &entry == &root() || entry.stored != nullptr; }
  Placement target_of(Entry& head);
  Tasks tasks_of(Entry& head);
  Evaluation evaluation() { return {entries_, choices_.steering ? &*choices_.steering : nullptr}; }
  int count_threads();
  void run_pass(Entry& head, std::span<Worker> workers);

  Pipeline& pipeline_;
  Placement to_;
  const Choices& choices_;
  Entries entries_;
  /// Consumers come before their inputs.
  std::pmr::vector<Entry*> order_;
  std::pmr::vector<Entry*> members_;
  std::pmr::vector<Slot> survey_slots_;
  std::size_t last_mark_ = 0;
};

}  // namespace pleat::detail
