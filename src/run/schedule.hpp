#pragma once

// A schedule: the passes, roles, steps and memory of one assignment. `schedule/` makes it, and
// `execute` and `explain` only read it. A stage cuts its box into tiles of the pass's `capacity`.

#include <memory_resource>
#include <optional>
#include <unordered_map>
#include <vector>

#include "loops/steering.hpp"
#include "run/body.hpp"

namespace pleat::detail {

/// Where the readers of a stage find its values.
enum class Role : std::uint8_t {
  /// Each reader has it compute the box that it needs, when it needs it.
  pulled,
  /// In a line buffer, which each step of a pass fills once for all readers.
  kept,
  /// In a temporary, which a pass of its own fills.
  stored
};

struct Entry {
  const Stage* stage = nullptr;
  /// Its place in `Schedule::order`.
  std::size_t place = 0;
  /// For each input of the stage; null where nothing of it is read.
  std::span<Entry*> inputs;
  std::size_t readers = 0;
  /// The bounding box of all that is read of it.
  Region footprint = Region::none();
  Role role = Role::pulled;
  /// Why it is stored.
  const char* reason = nullptr;
  /// The number of its temporary, or of its line buffer in the pass.
  std::size_t home = 0;
  /// It is one of several results and reads their places, so its tile is computed before any is
  /// written.
  bool held_back = false;

  bool is_computed_by_readers() const { return role == Role::pulled && stage->memory == nullptr; }
};

/// Input number `input` of one member of a pass is another member.
struct Edge {
  std::size_t input;
  std::size_t producer;
};

struct Member {
  Entry* entry;
  /// Those that lead to a kept stage.
  std::span<Edge> edges = {};
};

struct LineBuffer {
  std::size_t member;
  /// Its data is an offset into a thread's scratch.
  Placement placement = {};
  Index bytes = 0;
  /// It keeps what one step has in common with the next. Other buffers share memory by turns.
  bool slides = false;
};

/// Up to this length, an axis is too short for the lanes.
inline constexpr Index longest_short_axis = 7;

/// The long axis before the stage's last ones, if those are short. The very last may have up to
/// `longest_last` elements.
inline std::optional<std::size_t> axis_before_planes(const Stage& stage, Index longest_last) {
  constexpr Index most_planes = 49;
  Index least_long = 16;
  Index planes = 1;
  for (std::size_t axis = stage.sizes.size(); axis-- != 0 && planes <= most_planes;) {
    const Index size = stage.sizes[axis];
    if (size > (planes == 1 ? longest_last : longest_short_axis))
      return size >= least_long && planes > 1 ? std::optional(axis) : std::nullopt;
    // Rows that could take the lanes give way only to much longer ones.
    if (size > longest_short_axis) least_long *= size;
    planes *= size;
  }
  return std::nullopt;
}

/// Writes one stored stage, its head. Threads take its tasks, which do not depend on their number.
struct Pass {
  /// The stages that it computes, from the head back.
  std::span<Member> members;
  /// In the same order. With none, a task is one step.
  std::span<LineBuffer> buffers = {};
  /// What the steps cut: the head's footprint, and its taps if it is a plain nest.
  Region domain = {};
  Axes task = {};
  Axes step = {};
  /// The boxes of its members may wrap around.
  bool wraps = false;
  /// Its buffers hold last axes of up to this many elements as planes.
  Index longest_planar_axis = 0;
  int threads = 1;
  /// A thread's scratch holds the line buffers, and then a stack for the pulled stages.
  Index buffer_bytes = 0;
  Index stack_bytes = 0;
  /// The most that one tile on that stack holds, and the most tiles.
  Index capacity = 0;
  std::size_t tiles = 0;

  const Entry& head() const { return *members[0].entry; }
  bool has_planes() const { return longest_planar_axis != 0; }
  Tiles tasks() const { return {head().footprint, task}; }

  /// Lays out a line buffer or a tile for `box` of a stage.
  Placement place_buffer(Address data, const Stage& stage, const Region& box) const {
    const std::optional<std::size_t> axis =
        has_planes() ? axis_before_planes(stage, longest_planar_axis) : std::nullopt;
    return axis ? Placement::in_planes(data, box, stage.element_bytes, *axis)
                : Placement::in_rows(data, box, stage.element_bytes);
  }

  bool is_one_step() const { return step == domain.extent; }

  bool cuts_taps() const {
    for (std::size_t i = head().footprint.rank; i < domain.rank; ++i) {
      if (step[i] < domain.extent[i]) return true;
    }
    return false;
  }
};

struct Schedule {
  Schedule(std::pmr::memory_resource& arena, const Placement& to)
      : entries(&arena), order(&arena), passes(&arena), temporaries(&arena), destination(to) {}

  Entry& root() const { return *order.front(); }
  const Entry& entry(const Stage& stage) const { return entries.find(stage.identity)->second; }

  std::pmr::unordered_map<Identity, Entry> entries;
  /// The stages of which something is read. Readers come before their inputs.
  std::pmr::vector<Entry*> order;
  /// In the order in which they run; the last writes the destination.
  std::pmr::vector<Pass> passes;
  /// The bytes of each. Stored stages take turns in them.
  std::pmr::vector<Index> temporaries;
  /// Places the root's whole region.
  Placement destination;
  /// The last pass reads elements of the destination, so it may write each only once. Of several
  /// results, such a one is `held_back` instead.
  bool reads_destination = false;
  std::optional<Steering> steering;
};

/// The bytes of a tile of a pulled stage.
inline Index tile_bytes(const Entry& entry, Index capacity) {
  const Index bytes = entry.stage->element_bytes;
  const Index values = std::min(entry.footprint.volume(), capacity / bytes) * bytes;
  return round_up(values + Placement::row_slack(values), cache_line);
}

}  // namespace pleat::detail
