#include "run/interior.hpp"

#include "run/worker.hpp"

namespace pleat::detail {
namespace {

/// A smaller copy takes less time than the calls for the edges.
constexpr Index least_spared_bytes = Index{32} << 10U;
/// The copy is little beside so many reads of each value.
constexpr Index most_reads_of_spared = 32;
constexpr Index least_interior_row_bytes = 512;

/// Leaves the edges whole cache lines of results, so that they too run along their rows.
bool widen_edges(Region& inner, const Region& loops, const Body& body, const Placement& to) {
  for (std::size_t i = 0; i != body.outputs; ++i) {
    if (inner.extent[i] == loops.extent[i] || magnitude(to.stride[i]) >= cache_line) continue;
    const Index step = std::max<Index>(magnitude(to.stride[i]), 1);
    const Index line = ceil_div(cache_line, step);
    inner.set(i, loops.origin[i] + round_up(inner.origin[i] - loops.origin[i], line),
              loops.end(i) - round_up(loops.end(i) - inner.end(i), line));
    if (inner.extent[i] < least_interior_row_bytes / step) return false;
  }
  return true;
}

bool is_most_of(const Region& part, const Region& whole) {
  return !part.empty() && part.volume() >= whole.volume() / 4 * 3;
}

}  // namespace

Region interior_of(const Worker& worker, const Body& body, const Region& loops,
                   const Placement& to) {
  Region inner = loops;
  Index spared = 0;
  for (const Feed& feed : body.feeds) {
    if (worker.in_memory(*feed.stage)) continue;
    const Region read = feed.footprint(loops);
    const Region there = worker.part_in_place(*feed.stage, read);
    if (!is_most_of(there, read) || there.volume() == read.volume() ||
        loops.volume() / most_reads_of_spared > read.volume())
      continue;
    const Region fitting = feed.loops_within(there, inner, body.outputs);
    if (!is_most_of(fitting, loops)) continue;
    inner = fitting;
    spared += std::min(there.volume(), least_spared_bytes) * feed.stage->element_bytes;
  }
  return spared >= least_spared_bytes && widen_edges(inner, loops, body, to) ? inner : loops;
}

}  // namespace pleat::detail
