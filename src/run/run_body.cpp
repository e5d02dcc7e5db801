#include "run/run_body.hpp"

#include <bit>
#include <cmath>

#include "loops/contraction.hpp"
#include "run/body_tile.hpp"
#include "run/interior.hpp"
#include "run/pieces.hpp"
#include "support/caches.hpp"

namespace pleat::detail {
namespace {

constexpr Index least_radix = 32;
/// A long fold with few results is cut into tasks, however many threads there are. Each task has
/// partial results of its own, so more results mean fewer tasks.
constexpr Index most_shared_parts = 16;
constexpr Index least_shared_parts = 4;
constexpr Index most_shared_bytes = Index{256} << 10U;
constexpr Index few_results = 256;
constexpr Index least_shared_work = Index{1} << 18U;
/// A step of a long fold has at most this many bytes of results.
constexpr Index most_stepped_bytes = Index{16} << 10U;

Index partial_levels(const Body& body) {
  return body.taps() <= long_fold ? 0 : body.taps() <= long_fold * long_fold ? 1 : 2;
}

Index partial_bytes(const Body& body, Index capacity) {
  const Index results = std::min(volume(body.output_sizes()),
                                 std::max(capacity, most_stepped_bytes) / body.carried_bytes());
  return round_up(results * body.carried_bytes(), cache_line);
}

/// The most results of a fold that is shared out: all, if they fit.
Index shared_results(const Body& body) {
  const Index all = volume(body.output_sizes());
  return all <= most_shared_bytes / least_shared_parts / body.carried_bytes() ? all : few_results;
}

Index shared_parts(const Body& body) {
  const Index room = most_shared_bytes / (shared_results(body) * body.carried_bytes());
  return std::min(most_shared_parts,
                  static_cast<Index>(std::bit_floor(static_cast<std::size_t>(room))));
}

Index shared_bytes(const Body& body) {
  if (partial_levels(body) == 0) return 0;
  return round_up(shared_parts(body) * shared_results(body) * body.carried_bytes(), cache_line);
}

Index workspace_bytes(const Body& body, Index capacity) {
  // Long runs on both sides of a transpose take half the second cache, and their padding.
  if (body.transposes) {
    const Index values = std::min(2 * capacity, second_cache_bytes() / 2);
    return round_up(values + values / 7, cache_line);
  }
  const auto contracts = [](const Sibling& fold) {
    return fold.operation.work == Work::contraction;
  };
  if (!body.contracts() && std::ranges::none_of(body.siblings, contracts)) return 0;
  Index largest = 1;
  for (const Link& link : body.links) {
    Index count = 1;
    for (std::size_t i = 0; i != body.loops.rank; ++i) {
      if (i >= body.outputs || link.moves_with(i)) {
        count = std::min(count * std::min(body.loops.extent[i], Index{1} << 20U), Index{1} << 20U);
      }
    }
    largest = std::max(largest, count);
  }
  return round_up(contraction_workspace_bytes(largest, body.taps(), body.element_bytes),
                  cache_line);
}

/// Where `to` places the footprint of a feed whose axes the loops only rename.
Placement as_seen_by(const Feed& feed, const Region& loops, const Placement& to) {
  Placement renamed{to.data, {}, to.stream, to.is_cold};
  for (std::size_t axis = 0; axis != feed.forms.size(); ++axis) {
    for (std::size_t i = 0; i != loops.rank; ++i) {
      const Index step = feed.forms[axis].step[i];
      renamed.stride[axis] += step * to.stride[i];
      if (step < 0) renamed.data = advance(renamed.data, loops.extent[i] - 1, to.stride[i]);
    }
  }
  return renamed;
}

void forward(Worker& worker, const Body& body, const Region& loops, const Placement& to) {
  const Feed& feed = body.feeds[0];
  worker.fill(*feed.stage, feed.footprint(loops), as_seen_by(feed, loops, to));
}

/// One call of `run_body`.
class BodyRun {
 public:
  /// With `takes_steps`, each tile is a step of the pass. With `is_partial`, a summary writes
  /// states.
  BodyRun(const Body& body, const Axes& tile, bool takes_steps, bool is_partial = false)
      : body_(body), tile_(tile), takes_steps_(takes_steps), is_partial_(is_partial) {}

