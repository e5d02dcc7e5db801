#include "schedule/reuse.hpp"

#include <ranges>

#include "schedule/costs.hpp"

namespace pleat::detail {
namespace {

/// Pulling recurses. A level with a tile counts more, as all of them must fit the cache.
constexpr std::size_t deepest_tree = 12;
constexpr std::size_t tile_depth = 2;
constexpr std::size_t deepest_light_tree = 6;
/// A border that takes no more of a stage than this is computed again, which spares a copy of all.
constexpr double most_border = 0.1;

/// How a stage is read, and what its tree holds.
struct Reading {
  /// The sum of the shares of it that its readers take.
  double shares = 0;
  /// How much more their tiles would compute again, were it pulled.
  double repeats = 0;
  double time_of_readers = 0;
  std::size_t depth = 0;
  bool has_arithmetic = false;
  bool is_costly = false;
  bool reads_reused = false;
  bool reads_light = false;
};

/// The share of a feed that would be computed again, were each piece of a row a tile.
double repeats_by_rows(const Body& body, const Feed& feed) {
  constexpr Index shortest_piece = 256;
  Axes tile = body.loops.extent;
  double tiles = 1;
  for (std::size_t i = 0; i != body.outputs; ++i) {
    const bool is_row = !feed.forms.empty() && magnitude(feed.forms.back().step[i]) == 1;
    tile[i] = is_row ? std::min(tile[i], shortest_piece) : 1;
    tiles *= static_cast<double>(body.loops.extent[i]) / static_cast<double>(tile[i]);
  }
  const auto volume_of = [&](const Axes& extents) {
    return static_cast<double>(feed.volume(extents, body.loops.rank));
  };
  return tiles * volume_of(tile) / volume_of(body.loops.extent) - 1;
}

/// The share of an input that neighbouring tiles of `reader` would each compute.
double repeats_by(const Entry& reader, std::size_t input, const Region& read) {
  constexpr double halo = 0.15;
  const Stage& stage = *reader.stage;
  if (stage.body == nullptr) return stage.inputs[input].is_read_again ? halo : 0;
  const Feed& feed = stage.body->feeds[input];
  const double reads =
      static_cast<double>(stage.body->loops.volume()) * reader.footprint.share_of(stage.sizes);
  const double uses = reads / static_cast<double>(read.volume());
  if (uses < 1.01 && feed.slack == Axes{}) return 0;
  // Tiles hold long rows, so a short window along them repeats little.
  if (stage.is_nest && uses <= 32) {
    if (const double along = repeats_by_rows(*stage.body, feed); along >= 0 && along < halo / 3)
      return along;
  }
  return halo + uses / (stage.body->contracts() ? 512 : 128);
}

void add_inputs(const Entry& entry, std::span<Reuse> found, std::span<Reading> readings) {
  Reuse& reuse = found[entry.place];
  Reading& reading = readings[entry.place];
  double dearest = 0;
  for (std::size_t i = 0; i != entry.inputs.size(); ++i) {
    const Entry* const input = entry.inputs[i];
    if (input == nullptr || !input->is_computed_by_readers()) continue;
    const Reuse& theirs = found[input->place];
    const Reading& below = readings[input->place];
    const double share =
        std::min(input->footprint.share_of(entry.footprint.extents()), entry.stage->reads);
    reuse.time_at_stake = std::max(reuse.time_at_stake, !theirs.is_reused    ? theirs.time_at_stake
                                                        : input->readers > 1 ? theirs.time_lost
                                                                             : 0);
    if (theirs.is_reused) {
      reading.reads_reused = true;
      reading.reads_light = reading.reads_light || theirs.is_light;
      if (!theirs.is_light) continue;
    }
    reuse.time += theirs.time * share;
    dearest = std::max(dearest, theirs.operations * share);
    reuse.memory_read = std::max(reuse.memory_read, theirs.memory_read);
    reading.depth =
        std::max(reading.depth, below.depth + (entry.stage->inputs[i].buffered ? tile_depth : 0));
    if (theirs.is_reused) continue;
    reading.has_arithmetic = reading.has_arithmetic || below.has_arithmetic;
    reading.is_costly = reading.is_costly || below.is_costly;
    reading.reads_reused = reading.reads_reused || below.reads_reused;
    reading.reads_light = reading.reads_light || below.reads_light;
  }
  reuse.operations += dearest;
}

void judge(const Entry& entry, Reuse& reuse, const Reading& reading) {
  // A cut at the copy for a border would compute the chain again for it, so the reader is cut.
  const bool forwards = entry.stage->body != nullptr && entry.stage->body->forwards;
  const bool is_deep = reading.depth > deepest_tree + (forwards ? 1 : 0);
  reuse.is_reused = is_deep || reading.shares > 1 + most_border ||
                    (reading.has_arithmetic && reading.repeats > most_border);
  if (!reuse.is_reused) return;
  reuse.reason = is_deep ? "the chain of stages is too deep for one pass"
                         : "it would be computed more than once";
  const double to_store = time_to_store(entry, reuse.memory_read);
  const double to_repeat = reuse.time * static_cast<double>(entry.footprint.volume()) *
                           (std::max(reading.shares - 1, 0.0) + reading.repeats);
  // Repeats too small to matter are better than a temporary, unless they deepen the readers' trees.
  const double negligible = reading.depth <= deepest_tree / 3 ? 0.03 * reading.time_of_readers : 0;
  // Light stages must not feed one another, or the repeats would multiply.
  reuse.is_light = !reading.is_costly && reading.depth <= deepest_light_tree &&
                   !(reading.has_arithmetic ? reading.reads_reused : reading.reads_light) &&
                   to_repeat < std::max(to_store, negligible);
  reuse.time_lost = reuse.is_light ? to_repeat : to_store;
}

}  // namespace

std::span<Reuse> find_reuse(Pipeline& pipeline, const Schedule& schedule) {
  const auto found = pipeline.array<Reuse>(schedule.order.size());
  const auto readings = pipeline.array<Reading>(schedule.order.size());
  for (const Entry* reader : schedule.order) {
    const double time = time_an_element(*reader->stage);
    found[reader->place].time = time;
    for (std::size_t i = 0; i != reader->inputs.size(); ++i) {
      const Entry* const input = reader->inputs[i];
      if (input == nullptr || !input->is_computed_by_readers()) continue;
      const Region read = reader->stage->footprint(i, reader->footprint);
      const double share = read.share_of(input->footprint.extents());
      readings[input->place].shares += share;
      readings[input->place].repeats += share * repeats_by(*reader, i, read);
      readings[input->place].time_of_readers +=
          time * static_cast<double>(reader->footprint.volume());
    }
  }
  for (const Entry* entry : std::views::reverse(schedule.order)) {
    const Stage& stage = *entry->stage;
    Reuse& reuse = found[entry->place];
    Reading& reading = readings[entry->place];
    reuse.operations = stage.body != nullptr && stage.body->forwards ? 0 : stage.cost;
    if (stage.costly && stage.body != nullptr && !stage.body->contracts())
      reuse.memory_read = static_cast<double>(stage.body->largest_read);
    reading.is_costly = stage.costly;
    reading.has_arithmetic = stage.costly || stage.reads > 1 ||
                             (stage.body != nullptr && stage.body->operation.work != Work::copy);
    add_inputs(*entry, found, readings);
    reading.depth += stage.frames;
    if (entry->is_computed_by_readers()) judge(*entry, reuse, reading);
  }
  return found;
}

}  // namespace pleat::detail
