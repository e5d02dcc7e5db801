#include "schedule/grid.hpp"

#include <bit>

#include "run/run_body.hpp"
#include "run/step_log.hpp"
#include "schedule/costs.hpp"

namespace pleat::detail {
namespace {

/// The share of a pass's time that is given up to let threads work on it.
constexpr double worth_of_tasks = 0.15;
constexpr double most_warm_up = 0.02;
constexpr Index least_taps_to_cut = 32;
/// Of one cut. A search that is short of time takes more, on an axis that stays long enough to
/// slide along.
constexpr Index most_parts = 16;
constexpr Index most_parts_in_haste = 32;
constexpr Index least_extent_for_haste = 1024;
constexpr Index ample_tasks = 16;
/// The cost of planning never limits a pass to fewer tasks than this.
constexpr double few_tasks = 4;
constexpr Index ample_steps_a_task = 512;
/// The search may take this share of the time of the pass, and twice that of the gain.
constexpr double most_searching = 0.05;

Index power_of_two_within(double most) {
  return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(most)));
}

/// What it costs that threads wait for the last of a few long tasks. Further tasks gain less and
/// less, so the more there are, the longer they must be for this to count.
double time_idle(double time, Index tasks) {
  const double time_a_task = time / static_cast<double>(tasks);
  const bool is_short = time_a_task <= least_parallel_time * static_cast<double>(tasks);
  return is_short || tasks >= ample_tasks ? 0 : worth_of_tasks * time_a_task;
}

class GridSearch {
 public:
  GridSearch(Group& group, const Stage& head, const Pass& pass)
      : group_(group), head_(head), domain_(pass.domain), limit_(pass.task) {}

  /// Cuts the step again and again, each time along the axis where that loses least.
  std::optional<Grid> run() {
    Grid grid{limit_};
    Estimate loose = group_.estimate(grid, false);
    consider(grid);
    for (bool is_first = true; loose.kept != 0; is_first = false) {
      const double allowed = most_searching * (loose.time + 2 * std::max(loose.gain, 0.0));
      // With that of the next round. The first may overspend, as nothing fits without it.
      const double effort = group_.time_spent() * (is_first ? 2 : 1.3);
      if (effort > (is_first ? 2 : 1) * allowed) break;
      const double excess = loose.working_set / cache_budget();
      // Small cuts find better grids, where there is time for them.
      const bool has_time = 20 * effort < allowed;
      const double parts = has_time ? excess / 8 : 2 * excess;
      const auto most = static_cast<double>(has_time ? most_parts : most_parts_in_haste);
      if (!cut(grid, power_of_two_within(std::clamp(parts, 2.0, most)), loose)) break;
      if (loose.working_set > 4 * most_buffer_bytes) continue;
      const std::optional<Grid> before = best_;
      const Estimate strict = consider(grid);
      const bool fits = !strict.lacks_room && strict.working_set <= cache_budget();
      if (fits && (best_ == before || best_idling_ == 0)) break;
    }
    if (best_) consider_whole_rows(best_->step);
    return best_;
  }

  /// One estimate, for a pass that is much like the `earlier` one.
  std::optional<Grid> follow(const Precedent& earlier) {
    if (earlier.domain.rank != domain_.rank || earlier.outputs != outputs() ||
        earlier.grid.sliding_axis >= outputs() || head_.indivisible != 0)
      return std::nullopt;
    Axes step = limit_;
    for (std::size_t axis = 0; axis != domain_.rank; ++axis) {
      const Index extent = earlier.domain.extent[axis];
      if (magnitude(extent - domain_.extent[axis]) > extent / 8) return std::nullopt;
      if (earlier.grid.step[axis] != extent)
        step[axis] = std::min(earlier.grid.step[axis], step[axis]);
    }
    consider(sliding_along(step, earlier.grid.sliding_axis));
    return best_;
  }

  const Axes& task() const { return best_task_; }

 private:
  std::size_t outputs() const { return head_.sizes.size(); }

  Grid sliding_along(Axes step, std::size_t axis) const {
    // A fold takes its taps in their own order, within one task.
    for (std::size_t tap = outputs(); tap != domain_.rank; ++tap) {
      if (step[tap] != domain_.extent[tap]) axis = tap;
    }
    return {step, axis, ceil_div(limit_[axis], step[axis])};
  }

