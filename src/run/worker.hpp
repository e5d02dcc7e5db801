#pragma once

#include <memory_resource>
#include <string>
#include <unordered_map>

#include "loops/sweep.hpp"
#include "run/stage.hpp"
#include "run/tape.hpp"

namespace pleat::detail {

/// What one evaluation has decided about a stage.
struct Entry {
  const Stage* stage = nullptr;
  /// The bounding box of all that is read of it.
  Region footprint = Region::none();
  /// Why it is computed ahead into `storage`, if it is.
  const char* stored = nullptr;
  Placement storage;
  /// It is one of several results and reads their places, so its tile is computed before any is
  /// written.
  bool held_back = false;

  // Its share of each worker's memory in the current pass.
  std::size_t first_slot = 0;
  std::size_t slot_count = 0;
  Index slot_bytes = 0;
  Index buffer_offset = 0;
  Index scratch_offset = 0;

  // What the survey finds. Work counts elements.
  double demand = 0;
  double earlier_work = 0;
  double work = 0;
  double calls = 0;
  Index visits = 0;
  std::size_t depth = 0;

  // For walks over the graph.
  std::size_t place = 0;
  std::size_t readers = 0;
  std::size_t readers_placed = 0;
  std::size_t mark = 0;
};

using Entries = std::pmr::unordered_map<Identity, Entry>;

/// A tile buffer, which keeps its values for whoever asks for them next.
struct Slot {
  Region region;
  Placement placement;
  /// Values are found only within the epoch that computed them.
  std::uint64_t epoch = 0;
  int readers = 0;
};

/// A dry run, which follows one typical tile down through the stages and weighs what it finds.
struct Survey {
  /// How many times the real run will make the current call.
  double weight = 1;
  /// The first stage found to be computed too often.
  Entry* wasteful = nullptr;
  /// Where to describe the loops, if anywhere.
  std::string* text = nullptr;
  std::size_t depth = 0;
  Index nests_to_describe = 0;
  /// The stage that is being filled is seen for the first time.
  bool describes = false;
};

/// What the workers of one evaluation have in common.
struct Evaluation {
  Entries& entries;
  const Steering* steering = nullptr;
  /// At most one of these is set, and then no memory is touched.
  Survey* survey = nullptr;
  Tape* tape = nullptr;
};

/// One thread's view of an evaluation: its scratch memory, and its cache of tiles.
class Worker {
 public:
  Worker(const Evaluation& evaluation, std::size_t number, std::span<Slot> slots, Address memory)
      : entries_(&evaluation.entries),
        slots_(slots),
        memory_(memory),
        number_(number),
        steering_(evaluation.steering),
        survey_(evaluation.survey),
        tape_(evaluation.tape) {}

  /// Keeps a fetched tile alive.
  class Lease {
   public:
    Lease() = default;
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
      if (slot_ != nullptr) --slot_->readers;
    }

   private:
    friend Worker;
    Slot* slot_ = nullptr;
  };

  /// Counts what follows `factor` times in a survey.
  class Repeat {
   public:
    Repeat(Worker& worker, double factor) : survey_(worker.survey_) {
      if (survey_ != nullptr) before_ = std::exchange(survey_->weight, survey_->weight * factor);
    }
    Repeat(const Repeat&) = delete;
    Repeat& operator=(const Repeat&) = delete;
    ~Repeat() {
      if (survey_ != nullptr) survey_->weight = before_;
    }

   private:
    Survey* survey_;
    double before_ = 1;
  };

  /// Starts a pass whose tile buffers hold `capacity` bytes. With a `crew`, this worker may share
  /// out a long fold.
  void begin_pass(Index capacity, std::span<Worker> crew);
  /// Writes values of a stage, from where they are stored or by computing them.
  void fill(const Stage& stage, const Region& region, const Placement& to);
  /// Computes them even if the stage is stored, which is how it comes to be.
  void compute(Entry& entry, const Region& region, const Placement& to);
  /// Finds values of a stage, or computes them into a tile buffer, which `region` must fit.
  Placement fetch(const Stage& stage, const Region& region, Lease& lease);

  /// For work on memory that is none of the kinds below. A tape keeps a copy of `call`.
  template <class Call>
  void perform(const Call& call) {
    if (tape_ != nullptr) return tape_->add(number_, call);
    if (!surveying()) call();
  }

  /// Adds a line to the description of the stage that is being filled, if one is wanted.
  void remark(std::initializer_list<Phrase> line) const;

  void sweep(Nest& nest, Operation operation);
  void copy(const Region& region, const Placement& to, const Placement& from, Index element_bytes);
  void set(const Region& region, const Placement& to, const void* value, Index element_bytes);
  /// Folds `taps` shifted copies of `from`, which lie `tap_stride` bytes apart, into `to`.
  void fold(const Reducer& reducer, const Region& region, const Placement& to,
            const Placement& from, Index taps, Index tap_stride, bool accumulate);

  /// Calls `visit` on each tile; in a survey, on a typical one.
  void for_each(const Region& region, const Tiles& tiles, FunctionRef<void(const Region&)> visit);

  /// Runs `count` tasks, each with empty buffers. A survey runs one.
  static void run_tasks(std::span<Worker> crew, Index count,
                        FunctionRef<void(Worker&, Index)> task);

  bool can_share() const { return !crew_.empty(); }
  /// Runs `count` tasks on the crew.
  void share(Index count, FunctionRef<void(Worker&, Index)> task);

  Entry& entry(const Stage& stage) const { return entries_->find(stage.identity)->second; }
  /// Whether any region of the stage can be fetched without computing.
  bool in_memory(const Stage& stage) const {
    return stage.memory != nullptr || entry(stage).stored != nullptr;
  }
  Address scratch(const Stage& stage) const {
    return advance(memory_, 1, entry(stage).scratch_offset);
  }
  std::span<const std::byte> memory(Index bytes) const {
    return {pointer_to(memory_), static_cast<std::size_t>(bytes)};
  }
  Index capacity() const { return capacity_; }
  bool surveying() const { return survey_ != nullptr; }

 private:
  /// Forgets every tile, so that a result never depends on what this thread computed before.
  void begin_task() { ++epoch_; }

  void survey(Entry& entry, const Region& region, const Placement& to);

  Entries* entries_;
  std::span<Slot> slots_;
  Address memory_;
  std::size_t number_;
  const Steering* steering_;
  Survey* survey_;
  Tape* tape_;
  Index capacity_ = 0;
  std::span<Worker> crew_;
  std::uint64_t epoch_ = 1;
};

}  // namespace pleat::detail
