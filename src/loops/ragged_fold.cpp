#include "loops/ragged_fold.hpp"

#include <pleat/kernel/compiled.hpp>

#include "loops/prefetch.hpp"
#include "support/caches.hpp"

namespace pleat::detail {
namespace {

struct RaggedPlane {
  RaggedRow row;
  Address out;
  Address in;
  Loop rows;
  /// The offsets of the taps in one round.
  std::span<const Index> taps;
  /// How far ahead to prefetch, or 0.
  Index ahead;
  bool accumulate;
  /// Each row also prefetches so many bytes of the next plane's input, from here on.
  Index upcoming_a_row = 0;
  Address upcoming = 0;
};

struct RaggedLoop {
  void (*run)(const RaggedPlane&) = nullptr;
  Index lanes = 0;
};

}  // namespace
}  // namespace pleat::detail

#define PLEAT_PER_TARGET_FILE "loops/ragged_fold.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

template <class Fn, class T>
constexpr std::array loops_by_level{baseline::ragged_loop<Fn, T>, avx2::ragged_loop<Fn, T>,
                                    avx512::ragged_loop<Fn, T>};

template <class T>
RaggedLoop find_loop(FoldKind kind, std::size_t level) {
  if (kind == FoldKind::sum) return loops_by_level<fn::Add, T>[level];
  if (kind == FoldKind::maximum) return loops_by_level<fn::Maximum, T>[level];
  return kind == FoldKind::minimum ? loops_by_level<fn::Minimum, T>[level] : RaggedLoop{};
}

RaggedLoop find_loop(Folding folding, std::size_t level) {
  if (folding.type == element_type<float>) return find_loop<float>(folding.kind, level);
  return folding.type == element_type<double> ? find_loop<double>(folding.kind, level)
                                              : RaggedLoop{};
}

/// Memory delivers one run faster than one for each tap. So if a plane reads most of a block that
/// fits the cache, the next block is prefetched in its own order.
bool is_worth_prefetching(Index block, Index rows, Index bytes_a_row) {
  constexpr Index least_rows = 8;
  return block > 0 && block <= second_cache_bytes() / 2 && rows >= least_rows &&
         bytes_a_row >= block / 4 * 3 / rows;
}

}  // namespace

Index ragged_lanes(Folding folding, std::size_t level) { return find_loop(folding, level).lanes; }

void fold_ragged(const Nest& nest, const RaggedRow& row, Folding folding, bool cold,
                 std::size_t level) {
  const auto count = static_cast<std::size_t>(std::ranges::count_if(nest.active(), is_tap<Loop>));
  std::array<Index, most_ragged_taps> offsets;
  std::size_t taps = 0;
  for_each_point(nest.active().last(count), 2, std::array<Address, 2>{},
                 [&](const auto& at) { offsets[taps++] = static_cast<Index>(at[1]); });

  RaggedPlane plane{row, 0, 0, {1, {}}, {}, 0, false};
  auto outputs = nest.active().first(nest.depth - count);
  if (!outputs.empty()) {
    plane.rows = outputs.back();
    outputs = outputs.first(outputs.size() - 1);
  }
  const RaggedLoop loop = find_loop(folding, level);
  const auto group = static_cast<std::size_t>(std::max<Index>(max_streams / row.rounds, 1));
  const auto all_taps = std::span(offsets).first(taps);
  const Index block = outputs.empty() ? 0 : outputs.back().stride[1];
  const Index row_bytes = std::ssize(all_taps) * row.rounds * row.length * folding.type.bytes;
  if (cold && (follows_many_runs() || !has_room_for_far_prefetches())) {
    plane.ahead = 4 * cache_line;
  } else if (cold && is_worth_prefetching(block, plane.rows.extent, row_bytes)) {
    const auto runs = static_cast<Index>((taps + group - 1) / group);
    plane.upcoming_a_row = round_up(ceil_div(block, runs * plane.rows.extent), cache_line);
  } else if (cold) {
    const Index streams = row.rounds * static_cast<Index>(std::min(group, taps));
    plane.ahead = round_up(2 * prefetched_bytes / streams, cache_line);
  }
  const Index to_next_block =
      block + std::ranges::min(all_taps) + std::min<Index>((row.rounds - 1) * row.round_stride, 0);
  for_each_point(outputs, 2, std::array{nest.data[0], nest.data[1]}, [&](const auto& at) {
    plane.upcoming = advance(at[1], 1, to_next_block);
    plane.out = at[0];
    plane.in = at[1];
    for (std::size_t first = 0; first < taps; first += group) {
      plane.taps = all_taps.subspan(first, std::min(group, taps - first));
      plane.accumulate = first != 0;
      loop.run(plane);
      plane.upcoming = advance(plane.upcoming, plane.rows.extent, plane.upcoming_a_row);
    }
  });
}

}  // namespace pleat::detail
