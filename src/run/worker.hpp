#pragma once

#include <string>

#include "loops/sweep.hpp"
#include "run/schedule.hpp"
#include "run/step_log.hpp"
#include "run/tape.hpp"

namespace pleat::detail {

/// A dry run, which follows one typical step down through the stages and writes what they do.
struct Description {
  std::string text;
  /// For each stage, by its place.
  std::vector<bool> is_described;
  std::size_t depth = 0;
  /// The current stage has not shown its loops yet.
  bool wants_nest = false;
};

/// What the workers of one evaluation have in common.
struct Evaluation {
  const Schedule& schedule;
  std::span<const Address> temporaries;
  /// At most one of these is set, and then no memory is touched.
  Description* description = nullptr;
  Tape* tape = nullptr;

  /// Places the footprint of a stored stage.
  Placement home_of(const Entry& stored) const {
    if (stored.place == 0) return schedule.destination;
    const Index element_bytes = stored.stage->element_bytes;
    const Index bytes = stored.footprint.volume() * element_bytes;
    Placement home = Placement::dense(temporaries[stored.home], stored.footprint, element_bytes);
    home.stream = bytes >= least_streamed_bytes;
    home.is_cold = bytes >= least_cold_bytes;
    return home;
  }
};

/// One thread's view of an evaluation: its line buffers, and its stack of tiles.
class Worker {
  struct HeldTile;

 public:
  /// It takes its tables from `pipeline`. `memory` is its scratch.
  Worker(Pipeline& pipeline, const Evaluation& evaluation, std::size_t number, Address memory);

  /// Keeps a fetched tile alive.
  class Lease {
   public:
    Lease() = default;
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
      if (tile_ != nullptr) --tile_->readers;
    }

   private:
    friend Worker;
    HeldTile* tile_ = nullptr;
  };

  /// With a `crew`, this worker may share out a long fold.
  void begin_pass(const Pass& pass, std::span<Worker> crew);
  /// Computes a box of the head, which `to` places, a step at a time.
  void run_task(const Region& region, const Placement& to);
  /// Brings the line buffers to what a box of the pass's domain needs.
  void begin_step(const Region& step);
  /// Forgets them, so that a result never depends on what this thread computed before.
  void empty_buffers();
  /// The extents of a step, if `stage` is the head and its own fold has to take the steps.
  const Axes* steps_within(const Stage& stage) const {
    return pass_->head().stage == &stage && pass_->cuts_taps() ? &pass_->step : nullptr;
  }

  /// Writes values of a stage, from where they are held or by computing them.
  void fill(const Stage& stage, const Region& region, const Placement& to);
  /// Computes a pulled stage where its reader's results will go, unless a tile would be better.
  bool fill_in_place(const Stage& stage, const Region& region, const Placement& to);
  /// Finds values of a stage, or computes them into a tile, whose capacity `region` must fit.
  Placement fetch(const Stage& stage, const Region& region, Lease& lease);

  /// Finds values of a stage, if that takes no work.
  std::optional<Placement> find(const Stage& stage, const Region& region) const;

  /// A large box within `region` that `find` would give. It may be empty.
  Region part_in_place(const Stage& stage, const Region& region) const {
    return in_memory(stage) ? region : stage.part_in_place(*this, region);
  }

  /// For work on memory that is none of the kinds below. A tape keeps a copy of `call`.
  template <class Call>
  void perform(const Call& call) {
    if (tape_ != nullptr) return tape_->add(number_, call);
    stop_logging();
    if (!describing()) call();
  }

  /// Makes the calls of `work` if `test`, which may read memory, holds by then.
  template <class Test>
  void perform_if(const Test& test, FunctionRef<void()> work) {
    const auto alone = [&] { perform_alone(work); };
    if (tape_ != nullptr) return tape_->add_if(number_, test, alone);
    stop_logging();
    if (!describing() && test()) alone();
  }

  /// A steady stage makes other calls for a region that crosses one of the `cuts` of this axis.
  /// They ascend, and the region's origin lies between the first and the last.
  void confine(const Region& region, std::size_t axis, Extents cuts) const {
    if (log_ != nullptr) log_->confine(region.origin[axis], region.extent[axis], cuts);
  }

