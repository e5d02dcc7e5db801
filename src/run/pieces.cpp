#include "run/pieces.hpp"

#include "run/worker.hpp"

namespace pleat::detail {
namespace {

/// A smaller piece is copied in less time than its call takes.
constexpr Index least_piece_bytes = Index{8} << 10U;
/// Each run of results has a cost of its own.
constexpr Index least_run_bytes = 128;
constexpr Index ample_run_bytes = 2048;

/// Short runs pay only if no part goes through a tile, and no two maps write one cold line.
bool pays(const Worker& worker, const Body& body, const Feed& feed, const Region& piece,
          const Placement& to, std::size_t loop) {
  const Region read = feed.footprint(piece);
  if (read.volume() < least_piece_bytes / feed.stage->element_bytes) return false;
  const Index run = piece.extent[loop] * magnitude(to.stride[loop]);
  const bool splits_lines = to.is_cold && !body.operation.folds() &&
                            (to.data | static_cast<Address>(run)) % cache_line != 0;
  return run >= ample_run_bytes ||
         (run >= least_run_bytes && !splits_lines && worker.find(*feed.stage, read).has_value());
}

}  // namespace

void Pieces::for_each(FunctionRef<void(const Region&)> visit) const {
  auto next = std::ranges::upper_bound(join->part_starts, origin + loops.origin[loop]);
  for (Index first = loops.origin[loop]; first != loops.end(loop); ++next) {
    const Index end = std::min(*next - origin, loops.end(loop));
    visit(loops.with(loop, std::exchange(first, end), end));
  }
}

std::optional<Pieces> pieces_of(const Worker& worker, const Body& body, const Region& loops,
                                const Placement& to) {
  // A product would pack its other factor again for each piece.
  if (body.contracts()) return std::nullopt;
  for (const Feed& feed : body.feeds) {
    const Stage& join = *feed.stage;
    if (join.part_starts.empty() || worker.in_memory(join)) continue;
    const std::optional<std::size_t> loop = feed.loop_along(join.joined_axis);
    if (!loop || *loop >= body.outputs) continue;
    const Pieces pieces{&join, loops, *loop, feed.forms[join.joined_axis].origin};
    bool do_all_pay = true;
    pieces.for_each([&](const Region& piece) {
      do_all_pay = do_all_pay && piece.extent[*loop] != loops.extent[*loop] &&
                   pays(worker, body, feed, piece, to.of(piece, loops), *loop);
    });
    if (do_all_pay) return pieces;
  }
  return std::nullopt;
}

}  // namespace pleat::detail
