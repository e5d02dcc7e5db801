#pragma once

// The stages that one pass might keep in line buffers, and what that would gain on a given grid.

#include "schedule/liveness.hpp"
#include "schedule/reuse.hpp"

namespace pleat::detail {

/// The line buffers of a pass take no more than this, which leaves room for its stack.
inline constexpr double most_buffer_bytes = 1 << 20;
/// The same for the first step of a chain, which needs more than the later ones.
inline constexpr double most_laid_out_bytes = 1.25 * most_buffer_bytes;

/// A pass that takes less is not worth cutting up for threads.
inline constexpr double least_parallel_time = 100'000;

struct Grid {
  Axes step;
  /// The axis along which one step follows another, or `max_axes`.
  std::size_t sliding_axis = max_axes;
  /// How many do, at most.
  Index chain = 1;

  bool operator==(const Grid&) const = default;
};

struct Estimate {
  /// The time saved, against keeping nothing.
  double gain = 0;
  /// What is lost again in passing values through the buffers.
  double time_in_buffers = 0;
  double time = 0;
  /// What the first step of a chain takes beyond the others.
  double warm_up = 0;
  /// The part of a step that goes into planning its calls.
  double planning = 0;
  /// What a step takes beyond its `time`, unless it is repeated from the log.
  double planning_of_edges = 0;
  double working_set = 0;
  /// What the buffers take, as they must hold the largest step.
  double reserved = 0;
  std::size_t kept = 0;
  /// Some stage would be kept, but for its size.
  bool lacks_room = false;

  double net_gain() const { return gain - time_in_buffers; }
};

class Group {
 public:
  Group(Pipeline& pipeline, std::span<const Reuse> reuse);

  /// Gathers the candidates of a pass. Returns whether any is worth an estimate.
  bool gather(Entry& head, const Region& domain, const Axes& strides);

  /// Chooses what to keep. Unless `is_strict`, it keeps what it has no room for, too.
  Estimate estimate(const Grid& grid, bool is_strict);
  /// Chooses to keep stages whole. Returns whether they are so small that no grid could gain more
  /// than it takes to find one.
  bool keep_whole();
  /// Makes the choice to keep nothing.
  void keep_nothing();
  /// Later estimates will not keep this stage.
  void bar(const Entry& entry) {
    candidates_[number_of_[entry.place]].is_barred = true;
    last_.reset();
  }
  /// What the estimates have cost, by the count of their boxes.
  double time_spent() const { return time_a_box * effort_; }
  /// Whether keeping every candidate would save more time than the first few estimates take.
  bool may_repay_search() const;

  /// The members and buffers of the last choice.
  void write_members(Pass& pass) const;
  /// Makes the last choice final.
  void assign_roles() const;

 private:
  static constexpr double time_a_box = 80;

  /// A typical step, the one after it, and the first and the last, where borders wrap around.
  enum Probe : std::uint8_t { typical, next, first, last, probe_count };

  struct Candidate {
    Entry* entry;
    std::size_t first_edge = 0;
    std::size_t end_edge = 0;
    bool is_barred = false;
    double least_time = 0;

    // What the last choice found.
    bool is_read = false;
    /// Those of its readers that no other pass computes.
    std::size_t own_readers = 0;
    /// The first candidate that is computed on its own and, through its tree, reads this.
    std::size_t last_read = 0;
    Role role = Role::pulled;
    bool slides = false;
  };

  struct Choice {
    Grid grid;
    bool is_strict;
    Estimate estimate;
  };

  /// What it would mean to keep one stage.
  struct Keeping {
    /// Of a later step, and of the largest.
    double bytes;
    double most_bytes;
    /// What a later step computes.
    Region fresh;
    bool slides;
    double gain = 0;
  };

  using Boxes = std::array<Region, probe_count>;
  struct Steps;

  /// Visits each candidate that is read, which gives its role.
  template <class Choose>
  void walk(const Choose& choose);
  Steps lay_probes(const Grid& grid);
  void ask_inputs(std::size_t number, std::size_t probes);
  /// Nothing, if it would lose time.
  std::optional<Keeping> weigh(std::size_t number, const Steps& steps) const;
  Role choose_role(std::size_t number, const Steps& steps, bool is_strict, Estimate& total);
  bool may_keep(std::size_t number) const;
  Role role_unkept(const Entry& entry) const;
  std::span<const Edge> edges_of(const Candidate& candidate) const {
    return std::span(edges_).first(candidate.end_edge).subspan(candidate.first_edge);
  }

  Pipeline& pipeline_;
  std::span<const Reuse> reuse_;
  const Region* domain_ = nullptr;
  Axes strides_{};
  /// From the head back.
  std::pmr::vector<Candidate> candidates_;
  std::pmr::vector<Edge> edges_;
  std::pmr::vector<Boxes> boxes_;
  /// For each stage, by its place: its number as a candidate, and how many readers have asked.
  std::span<std::size_t> number_of_;
  std::span<std::size_t> asked_;
  std::pmr::vector<Entry*> waiting_;
  Blocks blocks_;
  std::optional<Choice> last_;
  bool has_borders_ = false;
  bool wraps_ = false;
  double largest_kept_ = 0;
  double effort_ = 0;
};

}  // namespace pleat::detail
