#include "loops/summary.hpp"

#include <optional>
#include <pleat/kernel/compiled.hpp>

#include "loops/copy.hpp"
#include "loops/elements.hpp"
#include "loops/summary_states.hpp"
#include "support/function_ref.hpp"

#define PLEAT_PER_TARGET_FILE "loops/moments.inl"
#include <pleat/kernel/each_target.inl>
#define PLEAT_PER_TARGET_FILE "loops/extremes.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

/// Calls `visit` with a zero of the type of the values or keys, and the loops for each level.
template <class Visit>
void with_loops(const Summary& summary, const Visit& visit) {
  const auto moments = [&]<class T>(T zero) {
    static constexpr std::array all{baseline::moment_loops<T>, avx2::moment_loops<T>,
                                    avx512::moment_loops<T>};
    visit(zero, all);
  };
  const auto extremes = [&]<class T>(T zero) {
    static constexpr std::array all{baseline::extreme_loops<T>, avx2::extreme_loops<T>,
                                    avx512::extreme_loops<T>};
    visit(zero, all);
  };
  const bool is_short = summary.type.bytes == 4;
  if (!summary.locates()) return is_short ? moments(0.0F) : moments(0.0);
  if (summary.type.is_inexact()) return is_short ? extremes(0.0F) : extremes(0.0);
  return is_short ? extremes(std::int32_t{}) : extremes(std::int64_t{});
}

template <class T, class State>
void put_state(const Summary& summary, SummaryTarget target, State state, Address to) {
  static_assert(sizeof(State) <= state_bytes_of_summary);
  if (target.accumulates) {
    const State later = std::exchange(state, read_at<State>(to));
    state.merge(later);
  }
  if (target.is_partial) {
    std::memcpy(pointer_to(to), &state, sizeof(state));
  } else {
    const auto result = state.template result<T>(summary);
    std::memcpy(pointer_to(to), &result, sizeof(result));
  }
}

/// The loops of a summary's nest, and the one that takes the lanes.
class SummaryWalk {
 public:
  using Addresses = BasicNest<3>::Addresses;
  using Step = BasicNest<3>::Loop;
  static constexpr Index most_columns = 256;

  explicit SummaryWalk(const Nest& nest) : bytes_(nest.element_bytes[1]) {
    for (const Loop& loop : nest.active())
      (is_tap(loop) ? taps_ : results_)
          .add({loop.extent, {loop.stride[0], loop.stride[1], loop.stride[2]}});
    results_.data = {nest.data[0], nest.data[1], nest.data[2]};
    std::ranges::sort(taps_.active(), std::greater(), [](const Step& tap) {
      return std::pair(tap.stride[2], magnitude(tap.stride[1]));
    });
    const Step* const result = best_of(results_, least_columns);
    const Step* const tap = best_of(taps_, least_run);
    const auto is_dense = [this](const Step* loop, Index least) {
      return loop != nullptr && loop->extent >= least && loop->stride[1] == bytes_;
    };
    has_panels_ = result != nullptr && result->extent >= least_columns &&
                  (is_dense(result, least_columns) || !is_dense(tap, least_run));
    if (result != nullptr)
      columns_ = take(results_, has_panels_ ? result : &results_.active().back());
    if (tap != nullptr) run_ = take(taps_, has_panels_ ? &taps_.active().back() : tap);
  }

  bool has_panels() const { return has_panels_; }

  /// Visits the destination of each result, or of each block of them, with their count and stride.
  void for_each_block(FunctionRef<void(const Addresses&, Index, Index)> visit) const {
    const Index most = columns_.stride[1] == bytes_ ? most_columns : most_columns / 4;
    for_each_point(results_.active(), 3, results_.data, [&](Addresses at) {
      for (Index left = columns_.extent; left != 0;) {
        const Index count = left <= most ? left : std::min(most, left - least_columns);
        visit(at, count, columns_.stride[0]);
        for (std::size_t k = 0; k != 2; ++k) at[k] = advance(at[k], count, columns_.stride[k]);
        left -= count;
      }
    });
  }