  /// Folds all taps of `loops` into `to`.
  void fold(Worker& worker, const Region& loops, const Placement& to, bool accumulate) const {
    const Tiles chunks(loops, tile_, body_.outputs, loops.rank);
    if (body_.carries_states() && !is_partial_ && (takes_steps_ || chunks.count() != 1))
      return fold_states(worker, loops, to);
    if (chunks.count() == 1) return run_tile(worker, loops, to, accumulate);
    const Region results{body_.outputs, loops.origin, loops.extent};
    if (worker.can_share() && shares_fold(body_, loops))
      return fold_shared(worker, loops, chunks, to, accumulate);
    if (worker.describing()) return run_tile(worker, chunks.typical(), to, false);
    fold_range(worker, results, chunks, {0, chunks.count()}, to.cached(), accumulate,
               partial_levels(body_));
  }

 private:
  struct Range {
    Index first;
    Index count;

    Range part(Index number, Index parts) const {
      const auto bound = [&](Index n) { return static_cast<Index>(WideIndex{count} * n / parts); };
      return {first + bound(number), bound(number + 1) - bound(number)};
    }
  };

  Placement partials_at(const Worker& worker, const Region& results, Index level) const {
    const Index offset = workspace_bytes(body_, worker.capacity()) + shared_bytes(body_) +
                         level * partial_bytes(body_, worker.capacity());
    return Placement::dense(advance(worker.scratch(), 1, offset), results, body_.carried_bytes());
  }

  void fold_partials(Worker& worker, const Region& results, const Placement& to,
                     const Placement& from, Index count, Index stride, bool accumulate) const {
    if (body_.carries_states()) {
      worker.merge(*body_.operation.summary, results, to, from, count, stride,
                   {is_partial_, accumulate});
    } else {
      worker.fold(*body_.operation.reducer, results, to, from, count, stride, accumulate);
    }
  }

  void fold_states(Worker& worker, const Region& loops, const Placement& to) const {
    const Region results{body_.outputs, loops.origin, loops.extent};
    const Placement states = partials_at(worker, results, partial_levels(body_));
    BodyRun(body_, tile_, takes_steps_, true).fold(worker, loops, states, false);
    fold_partials(worker, results, to, states, 1, 0, false);
  }

  void fold_range(Worker& worker, const Region& results, const Tiles& chunks, Range range,
                  const Placement& to, bool accumulate, Index levels) const {
    if (levels == 0 || range.count <= least_radix) {
      for (Index n = 0; n != range.count; ++n) {
        run_tile(worker, chunks[range.first + n], to, accumulate || n != 0);
      }
      return;
    }
    const auto parts = static_cast<Index>(
        std::ceil(std::pow(static_cast<double>(range.count), 1 / static_cast<double>(levels + 1))));
    const Placement partial = partials_at(worker, results, levels - 1);
    for (Index n = 0; n != parts; ++n) {
      fold_range(worker, results, chunks, range.part(n, parts), partial, false, levels - 1);
      fold_partials(worker, results, to, partial, 1, 0, accumulate || n != 0);
    }
  }

  void fold_shared(Worker& worker, const Region& loops, const Tiles& chunks, const Placement& to,
                   bool accumulate) const {
    const Region results{body_.outputs, loops.origin, loops.extent};
    const Index parts = std::min(shared_parts(body_), chunks.count());
    const Index part_bytes = results.volume() * body_.carried_bytes();
    const auto partials =
        Placement::dense(advance(worker.scratch(), 1, workspace_bytes(body_, worker.capacity())),
                         results, body_.carried_bytes());
    worker.share(parts, [&](Worker& helper, Index n) {
      Placement partial = partials;
      partial.data = advance(partial.data, n, part_bytes);
      if (takes_steps_) helper.empty_buffers();
      if (helper.describing()) return run_tile(helper, chunks.typical(), partial, false);
      fold_range(helper, results, chunks, Range{0, chunks.count()}.part(n, parts), partial, false,
                 partial_levels(body_));
    });
    fold_partials(worker, results, to, partials, parts, part_bytes, accumulate);
  }

