#include "run/body_tile.hpp"

#include "run/worker.hpp"

namespace pleat::detail {
namespace {

constexpr Index many_taps = 64;
constexpr Index most_reuse = 16;
/// Results in a tile that reads stages. Its buffers stay in the second cache, and it repays its
/// planning.
constexpr Index staged_tile_volume = Index{1} << 15U;

}  // namespace

Axes choose_body_tile(const Worker& worker, const Body& body, const Region& loops,
                      const Placement& to) {
  std::array<const Feed*, max_operands> buffered{};
  std::size_t count = 0;
  for (const Feed& feed : body.feeds) {
    if (!worker.in_memory(*feed.stage) && !worker.find(*feed.stage, feed.footprint(loops)))
      buffered[count++] = &feed;
  }
  const bool is_long = body.is_long_fold();
  if (count == 0 && !is_long) return loops.extent;

  const auto fits = [&](const Axes& tile) {
    const Index results = volume({tile.data(), body.outputs});
    const Index taps = volume(Extents(tile).subspan(body.outputs, loops.rank - body.outputs));
    const bool holds_partials = is_long || (body.carries_states() && taps < body.taps());
    if (holds_partials && results > worker.capacity() / body.carried_bytes()) return false;
    if (is_long && taps > long_fold && taps > 16 * long_fold / results) return false;
    return std::ranges::all_of(std::span(buffered).first(count), [&](const Feed* feed) {
      // A sparse box, as of a diagonal, would compute mostly values that nobody reads.
      const Index needed = feed->volume(tile, loops.rank);
      return needed <= worker.capacity() / feed->stage->element_bytes &&
             (needed <= 1024 || needed / 16 / taps <= results);
    });
  };
  // A result that takes many taps is little work to write, so the feeds alone shape the tile.
  if (count != 0 && !body.contracts() && body.taps() >= many_taps &&
      std::ranges::none_of(body.feeds, [&](const Feed& feed) {
        return feed.is_read_again(loops) && !worker.in_memory(*feed.stage);
      })) {
    return choose_tile({loops.extents(), body.outputs, body.grain, to.stride,
                        ceil_div(staged_tile_volume, body.taps()), 1},
                       fits);
  }
  // The aim is small buffers, so a body that reads each value many times takes more results.
  const Index results = volume(loops.extents().first(body.outputs));
  Index read = 1;
  Index widest = 1;
  Index least_reuse = body.contracts() ? most_reuse : body.taps() > 1 ? 2 : 1;
  for (const Feed* feed : std::span(buffered).first(count)) {
    read = std::max(read, feed->volume(loops.extent, loops.rank));
    widest = std::max(widest, feed->stage->element_bytes);
    // Planning a reduction is slow, and a halo is computed twice, so those take larger tiles.
    if (feed->stage->holds_costly || feed->slack != Axes{})
      least_reuse = std::max<Index>(least_reuse, 2);
  }
  const Index reuse = std::clamp(results / read, least_reuse, most_reuse);
  // Several tiles must share the cache, and short turns keep reads and writes of memory
  // overlapping.
  const Index aim = reuse * staged_tile_volume * ceil_div(Index{4}, widest) /
                    (count > 1 || (body.operation.cold != 0 && reuse == 1) ? 2 : 1);
  return choose_tile({loops.extents(), body.outputs, body.grain, to.stride, aim}, fits);
}

}  // namespace pleat::detail
