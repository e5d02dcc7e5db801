#pragma once

// A kernel in a loop nest where every read is affine.

#include <optional>

#include "loops/overlap.hpp"
#include "loops/sweep.hpp"
#include "run/source.hpp"

namespace pleat::detail {

/// An affine function of the loop indices.
struct Form {
  Index origin = 0;
  Axes step{};

  /// Adds `factor * other`.
  void add(const Form& other, Index factor, std::size_t loops) {
    origin = wrapping_mul_add(factor, other.origin, origin);
    for (std::size_t i = 0; i != loops; ++i)
      step[i] = wrapping_mul_add(factor, other.step[i], step[i]);
  }

  friend bool operator==(const Form&, const Form&) = default;

  Index at(const Region& region) const {
    Index value = origin;
    for (std::size_t i = 0; i != region.rank; ++i)
      value = wrapping_mul_add(step[i], region.origin[i], value);
    return value;
  }
};

/// One operand. Memory has one form, its address; a stage has one for each coordinate.
struct Link {
  const Stage* stage = nullptr;
  Index element_bytes = 0;
  std::span<Form> forms;
  std::size_t feed = 0;

  bool moves_with(std::size_t loop) const {
    return std::ranges::any_of(forms, [loop](const Form& form) { return form.step[loop] != 0; });
  }

  /// What a box of the loops reads of memory.
  Layout layout(const Region& loops) const {
    return {static_cast<Address>(forms[0].at(loops)), element_bytes, loops.extents(),
            forms[0].step};
  }
};

/// Links that read one stage at nearby offsets, and so share a buffer.
struct Feed {
  const Stage* stage = nullptr;
  /// With the least origin of the links.
  std::span<Form> forms;
  /// How far beyond that the other origins lie.
  Axes slack{};

  Region footprint(const Region& loops) const;
  /// Narrows the first `outputs` loops until they read only within `box`. The result may be empty.
  Region loops_within(const Region& box, Region loops, std::size_t outputs) const;
  /// The loop whose index, plus an offset, is the position on this axis and on no other.
  std::optional<std::size_t> loop_along(std::size_t axis) const;
  /// Whether these loops read some values more than once, as under a window or a broadcast.
  bool is_read_again(const Region& loops) const;
  /// The volume of the footprint of a tile. It saturates.
  Index volume(const Axes& tile, std::size_t loops) const;
};

/// One of several folds that run on the same tiles.
struct Sibling {
  Operation operation;
  std::span<const Link> links;
};

/// Beyond this many taps, partial sums are kept apart and added in a tree.
inline constexpr Index long_fold = 4096;

struct Body {
  Operation operation;
  Index element_bytes = 0;
  /// The whole nest. The outputs come first, and then the taps.
  Region loops = {};
  std::size_t outputs = 0;
  std::span<Link> links = {};
  /// Producers come before their consumers.
  std::span<Feed> feeds = {};
  Grain grain = {};
  /// The bytes of the largest array in memory that it reads.
  Index largest_read = 0;
  /// The body only renames the axes of one stage, which can write the destination itself.
  bool forwards = false;
  /// A fold that this map reads once for each result, so that it could write the destination.
  std::optional<std::size_t> in_place_feed = {};
  /// It maps a large array across that array's rows.
  bool transposes = false;
  /// If there are any, they run instead of `operation`, and their results lie this far apart.
  std::span<const Sibling> siblings = {};
  Index sibling_stride = 0;

  Extents output_sizes() const { return loops.extents().first(outputs); }
  bool contracts() const { return operation.work == Work::contraction; }
  /// How many results in a box of the loops read the same values of `link`.
  double uses(const Link& link, const Region& box) const;
  /// A matrix product of more taps than a register tile takes at once. It adds to each result
  /// several times, which is fastest in a dense tile.
  bool is_deep_product() const;
  bool carries_states() const { return operation.work == Work::summary; }
  /// What a fold holds for each result until it has seen every tap.
  Index carried_bytes() const { return carries_states() ? state_bytes_of_summary : element_bytes; }
  Index taps() const { return volume(loops.extents().subspan(outputs)); }
  /// Such a fold keeps partial results.
  bool is_long_fold() const { return taps() > long_fold; }

  /// The step `s` for which every operand depends on two loops only through `s * block + tap`, if
  /// that leaves no gaps: between windows lie values that may not be elements.
  std::optional<Index> window_step(std::size_t block, std::size_t tap) const;

  /// Derives `feeds`, `grain`, `forwards`, `in_place_feed` and `transposes` from the rest.
  void analyse(Pipeline& pipeline);
  /// A copy whose links and feeds are its own.
  Body clone(Pipeline& pipeline) const;
  std::span<const Input> inputs(Pipeline& pipeline) const;
  /// The nest for a region of the outputs: with every tap.
  Region with_taps(const Region& region) const;
};

}  // namespace pleat::detail