  /// Makes `grid` finer, and `loose` its estimate with unlimited room. False if no cut keeps a
  /// stage.
  bool cut(Grid& grid, Index parts, Estimate& loose) {
    const Grid before = grid;
    bool found = false;
    const auto attempt = [&](const Grid& finer) {
      const Estimate estimate = group_.estimate(finer, false);
      if (estimate.kept == 0 || (found && estimate.gain <= loose.gain)) return;
      found = true;
      grid = finer;
      loose = estimate;
    };
    for (std::size_t axis = 0; axis != domain_.rank; ++axis) {
      if (before.step[axis] == 1 || contains(head_.indivisible, axis)) continue;
      if (axis >= outputs() && before.step[axis] < least_taps_to_cut) continue;
      Axes step = before.step;
      const bool is_short = step[axis] < least_extent_for_haste;
      step[axis] = ceil_div(step[axis], is_short ? std::min(parts, most_parts) : parts);
      if (step[axis] > 64) step[axis] = round_up(step[axis], 16);
      const Grid finer = sliding_along(step, axis);
      if (finer.sliding_axis >= outputs() && !can_fold_in_steps(*head_.body, step)) continue;
      attempt(finer);
      if (before.sliding_axis < outputs() && finer.sliding_axis < outputs() &&
          before.sliding_axis != axis)
        attempt(sliding_along(step, before.sliding_axis));
    }
    return found;
  }

  /// Strips may have been cut for a stage that found no room in the end.
  void consider_whole_rows(Axes step) {
    if (outputs() < 2) return;
    const std::size_t across = outputs() - 1;
    const std::size_t down = across - 1;
    const Index strips = ceil_div(limit_[across], step[across]);
    if (strips == 1 || step[down] < strips || contains(head_.indivisible, down)) return;
    step[across] = limit_[across];
    step[down] /= strips;
    const Grid grid = sliding_along(step, down);
    if (grid.sliding_axis == down) consider(grid);
  }

  /// Chains of steps are cut into tasks while their warm-up stays small.
  Axes task_of(const Grid& grid, const Estimate& estimate) const {
    Axes task = grid.step;
    if (grid.sliding_axis >= outputs()) return task;
    task[grid.sliding_axis] = limit_[grid.sliding_axis];
    const Index strips = count_tasks(task);
    const double warm_up = std::max(estimate.warm_up, least_parallel_time * most_warm_up / 4) *
                           static_cast<double>(strips);
    double affordable = 1 + most_warm_up * estimate.time / warm_up;
    if (strips == 1 && warm_up < worth_of_tasks * estimate.time)
      affordable = std::max(affordable, 2.0);
    // Each task plans its first steps, and only repeats the later ones.
    if (grid.chain >= 2 * least_steps_to_log) {
      const double planning = estimate.planning + estimate.planning_of_edges;
      const double in_all = std::max(few_tasks, most_warm_up * estimate.time / planning);
      affordable = std::min(affordable, std::max(in_all / static_cast<double>(strips), 1.0));
    }
    const Index wanted = std::max(ceil_div(ample_tasks, strips), grid.chain / ample_steps_a_task);
    const Index pieces = power_of_two_within(std::min(affordable, static_cast<double>(wanted)));
    task[grid.sliding_axis] = grid.step[grid.sliding_axis] * ceil_div(grid.chain, pieces);
    return task;
  }

  Index count_tasks(const Axes& task) const { return Tiles(domain_, task, 0, outputs()).count(); }

  Estimate consider(const Grid& grid) {
    const Estimate estimate = group_.estimate(grid, true);
    const Axes task = task_of(grid, estimate);
    const bool shares_taps = grid.sliding_axis != max_axes && grid.sliding_axis >= outputs() &&
                             shares_fold(*head_.body, domain_);
    const Index tasks = count_tasks(task);
    const double idling = shares_taps ? 0 : time_idle(estimate.time, tasks);
    const std::size_t axis = grid.sliding_axis;
    const Index more_chains =
        axis < outputs() ? tasks - tasks / ceil_div(limit_[axis], task[axis]) : 0;
    const Index planned = std::min(Tiles(domain_, grid.step).count(), least_steps_to_log * tasks);
    const double gain = estimate.net_gain() - static_cast<double>(more_chains) * estimate.warm_up -
                        static_cast<double>(planned) * estimate.planning_of_edges;
    // Having few tasks counts against a grid, but only having one can rule it out.
    const bool pays = estimate.kept != 0 && gain > (tasks == 1 ? idling : 0);
    if (pays && (!best_ || gain - idling > best_gain_ - best_idling_)) {
      best_gain_ = gain;
      best_idling_ = idling;
      best_ = grid;
      best_task_ = task;
    }
    return estimate;
  }

  Group& group_;
  const Stage& head_;
  const Region& domain_;
  Axes limit_;
  std::optional<Grid> best_;
  Axes best_task_{};
  double best_gain_ = 0;
  double best_idling_ = 0;
};

}  // namespace

std::optional<Grid> choose_grid(Group& group, const Stage& head, AxisSet fixed, Pass& pass,
                                const Precedent* earlier) {
  GridSearch search(group, head, pass);
  const std::optional<Grid> grid = earlier != nullptr ? search.follow(*earlier) : search.run();
  if (!grid) return grid;
  pass.step = grid->step;
  for (std::size_t axis = 0; axis != head.sizes.size(); ++axis) {
    if (!contains(fixed, axis)) pass.task[axis] = search.task()[axis];
  }
  return grid;
}

}  // namespace pleat::detail
