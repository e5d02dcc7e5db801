// Timing candidate schedules, one kind of hint after another, on memory of the tuner's own.

#include <chrono>
#include <pleat/core/buffer.hpp>
#include <pleat/core/threads.hpp>
#include <pleat/geometry/strides.hpp>

#include "assign/outputs.hpp"

namespace pleat::detail {
namespace {

/// A candidate must save this share of the time, in all rounds but one, to replace its rival.
constexpr double least_gain = 0.05;
constexpr int rounds_to_lead = 4;
/// The best of many candidates may owe its place to noise, so it meets the default again.
constexpr int rounds_to_confirm = 12;
constexpr double least_timed_seconds = 200e-6;

class Tuner {
 public:
  explicit Tuner(std::span<const Output> outputs) : outputs_(outputs.begin(), outputs.end()) {
    for (Output& output : outputs_) {
      MemoryRef& memory = output.destination;
      const Extents strides(memory.strides, memory.sizes.size());
      const Reach reach = reach_of("autotune", memory.sizes, strides, memory.element_bytes);
      const auto& buffer = buffers_.emplace_back(
          allocate_buffer((reach.end - reach.first) * memory.element_bytes + cache_line));
      // The same strides and alignment make the same plans.
      const Address lowest = advance(address_of(memory.data), reach.first, memory.element_bytes);
      memory.data = pointer_to(advance(address_of(buffer.get()) + lowest % cache_line, -reach.first,
                                       memory.element_bytes));
    }
    // The first run pays for fresh pages.
    seconds({});
    while (seconds({}) < least_timed_seconds) repeats_ *= 2;
  }

  Hints run() {
    const Extents sizes = leading_output(outputs_).destination.sizes;
    if (num_threads() > 1) try_each(&Hints::threads, std::vector{1, num_threads()});
    std::vector<std::string> targets = available_targets();
    targets.erase(targets.begin());
    try_each(&Hints::target, targets);
    try_each(&Hints::tile, tiles(sizes));
    std::vector<Index> long_axes;
    for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
      if (sizes[axis] >= 4) long_axes.push_back(static_cast<Index>(axis));
    }
    if (long_axes.size() > 1) {
      try_each(&Hints::vector_axis, long_axes);
      try_each(&Hints::order, orders(sizes, long_axes));
    }
    return best_ != Hints{} && beats(best_, {}, rounds_to_confirm) ? best_ : Hints{};
  }

 private:
  /// Runs of the last axes, and squares, of several volumes.
  static std::vector<std::vector<Index>> tiles(Extents sizes) {
    std::vector<std::vector<Index>> all;
    for (const Index volume : {1 << 12, 1 << 15, 1 << 18, 1 << 21}) {
      for (const Index longest : {volume, Index{512}, Index{64}}) {
        std::vector<Index> tile(sizes.size());
        Index room = volume;
        for (std::size_t axis = sizes.size(); axis-- != 0; room /= tile[axis])
          tile[axis] = std::min({sizes[axis], room, longest});
        if (std::ranges::find(all, tile) == all.end()) all.push_back(tile);
      }
    }
    return all;
  }

  /// Each moves one axis to just outside the last.
  static std::vector<std::vector<Index>> orders(Extents sizes, Extents long_axes) {
    std::vector<std::vector<Index>> all;
    const auto last = std::ssize(sizes) - 1;
    for (const Index moved : long_axes) {
      if (moved >= last - 1) break;
      std::vector<Index>& order = all.emplace_back();
      for (Index axis = 0; axis != last; ++axis) {
        if (axis != moved) order.push_back(axis);
      }
      order.insert(order.end(), {moved, last});
    }
    return all;
  }

  template <class Field, class Value>
  void try_each(Field Hints::* field, const std::vector<Value>& values) {
    for (const Value& value : values) {
      Hints candidate = best_;
      candidate.*field = value;
      if (is_possible(candidate) && beats(candidate, best_, rounds_to_lead)) best_ = candidate;
    }
  }

  bool is_possible(const Hints& hints) const {
    try {
      explain_outputs(outputs_, hints);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  bool beats(const Hints& candidate, const Hints& rival, int rounds) const {
    int losses = 0;
    for (int round = 0; round != rounds && losses <= 1; ++round) {
      // Taking turns to go first evens out drift.
      const bool leads = round % 2 == 0;
      const double first = seconds(leads ? candidate : rival);
      const double second = seconds(leads ? rival : candidate);
      const double ratio = leads ? first / second : second / first;
      losses += ratio > 2 ? 2 : ratio > 1 - least_gain ? 1 : 0;
    }
    return losses <= 1;
  }

  double seconds(const Hints& hints) const {
    const auto start = std::chrono::steady_clock::now();
    for (Index n = 0; n != repeats_; ++n) assign_outputs(outputs_, hints);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  std::vector<Output> outputs_;
  std::vector<Owner> buffers_;
  Index repeats_ = 1;
  Hints best_;
};

}  // namespace

Hints tune_outputs(std::span<const Output> outputs) {
  // Refuses what the assignment itself would.
  explain_outputs(outputs, {});
  if (volume(leading_output(outputs).destination.sizes) == 0) return {};
  return Tuner(outputs).run();
}

}  // namespace pleat::detail