  /// For each feed, where the stage's origin would lie. The entries past the last stay unset.
  struct Fetched {
    Address origin;
    Axes stride;
    bool is_cold;
  };
  using Reads = std::array<Fetched, max_operands>;

  void run_tile(Worker& worker, const Region& loops, Placement to, bool accumulate) const {
    if (takes_steps_) return run_step(worker, loops, to, accumulate);
    std::array<Worker::Lease, max_operands> leases;
    Reads reads;
    for (std::size_t i = 0; i != body_.feeds.size(); ++i) {
      const Feed& feed = body_.feeds[i];
      const Region needed = feed.footprint(loops);
      const bool is_in_place =
          i == body_.in_place_feed &&
          worker.fill_in_place(*feed.stage, needed, as_seen_by(feed, loops, to));
      to.is_cold = to.is_cold && !is_in_place;
      const Placement found =
          is_in_place ? as_seen_by(feed, loops, to) : worker.fetch(*feed.stage, needed, leases[i]);
      reads[i] = {found.of(Region{needed.rank}, needed).data, found.stride, found.is_cold};
    }
    if (body_.siblings.empty())
      return sweep(worker, body_.operation, body_.links, loops, to, reads, accumulate);
    Placement next = to;
    for (const Sibling& fold : body_.siblings) {
      sweep(worker, fold.operation, fold.links, loops, next, reads, accumulate);
      next.data = advance(next.data, 1, body_.sibling_stride);
    }
  }

  [[gnu::noinline]] void run_step(Worker& worker, const Region& loops, const Placement& to,
                                  bool accumulate) const {
    worker.begin_step(loops);
    const Axes tile = choose_body_tile(worker, body_, loops, to);
    const BodyRun within(body_, tile, false, is_partial_);
    worker.for_each(loops, Tiles(loops, tile, 0, body_.outputs), [&](const Region& part) {
      bool folds_in = accumulate;
      worker.for_each(part, Tiles(part, tile, body_.outputs, part.rank), [&](const Region& chunk) {
        within.run_tile(worker, chunk, to.of(part, loops), std::exchange(folds_in, true));
      });
    });
  }

  /// Not inlined, so that its large frame is not part of the recursion through the stages.
  [[gnu::noinline]] void sweep(Worker& worker, const Operation& own, std::span<const Link> links,
                               const Region& loops, const Placement& to, const Reads& reads,
                               bool accumulate) const {
    Operation operation = own;
    Nest nest;
    nest.arrays = links.size() + 1;
    nest.data[0] = to.data;
    nest.element_bytes[0] = is_partial_ ? body_.carried_bytes() : body_.element_bytes;
    for (std::size_t k = 1; k != nest.arrays; ++k) {
      const Link& link = links[k - 1];
      Form address =
          link.stage == nullptr ? link.forms[0] : Form{static_cast<Index>(reads[link.feed].origin)};
      for (std::size_t axis = 0; link.stage != nullptr && axis != link.forms.size(); ++axis) {
        address.add(link.forms[axis], reads[link.feed].stride[axis], loops.rank);
      }
      if (link.stage != nullptr && reads[link.feed].is_cold) operation.cold |= 1U << k;
      nest.data[k] = static_cast<Address>(address.at(loops));
      nest.element_bytes[k] = link.element_bytes;
      for (std::size_t i = 0; i != loops.rank; ++i) nest.loops[i].stride[k] = address.step[i];
    }
    if (body_.carries_states()) add_places(nest, loops);
    for (std::size_t i = 0; i != loops.rank; ++i) {
      nest.keep(i, loops.extent[i], i < body_.outputs ? to.stride[i] : 0);
    }
    // Only the last taps complete the results.
    for (std::size_t i = body_.outputs; i != loops.rank; ++i) {
      if (loops.end(i) != body_.loops.end(i)) operation.finish = nullptr;
    }
    if (to.is_cold) operation.cold |= 1U;
    operation.accumulate = accumulate;
    operation.is_partial = is_partial_;
    operation.stream = to.stream && !accumulate;
    operation.workspace = worker.scratch();
    operation.workspace_bytes = workspace_bytes(body_, worker.capacity());
    worker.sweep(nest, operation);
  }