  /// Adds a line to the description of the stage that is being filled, if one is wanted.
  void remark(std::initializer_list<Phrase> line) const;

  void sweep(Nest& nest, Operation operation);
  void copy(const Region& region, const Placement& to, const Placement& from, Index element_bytes);
  void set(const Region& region, const Placement& to, const void* value, Index element_bytes);
  /// Folds `taps` shifted copies of `from`, which lie `tap_stride` bytes apart, into `to`.
  void fold(const Reducer& reducer, const Region& region, const Placement& to,
            const Placement& from, Index taps, Index tap_stride, bool accumulate);

  /// The same for the states of a summary.
  void merge(const Summary& summary, const Region& region, const Placement& to,
             const Placement& from, Index taps, Index tap_stride, SummaryTarget target);

  /// Calls `visit` on each tile; in a description, on a typical one.
  void for_each(const Region& region, const Tiles& tiles,
                FunctionRef<void(const Region&)> visit) const;

  /// A description runs only one of the tasks.
  static void run_tasks(std::span<Worker> crew, Index count,
                        FunctionRef<void(Worker&, Index)> task);

  bool can_share() const { return !crew_.empty(); }
  /// Runs `count` parts of the current stage on the crew, which sees this worker's line buffers.
  void share(Index count, FunctionRef<void(Worker&, Index)> task);

  const Entry& entry(const Stage& stage) const { return evaluation_->schedule.entry(stage); }
  /// Whether the stage can be fetched without computing.
  bool in_memory(const Stage& stage) const { return !entry(stage).is_computed_by_readers(); }
  /// The `scratch_bytes` of the stage that is being filled.
  Address scratch() const { return frame_.scratch; }
  Index capacity() const { return pass_->capacity; }
  bool is_steered() const { return evaluation_->schedule.steering.has_value(); }
  bool describing() const { return description_ != nullptr; }

 private:
  /// Values of a stage that lie in scratch.
  struct Held {
    Region region = Region::none();
    Placement placement;
  };

  struct HeldTile : Held {
    const Entry* entry = nullptr;
    int readers = 0;
  };

  /// The part of the stack that belongs to the stage that is being filled.
  struct Frame {
    const Stage* stage = nullptr;
    Address scratch = 0;
    Address end = 0;
    std::size_t first_tile = 0;
    std::size_t end_tile = 0;
  };

  /// The step makes calls that cannot be repeated with moved addresses.
  void stop_logging() const {
    if (log_ != nullptr) log_->give_up();
  }
  /// Without the crew, and so that nothing later counts on the tiles that `work` fetches.
  void perform_alone(FunctionRef<void()> work);
  /// Ends a logged step of `task`, and runs those like it. Returns how many.
  Index repeat_step(const Region& step, const Region& task);
  /// Places `part` of what is held.
  Placement place(const Held& held, const Region& part) const;
  void compute(const Entry& entry, const Region& region, const Placement& to);
  void describe(const Entry& entry, const Region& region, const Placement& to);
  /// Returns the frame before.
  Frame push_frame(const Stage& stage);
  void pop_frame(const Frame& outer);
  Address push_bytes(Index bytes);
  std::span<HeldTile> own_tiles() const {
    return tiles_.first(frame_.end_tile).subspan(frame_.first_tile);
  }
  Placement find(const Entry& entry, const Region& region) const;
  /// Where a pulled stage would only copy the values from.
  std::optional<Placement> find_through(const Stage& pulled, const Region& region) const;
  /// Makes room in a line buffer for `needed`, and returns the part that is still to compute.
  Region slide(const Entry& kept, const Region& needed);

  const Evaluation* evaluation_;
  Description* description_;
  Tape* tape_;
  std::size_t number_;
  Address memory_;
  const Pass* pass_ = nullptr;
  std::span<Worker> crew_;
  std::span<Held> buffers_;
  std::span<Region> boxes_;
  /// How far each line buffer has moved in the last logged step.
  std::span<Axes> shifts_;
  /// Null if no pass has enough steps.
  StepLog* own_log_ = nullptr;
  /// The same while it takes the calls, and otherwise null.
  StepLog* log_ = nullptr;
  std::span<HeldTile> tiles_;
  Frame frame_;
};

}  // namespace pleat::detail
