#pragma once

// For the stages that run loops of their own on tiles of their inputs.

#include "run/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {

/// A line of more bytes than this is stored, as a tile would hold too few of them.
inline constexpr Index longest_pulled_line = Index{32} << 10U;

/// For a reader whose tiles cut `axes`: `input`, stored if each cut would repeat costly work.
inline const Stage& cuttable(Pipeline& pipeline, const Stage& input, AxisSet axes) {
  if (!input.holds_costly || (input.grain.whole & axes) == 0) return input;
  return stored_stage(pipeline, pipeline.source(input, input.sizes),
                      "its reader cuts across its lines");
}

/// Where the values of `region` lie already; or else `room`, where they are computed.
inline Placement find_or_fill(Worker& worker, const Stage& stage, const Region& region,
                              const Placement& room) {
  // A description shows the work of the other tiles.
  if (worker.in_memory(stage) || !worker.describing()) {
    if (const std::optional<Placement> there = worker.find(stage, region)) return *there;
  }
  worker.fill(stage, region, room);
  return room;
}

inline Placement find_or_fill(Worker& worker, const Stage& stage, const Region& region,
                              Address buffer) {
  return find_or_fill(worker, stage, region, Placement::dense(buffer, region, stage.element_bytes));
}

/// The bytes of a buffer for tiles of at most `elements`.
inline Index tile_buffer_bytes(const Stage& stage, Index elements) {
  return round_up(std::min(volume(stage.sizes), elements) * stage.element_bytes, cache_line);
}

}  // namespace pleat::detail