  /// The taps of a block's first result, if they are one dense run that fits the buffer. It must
  /// also fill a vector, as the loops end on one that overlaps the vector before it.
  std::optional<TapRun> only_run(const Addresses& first) const {
    if (taps_.depth != 0 || run_.stride[1] != bytes_ || run_.extent < least_columns ||
        run_.extent * bytes_ > std::ssize(buffer_))
      return std::nullopt;
    return TapRun{pointer_to(first[1]), run_.extent, static_cast<Index>(first[2]), run_.stride[2]};
  }

  Index column_pitch() const { return columns_.stride[1]; }

  /// Visits the taps of one result of a block.
  template <class Visit>
  void for_each_run(Addresses first, Index column, const Visit& visit) {
    first[1] = advance(first[1], column, columns_.stride[1]);
    if (const std::optional<TapRun> run = only_run(first)) return visit(*run);
    for_each_point(taps_.active(), 3, first, [&](const Addresses& at) {
      for (Index done = 0, most = std::ssize(buffer_) / bytes_; done < run_.extent; done += most) {
        const Index length = std::min(most, run_.extent - done);
        Address values = advance(at[1], done, run_.stride[1]);
        if (run_.stride[1] != bytes_) {
          CopyNest nest = copy_nest(address_of(buffer_.data()), values, bytes_);
          nest.add({length, {bytes_, run_.stride[1]}});
          copy(nest);
          values = address_of(buffer_.data());
        }
        visit({pointer_to(values), length, static_cast<Index>(at[2]) + done * run_.stride[2],
               run_.stride[2]});
      }
    });
  }

  bool has_one_panel(Index columns) const {
    Index room = taps_a_panel(columns) / run_.extent;
    for (const Step& tap : taps_.active()) room /= tap.extent;
    return room != 0;
  }

  void for_each_panel(const Addresses& first, Index columns,
                      FunctionRef<void(const TapPanel&)> visit) {
    const bool is_staged = columns_.stride[1] != bytes_;
    const Index pitch = columns * bytes_;
    const Index most = taps_a_panel(columns);
    TapPanel panel{is_staged ? buffer_.data() : pointer_to(first[1]), columns, 0, offsets_.data(),
                   places_.data()};
    for_each_point(taps_.active(), 3, first, [&](const Addresses& at) {
      for (Index done = 0; done != run_.extent;) {
        if (panel.taps == most) {
          visit(panel);
          panel.taps = 0;
        }
        const Index count = std::min(most - panel.taps, run_.extent - done);
        if (is_staged) {
          CopyNest nest = copy_nest(address_of(buffer_.data() + panel.taps * pitch),
                                    advance(at[1], done, run_.stride[1]), bytes_);
          nest.add({count, {pitch, run_.stride[1]}});
          nest.add({columns, {bytes_, columns_.stride[1]}});
          copy(nest);
        }
        for (const Index end = done + count; done != end; ++done, ++panel.taps) {
          offsets_.data()[panel.taps] =
              is_staged ? panel.taps * pitch
                        : static_cast<Index>(advance(at[1] - first[1], done, run_.stride[1]));
          places_.data()[panel.taps] = static_cast<Index>(at[2]) + done * run_.stride[2];
        }
      }
    });
    visit(panel);
  }

 private:
  /// The widest vector has this many lanes.
  static constexpr Index least_columns = 16;
  static constexpr Index least_run = 32;
  static constexpr Index most_panel_taps = 64;

  Index taps_a_panel(Index columns) const {
    if (columns_.stride[1] == bytes_) return most_panel_taps;
    return std::min(most_panel_taps, std::ssize(buffer_) / (columns * bytes_));
  }

