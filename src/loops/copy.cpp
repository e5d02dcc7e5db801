#include "loops/copy.hpp"

#include <hwy/cache_control.h>

#include <bit>
#include <cstring>
#include <optional>
#include <pleat/kernel/compiled.hpp>

#include "loops/prefetch.hpp"

namespace pleat::detail {

/// A two-dimensional copy. The columns are the destination's fastest loop.
struct Plane {
  std::byte* to;
  const std::byte* from;
  Index rows;
  Index columns;
  Index to_row;
  Index to_column;
  Index from_row;
  Index from_column;
  bool stream;
  /// How far from each row its side is prefetched, or 0.
  Index to_ahead = 0;
  Index from_ahead = 0;
};

using PlaneCopy = void (*)(const Plane&);

/// Up to this, a dense row is two moves that overlap.
inline constexpr Index short_row_bytes = 128;

}  // namespace pleat::detail

#define PLEAT_PER_TARGET_FILE "loops/copy_plane.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

constexpr std::array plane_copies{baseline::plane_copies, avx2::plane_copies, avx512::plane_copies};

/// Pairs the destination's fastest loop with the source's, so a transpose reads whole cache lines.
void choose_rows(CopyNest& nest) {
  const std::size_t columns = nest.depth - 1;
  std::size_t rows = columns - 1;
  // Each plane costs a call.
  if (rows != 0 && nest.loops[rows].extent < 4 && nest.loops[rows - 1].extent >= 16) --rows;
  Index least = magnitude(nest.loops[columns].stride[1]);
  for (std::size_t i = 0; i != columns; ++i) {
    const Index stride = magnitude(nest.loops[i].stride[1]);
    // Loops that read the same cache lines again are no transpose.
    if (stride != 0 && stride < least &&
        stride * nest.loops[i].extent <= magnitude(nest.loops[columns].stride[1])) {
      least = stride;
      rows = i;
    }
  }
  // No vector loop takes so small a plane, so the nearest longer loop makes fewer of them.
  const bool is_tiny = nest.loops[columns].extent < 8;
  for (std::size_t i = columns; is_tiny && nest.loops[rows].extent < 4 && i-- != 0;) {
    if (nest.loops[i].extent >= 4) rows = i;
  }
  std::rotate(&nest.loops[rows], &nest.loops[rows + 1], &nest.loops[columns]);
}

/// The last two loops are the rows and columns of each plane.
void copy_planes(const CopyNest& nest, Caching caching) {
  const Index bytes = nest.element_bytes[0];
  const auto& rows = nest.loops[nest.depth - 2];
  const auto& columns = nest.loops[nest.depth - 1];
  const auto size_class = static_cast<std::size_t>(std::countr_zero(static_cast<unsigned>(bytes)));
  const PlaneCopy copy_plane = plane_copies[current_level()][size_class];
  const Index row_bytes = columns.extent * bytes;
  const auto rows_ahead = [&](std::size_t k) {
    const bool is_wanted = ((caching.cold >> k) & 1U) != 0 && row_bytes <= prefetched_bytes;
    return is_wanted ? ceil_div(prefetched_bytes, row_bytes) * rows.stride[k] : 0;
  };
  const Index to_ahead = caching.stream ? 0 : rows_ahead(0);
  const Index from_ahead = rows_ahead(1);
  const bool fetches_planes = from_ahead != 0 && rows.extent * row_bytes <= small_plane_bytes;
  const auto copy_at = [&](const CopyNest::Addresses& at, Index ahead) {
    copy_plane({pointer_to(at[0]), pointer_to(at[1]), rows.extent, columns.extent, rows.stride[0],
                columns.stride[0], rows.stride[1], columns.stride[1], caching.stream, to_ahead,
                ahead});
  };
  // Each plane waits until the next is known.
  std::optional<CopyNest::Addresses> waiting;
  for_each_point(nest.active().first(nest.depth - 2), 2, nest.data, [&](const auto& at) {
    if (const auto last = std::exchange(waiting, at))
      copy_at(*last, fetches_planes ? static_cast<Index>(at[1] - (*last)[1]) : from_ahead);
  });
  if (waiting) copy_at(*waiting, from_ahead);
}

}  // namespace

void copy(CopyNest& nest, Caching caching) {
  nest.simplify();
  const Index bytes = nest.element_bytes[0];
  // Only a copy of an array onto itself starts where its source does.
  if (nest.data[0] == nest.data[1]) return;
  if (nest.depth == 0) nest.loops[nest.depth++] = {1, {bytes, bytes}};
  if (nest.depth == 1) {
    nest.loops[nest.depth++] = nest.loops[0];
    nest.loops[0] = {1, {0, 0}};
  }
  choose_rows(nest);
  const auto& rows = nest.loops[nest.depth - 2];
  const auto& columns = nest.loops[nest.depth - 1];
  const Index row_bytes = columns.extent * bytes;
  if (nest.depth > 2 && !caching.stream && columns.stride == std::array{bytes, bytes} &&
      row_bytes >= 8 && row_bytes <= short_row_bytes) {
    static constexpr std::array by_level{baseline::copy_short_rows, avx2::copy_short_rows,
                                         avx512::copy_short_rows};
    const auto copy_short = by_level[current_level()];
    return for_each_point(nest.active().first(nest.depth - 3), 2, nest.data, [&](const auto& at) {
      copy_short(at, nest.loops[nest.depth - 3], rows, row_bytes);
    });
  }
  copy_planes(nest, caching);
}

void stream_bytes(std::byte* to, const std::byte* from, Index bytes) {
  static constexpr std::array by_level{baseline::stream_run, avx2::stream_run, avx512::stream_run};
  by_level[current_level()](to, from, bytes);
}

void finish_streaming() { hwy::FlushStream(); }

}  // namespace pleat::detail
