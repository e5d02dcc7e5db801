// From the root back, each stored stage takes what it can into its pass, and stores the rest.

#include "schedule/passes.hpp"

#include <pleat/core/threads.hpp>

#include "schedule/costs.hpp"
#include "schedule/grid.hpp"
#include "schedule/memory.hpp"
#include "support/threads.hpp"

namespace pleat::detail {
namespace {

/// Fewer operations than this do not repay waking another thread, or starting another task.
constexpr double least_parallel_work = 1 << 18;
constexpr double most_work_a_task = 1 << 23;
/// Below this many results, planning a tile takes as long as computing it.
constexpr double ample_results = 65536;
constexpr double share_for_searches = 0.02;
constexpr int most_new_searches = 2;

class PassPlanner {
 public:
  PassPlanner(Pipeline& pipeline, const Choices& choices, const Schedule& schedule)
      : pipeline_(pipeline),
        choices_(choices),
        schedule_(schedule),
        reuse_(find_reuse(pipeline, schedule)),
        needs_(pipeline.array<StackNeed>(reuse_.size())),
        group_(pipeline, reuse_) {
    for (const Entry* entry : schedule.order) {
      const auto elements = static_cast<double>(entry->footprint.volume());
      credit_ += share_for_searches * time_an_element(*entry->stage) * elements;
    }
  }

  void plan(Entry& head, Pass& pass) {
    const Stage& stage = *head.stage;
    pass.domain = stage.is_nest ? stage.body->with_taps(head.footprint) : head.footprint;
    pass.step = pass.task = pass.domain.extent;
    const AxisSet fixed = stage.indivisible | (head.place == 0 ? follow_tile_hint(stage, pass) : 0);
    const Axes strides = head.place == 0
                             ? schedule_.destination.stride
                             : Placement::dense(0, head.footprint, stage.element_bytes).stride;
    if (!group_.gather(head, pass.domain, strides) || !keep_stages(stage, fixed, pass)) {
      group_.keep_nothing();
      group_.write_members(pass);
      cut_tasks(head, strides, fixed, pass);
    }
    group_.assign_roles();
    lay_out_stack(pass, needs_);
    pass.threads = count_threads(pass);
  }

 private:
  /// Returns the axes that it fixes.
  AxisSet follow_tile_hint(const Stage& head, Pass& pass) const {
    const Extents asked = choices_.tile;
    AxisSet given = 0;
    for (std::size_t axis = 0; axis != asked.size(); ++axis) {
      if (asked[axis] == dynamic) continue;
      if (contains(head.indivisible, axis) && asked[axis] < pass.task[axis])
        fail("hints", {"tile ", asked, " cuts dim ", axis, ", along which ", head.name, " runs"});
      pass.task[axis] = std::min(asked[axis], pass.task[axis]);
      given |= axis_bit(axis);
    }
    return given;
  }

  std::optional<Grid> find_grid(const Stage& head, AxisSet fixed, Pass& pass) {
    if (!group_.may_repay_search()) return std::nullopt;
    // The passes of a long chain of steps are alike, so the last grid may serve again.
    if (credit_ < 0)
      return precedent_ ? choose_grid(group_, head, fixed, pass, &*precedent_) : std::nullopt;
    const double spent_before = group_.time_spent();
    const std::optional<Grid> grid = choose_grid(group_, head, fixed, pass);
    credit_ -= group_.time_spent() - spent_before;
    if (!grid) return grid;
    credit_ += group_.estimate(*grid, true).net_gain() / 4;
    precedent_ = {*grid, pass.domain, head.sizes.size()};
    return grid;
  }

  bool keep_stages(const Stage& head, AxisSet fixed, Pass& pass) {
    if (pass.task == pass.step && group_.keep_whole()) {
      group_.write_members(pass);
      if (lay_out_buffers(pipeline_, pass) == nullptr) return true;
    }
    const Axes limit = pass.task;
    std::optional<Grid> grid = find_grid(head, fixed, pass);
    // The estimates look at a few steps. Any other may need more, as at the seam of a roll.
    for (int barred = 0; grid && group_.estimate(*grid, true).kept != 0;) {
      group_.write_members(pass);
      const Entry* const too_large = lay_out_buffers(pipeline_, pass);
      if (too_large == nullptr) return true;
      group_.bar(*too_large);
      // Cuts that were made for that stage would only slow the others.
      if (++barred > most_new_searches || credit_ < 0) continue;
      const Axes task = std::exchange(pass.task, limit);
      if (const std::optional<Grid> other = find_grid(head, fixed, pass)) {
        grid = other;
      } else {
        pass.task = task;
      }
    }
    pass.task = limit;
    pass.step = pass.domain.extent;
    pass.buffer_bytes = 0;
    return false;
  }

  void cut_tasks(const Entry& head, const Axes& strides, AxisSet fixed, Pass& pass) const {
    const double operations = std::max(reuse_[head.place].operations, 1.0);
    // Narrow lanes take less time.
    const double narrowness =
        4 / std::clamp(static_cast<double>(head.stage->element_bytes), 1.0, 4.0);
    const double results =
        std::max({least_parallel_work / operations,
                  std::min(narrowness * ample_results, most_work_a_task / operations), 1.0});
    const Axes task = choose_tile({head.footprint.extents(), head.footprint.rank, head.stage->grain,
                                   strides, static_cast<Index>(results)});
    for (std::size_t axis = 0; axis != head.footprint.rank; ++axis) {
      if (!contains(fixed, axis)) pass.task[axis] = task[axis];
    }
  }

  int count_threads(const Pass& pass) const {
    if (in_parallel()) return 1;
    if (choices_.threads != 0) return choices_.threads;
    double work = 0;
    for (const Member& member : pass.members) {
      const Entry& entry = *member.entry;
      if (entry.role != Role::pulled)
        work += static_cast<double>(entry.footprint.volume()) * reuse_[entry.place].operations;
    }
    return static_cast<int>(
        std::clamp(work / least_parallel_work * 2, 1.0, static_cast<double>(num_threads())));
  }

  Pipeline& pipeline_;
  const Choices& choices_;
  const Schedule& schedule_;
  std::span<const Reuse> reuse_;
  std::span<StackNeed> needs_;
  Group group_;
  /// The time left to search for grids. Searches that gain add to it; those that fail end it.
  double credit_ = 0;
  std::optional<Precedent> precedent_;
};

}  // namespace

void plan_passes(Pipeline& pipeline, const Choices& choices, Schedule& schedule) {
  schedule.steering = choices.steering;
  PassPlanner planner(pipeline, choices, schedule);
  for (Entry* entry : schedule.order) {
    if (entry->role == Role::stored) planner.plan(*entry, schedule.passes.emplace_back());
  }
  share_temporaries(pipeline, schedule);
  std::ranges::reverse(schedule.passes);
}

}  // namespace pleat::detail