  /// A dense loop that is long enough, or else the longest.
  const Step* best_of(const BasicNest<3>& loops, Index least) const {
    if (loops.depth == 0) return nullptr;
    return &*std::ranges::max_element(loops.active(), {}, [&](const Step& loop) {
      return std::pair(loop.stride[1] == bytes_ && loop.extent >= least, loop.extent);
    });
  }

  static Step take(BasicNest<3>& loops, const Step* loop) {
    Step* const place = loops.loops.data() + (loop - loops.loops.data());
    std::rotate(place, place + 1, loops.loops.data() + loops.depth);
    return loops.loops[--loops.depth];
  }

  Index bytes_;
  BasicNest<3> results_;
  BasicNest<3> taps_;
  Step columns_{1, {}};
  Step run_{1, {}};
  bool has_panels_;
  std::array<Index, most_panel_taps> offsets_;
  std::array<Index, most_panel_taps> places_;
  alignas(cache_line) std::array<std::byte, std::size_t{16} << 10U> buffer_;
};

template <class T, class State>
void summarize_with(const SummaryLoops<State>& loops, SummaryWalk& walk, const Summary& summary,
                    SummaryTarget target) {
  walk.for_each_block([&](const SummaryWalk::Addresses& at, Index count, Index stride) {
    if (!walk.has_panels()) {
      if (const std::optional<TapRun> run = walk.only_run(at);
          run && loops.finish_runs != nullptr && !target.is_partial && !target.accumulates)
        return loops.finish_runs(summary, *run,
                                 {count, walk.column_pitch(), pointer_to(at[0]), stride});
      for (Index i = 0; i != count; ++i) {
        State state;
        walk.for_each_run(at, i, [&](const TapRun& run) { loops.add_run(summary, run, state); });
        put_state<T>(summary, target, state, advance(at[0], i, stride));
      }
      return;
    }
    if (!target.is_partial && stride == summary.result_bytes() && walk.has_one_panel(count)) {
      return walk.for_each_panel(at, count, [&](const TapPanel& panel) {
        loops.finish_panel(summary, panel, pointer_to(at[0]));
      });
    }
    std::array<State, SummaryWalk::most_columns> states{};
    walk.for_each_panel(
        at, count, [&](const TapPanel& panel) { loops.add_panel(summary, panel, states.data()); });
    for (Index i = 0; i != count; ++i)
      put_state<T>(summary, target, states.data()[i], advance(at[0], i, stride));
  });
}

template <class T, class State>
void merge_with(const SummaryLoops<State>& /*loops*/, const BasicNest<2>& nest,
                const Summary& summary, SummaryTarget target) {
  const auto taps =
      static_cast<std::size_t>(std::ranges::count_if(nest.active(), is_tap<BasicNest<2>::Loop>));
  for_each_point(nest.active().first(nest.depth - taps), 2, nest.data, [&](const auto& result) {
    State state;
    for_each_point(nest.active().last(taps), 2, result,
                   [&](const auto& at) { state.merge(read_at<State>(at[1])); });
    put_state<T>(summary, target, state, result[0]);
  });
}

}  // namespace

const char* Summary::name() const {
  static constexpr std::array names{"mean", "var", "stddev", "argmax", "argmin"};
  return names[static_cast<std::size_t>(statistic)];
}

void summarize(const Nest& nest, const Summary& summary, SummaryTarget target, std::size_t level) {
  SummaryWalk walk(nest);
  with_loops(summary, [&]<class T>(T, const auto& loops) {
    summarize_with<T>(loops[level], walk, summary, target);
  });
}

void merge_states(const BasicNest<2>& nest, const Summary& summary, SummaryTarget target) {
  with_loops(summary, [&]<class T>(T, const auto& loops) {
    merge_with<T>(loops[0], nest, summary, target);
  });
}

void summarize_windows(const WindowPanels& panels, const Summary& summary, std::size_t level) {
  with_loops(summary,
             [&](auto /*zero*/, const auto& loops) { loops[level].roll_windows(summary, panels); });
}

}  // namespace pleat::detail