  /// Adds an array whose addresses count the taps in row-major order.
  void add_places(Nest& nest, const Region& loops) const {
    const std::size_t k = nest.arrays++;
    nest.data[k] = 0;
    nest.element_bytes[k] = 1;
    Index weight = 1;
    for (std::size_t i = loops.rank; i-- != 0;) {
      if (i < body_.outputs) weight = 0;
      nest.loops[i].stride[k] = weight;
      nest.data[k] = advance(nest.data[k], loops.origin[i], weight);
      weight *= body_.loops.extent[i];
    }
  }

  const Body& body_;
  const Axes& tile_;
  bool takes_steps_;
  bool is_partial_;
};

/// With a `step`, the tiles are the steps of the pass.
void run_tiles(Worker& worker, const Body& body, const Region& loops, const Placement& to,
               bool accumulate, const Axes* step = nullptr) {
  const Axes tile = step != nullptr ? *step : choose_body_tile(worker, body, loops, to);
  const BodyRun run(body, tile, step != nullptr);
  worker.for_each(loops, Tiles(loops, tile, 0, body.outputs), [&](const Region& part) {
    run.fold(worker, part, to.of(part, loops), accumulate);
  });
}

}  // namespace

Index body_scratch_bytes(const Body& body, Index capacity) {
  return workspace_bytes(body, capacity) + shared_bytes(body) +
         (partial_levels(body) + (body.carries_states() ? 1 : 0)) * partial_bytes(body, capacity);
}

bool shares_fold(const Body& body, const Region& loops) {
  return partial_levels(body) != 0 && loops.volume() >= least_shared_work &&
         volume(loops.extents().first(body.outputs)) <= shared_results(body);
}

bool can_fold_in_steps(const Body& body, const Axes& step) {
  return (partial_levels(body) == 0 && !body.carries_states()) ||
         volume({step.data(), body.outputs}) <= most_stepped_bytes / body.carried_bytes();
}

void run_body(Worker& worker, const Stage& owner, const Body& body, const Region& loops,
              const Placement& to, bool accumulate) {
  if (body.forwards) return forward(worker, body, loops, to);
  const Axes* const step = worker.steps_within(owner);
  if (step != nullptr || body.feeds.empty())
    return run_tiles(worker, body, loops, to, accumulate, step);
  if (const std::optional<Pieces> pieces = pieces_of(worker, body, loops, to)) {
    worker.remark({"it runs on each piece of s", worker.entry(*pieces->join).place,
                   ", which is never joined; the first piece is shown"});
    return pieces->for_each([&](const Region& piece) {
      run_body(worker, owner, body, piece, to.of(piece, loops), accumulate);
    });
  }
  const Region inner = interior_of(worker, body, loops, to);
  if (inner.extent == loops.extent) return run_tiles(worker, body, loops, to, accumulate);
  worker.remark({"only the edges copy their inputs"});
  if (worker.describing()) return run_tiles(worker, body, loops, to, accumulate);
  run_tiles(worker, body, inner, to.of(inner, loops), accumulate);
  for_each_around(inner, loops, [&](const Region& edge) {
    run_tiles(worker, body, edge, to.cached().of(edge, loops), accumulate);
  });
}

}  // namespace pleat::detail
