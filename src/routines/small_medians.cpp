#include "routines/small_medians.hpp"

#include <pleat/kernel/compiled.hpp>

#include "routines/network.hpp"

namespace pleat::detail {
namespace {

/// Two squares of 5 x 5, one a row below the other.
constexpr std::size_t most_median_taps = 30;
using TapOffsets = std::array<Index, most_median_taps>;

/// Lines that lie side by side, at least as many as fill a cache line.
struct MedianRun {
  Address from;
  const TapOffsets& taps;
  Address to;
  /// From the results of the upper squares to those of the lower.
  Index lower;
  Index count;
};

using MedianLoop = void (*)(const MedianRun& run);

/// Each array is for the lengths 3, 5 and so on.
struct MedianLoops {
  std::array<MedianLoop, 4> lines;
  std::array<MedianLoop, 2> pairs_of_squares;
};

constexpr std::array median_types{element_type<std::uint8_t>, element_type<std::uint16_t>,
                                  element_type<std::int16_t>, element_type<float>,
                                  element_type<double>};

}  // namespace
}  // namespace pleat::detail

#define PLEAT_PER_TARGET_FILE "routines/small_medians.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

MedianLoop loop_for_length(std::span<const MedianLoop> loops, Index length) {
  const Index place = length / 2 - 1;
  return length % 2 == 1 && place >= 0 && place < std::ssize(loops) ? loops.begin()[place]
                                                                    : nullptr;
}

TapOffsets offsets_of(const BasicNest<1>& taps) {
  TapOffsets offsets{};
  auto* next = offsets.data();
  for_each_point(taps.active(), 1, std::array{Address{0}},
                 [&next](const auto& at) { *next++ = static_cast<Index>(at[0]); });
  return offsets;
}

void medians_of_lines(const LineTile& tile, MedianLoop loop) {
  const Index bytes = tile.lines.element_bytes[0];
  const auto [lines, stride] = tile.across();
  const Index least = cache_line / bytes;
  const bool reads_dense = stride[0] == bytes && lines >= least;
  const bool writes_dense = stride[1] == bytes && reads_dense;
  const Index row = reads_dense ? 4096 : 512;
  std::byte* const rows = tile.workspace((tile.length + 1) * row);
  std::byte* const medians = rows + tile.length * row;
  const TapOffsets in_place = offsets_of(tile.taps);
  TapOffsets packed{};
  for (Index tap = 0; tap != tile.length; ++tap) packed.data()[tap] = tap * row;
  tile.for_each_batch(writes_dense ? lines : row / bytes, [&](const LineBatch& batch) {
    const Address to = writes_dense ? batch.to : address_of(medians);
    if (reads_dense && batch.count >= least) {
      loop({batch.from, in_place, to, 0, batch.count});
    } else {
      tile.pack(batch, {rows, bytes, row});
      loop({address_of(rows), packed, to, 0, std::max(batch.count, least)});
    }
    if (!writes_dense) tile.unpack({medians, bytes, 0}, batch);
  });
}

/// Loop `down` moves each square by one of its rows, which axis `tap` counts.
void medians_of_squares(const LineTile& tile, std::size_t down, std::size_t tap, MedianLoop loop) {
  LineTile pairs = tile;
  const auto [rows, stride] = tile.lines.loops[down];
  std::swap(pairs.taps.loops[0], pairs.taps.loops[tap]);
  ++pairs.taps.loops[0].extent;
  const TapOffsets taps = offsets_of(pairs.taps);
  const auto run = [&, step = stride](Index first, Index count) {
    pairs.lines.loops[down] = {count, {2 * step[0], 2 * step[1]}};
    for (std::size_t k = 0; k != 2; ++k)
      pairs.lines.data[k] = advance(tile.lines.data[k], first, step[k]);
    const auto loops = pairs.lines.active();
    for_each_point(loops.first(loops.size() - 1), 2, pairs.lines.data, [&](const auto& at) {
      loop({at[0], taps, at[1], step[1], loops.back().extent});
    });
  };
  run(0, rows / 2);
  if (rows % 2 == 1) run(rows - 2, 1);
}

bool find_medians_of_squares(const LineTile& tile, const MedianLoops& loops) {
  const auto taps = tile.taps.active();
  if (taps.size() != 2 || taps[0].extent != taps[1].extent || tile.lines.depth < 2) return false;
  const MedianLoop loop = loop_for_length(loops.pairs_of_squares, taps[0].extent);
  const Index bytes = tile.lines.element_bytes[0];
  const auto& [lines, stride] = tile.lines.active().back();
  if (loop == nullptr || stride != std::array{bytes, bytes} || lines * bytes < cache_line)
    return false;
  for (std::size_t down = 0; down + 1 != tile.lines.depth; ++down) {
    for (std::size_t tap = 0; tap != 2; ++tap) {
      if (tile.lines.loops[down].stride[0] != taps[tap].stride[0]) continue;
      medians_of_squares(tile, down, tap, loop);
      return true;
    }
  }
  return false;
}

}  // namespace

bool find_small_medians(const LineTile& tile, ElementType type) {
  static constexpr std::array by_level{baseline::median_loops, avx2::median_loops,
                                       avx512::median_loops};
  const auto place = std::ranges::find(median_types, type) - median_types.begin();
  if (place == std::ssize(median_types)) return false;
  const MedianLoops& loops = by_level[current_level()].begin()[place];
  if (find_medians_of_squares(tile, loops)) return true;
  const MedianLoop loop = loop_for_length(loops.lines, tile.length);
  if (loop != nullptr) medians_of_lines(tile, loop);
  return loop != nullptr;
}

}  // namespace pleat::detail
