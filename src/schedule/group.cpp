#include "schedule/group.hpp"

#include <ranges>

#include "run/bounds.hpp"
#include "schedule/costs.hpp"
#include "schedule/order.hpp"
#include "schedule/vector_axis.hpp"

namespace pleat::detail {
namespace {

/// Bounds the time to plan a pass. A longer chain has little left to gain.
constexpr std::size_t most_candidates = 64;
constexpr std::size_t most_kept_without_room = 8;
constexpr double time_to_visit_an_edge = 20;
/// The rest is for the padding of rows.
constexpr double most_reserved_bytes = 0.92 * most_laid_out_bytes;

}  // namespace

struct Group::Steps {
  std::size_t probes;
  /// In all, and how many of them start with empty buffers.
  double count;
  double chains;

  double time_of(const Stage& stage, const Boxes& boxes) const {
    const double cold = time_of_call(stage, boxes[typical]);
    return probes == 1 ? count * cold
                       : chains * cold + (count - chains) * time_of_call(stage, boxes[next]);
  }

  double volume_of(const Boxes& boxes) const {
    const auto cold = static_cast<double>(boxes[typical].volume());
    return probes == 1
               ? count * cold
               : chains * cold + (count - chains) * static_cast<double>(boxes[next].volume());
  }
};

Group::Group(Pipeline& pipeline, std::span<const Reuse> reuse)
    : pipeline_(pipeline),
      reuse_(reuse),
      candidates_(&pipeline.arena()),
      edges_(&pipeline.arena()),
      boxes_(&pipeline.arena()),
      number_of_(pipeline.array<std::size_t>(reuse.size())),
      asked_(pipeline.array<std::size_t>(reuse.size())),
      waiting_(&pipeline.arena()),
      blocks_(pipeline.arena()) {}

bool Group::gather(Entry& head, const Region& domain, const Axes& strides) {
  domain_ = &domain;
  strides_ = strides;
  candidates_.clear();
  edges_.clear();
  has_borders_ = wraps_ = false;
  effort_ = 0;
  last_.reset();
  const auto is_later = [](const Entry* a, const Entry* b) { return a->place > b->place; };
  std::size_t keepable = 0;
  bool is_promising = false;
  for (waiting_.assign(1, &head); !waiting_.empty();) {
    std::ranges::pop_heap(waiting_, is_later);
    Entry& entry = *waiting_.back();
    waiting_.pop_back();
    const Reuse& reuse = reuse_[entry.place];
    const bool has_all_readers = std::exchange(asked_[entry.place], 0) == entry.readers;
    number_of_[entry.place] = candidates_.size();
    Candidate& candidate =
        candidates_.emplace_back(Candidate{&entry, edges_.size(), edges_.size()});
    if (&entry != &head && reuse.is_reused) {
      candidate.is_barred = !has_all_readers || ++keepable > most_candidates;
      if (candidate.is_barred && !reuse.is_light) continue;
      // One reader pulls a light stage as well as a group could keep it.
      is_promising |= !candidate.is_barred && (!reuse.is_light || entry.readers > 1);
    }
    for (std::size_t i = 0; i != entry.inputs.size(); ++i) {
      Entry* const input = entry.inputs[i];
      if (input == nullptr || !input->is_computed_by_readers()) continue;
      has_borders_ = has_borders_ || !entry.stage->is_nest;
      wraps_ = wraps_ || entry.stage->may_wrap;
      edges_.push_back({i, input->place});
      if (asked_[input->place]++ != 0) continue;
      waiting_.push_back(input);
      std::ranges::push_heap(waiting_, is_later);
    }
    candidate.end_edge = edges_.size();
  }
  for (Edge& edge : edges_) edge.producer = number_of_[edge.producer];
  return is_promising;
}

template <class Choose>
void Group::walk(const Choose& choose) {
  last_.reset();
  for (Candidate& candidate : candidates_) candidate.is_read = false;
  candidates_[0].is_read = true;
  for (std::size_t number = 0; number != candidates_.size(); ++number) {
    Candidate& reader = candidates_[number];
    if (!reader.is_read) continue;
    reader.role = choose(number);
    if (reader.role == Role::stored) continue;
    const bool stands_alone = number == 0 || reader.role == Role::kept;
    const std::size_t time = stands_alone ? number : reader.last_read;
    for (const Edge& edge : edges_of(reader)) {
      Candidate& input = candidates_[edge.producer];
      if (!std::exchange(input.is_read, true)) {
        input.own_readers = 0;
        input.last_read = time;
      }
      if (stands_alone || reader.own_readers == reader.entry->readers) ++input.own_readers;
      input.last_read = std::min(input.last_read, time);
    }
  }
}

Role Group::role_unkept(const Entry& entry) const {
  const Reuse& reuse = reuse_[entry.place];
  return entry.role == Role::stored || !reuse.is_reused || reuse.is_light ? Role::pulled
                                                                          : Role::stored;
}

void Group::keep_nothing() {
  walk([this](std::size_t number) { return role_unkept(*candidates_[number].entry); });
}

bool Group::keep_whole() {
  blocks_.clear();
  double time = 0;
  double kept = 0;
  double largest = 0;
  double room = most_buffer_bytes;
  walk([&](std::size_t number) {
    Candidate& candidate = candidates_[number];
    const Entry& entry = *candidate.entry;
    const double bytes = bytes_in(entry.footprint, *entry.stage);
    Role role = role_unkept(entry);
    if (may_keep(number) && largest <= cache_budget() / 2) {
      largest = std::max(largest, bytes);
      const Blocks::Life life{candidate.last_read, number};
      const double growth = blocks_.growth(blocks_.choose(bytes, life), bytes);
      if (growth <= room) {
        role = Role::kept;
        room -= growth;
        blocks_.take(bytes, life);
        candidate.slides = false;
        ++kept;
      }
    }
    if (role != Role::stored)
      time += time_an_element(*entry.stage) * static_cast<double>(entry.footprint.volume());
    return role;
  });
  return kept != 0 && largest <= cache_budget() / 2 &&
         time < std::max(least_parallel_time, kept * least_parallel_time / 3);
}

bool Group::may_repay_search() const {
  constexpr double least_estimates = 3;
  double at_stake = 0;
  for (const Candidate& candidate : std::span(candidates_).subspan(1)) {
    if (!candidate.is_barred) at_stake += reuse_[candidate.entry->place].time_lost;
  }
  const std::size_t probes = has_borders_ ? probe_count : first;
  const std::size_t boxes = edges_.size() * (wraps_ ? 2 * probes : probes) + 2 * candidates_.size();
  return at_stake > least_estimates * time_a_box * static_cast<double>(boxes);
}

bool Group::may_keep(std::size_t number) const {
  const Candidate& candidate = candidates_[number];
  return number != 0 && reuse_[candidate.entry->place].is_reused && !candidate.is_barred &&
         candidate.own_readers == candidate.entry->readers;
}

Group::Steps Group::lay_probes(const Grid& grid) {
  const Region& domain = *domain_;
  Boxes& boxes = boxes_[0];
  const Tiles tiles(domain, grid.step);
  boxes[typical] = tiles.typical();
  if (tiles.count() == 1) return {1, 1, 1};
  const double count = 1 / boxes[typical].share_of(domain.extents());
  boxes[next] = boxes[typical];
  if (const std::size_t axis = grid.sliding_axis; grid.chain > 1) {
    boxes[next].origin[axis] =
        std::min(boxes[typical].end(axis), domain.end(axis) - grid.step[axis]);
  }
  boxes[first] = tiles[0];
  boxes[last] = tiles[tiles.count() - 1];
  return {has_borders_ ? probe_count : first, count, count / static_cast<double>(grid.chain)};
}

void Group::ask_inputs(std::size_t number, std::size_t probes) {
  const Entry& reader = *candidates_[number].entry;
  for (const Edge& edge : edges_of(candidates_[number])) {
    for (std::size_t probe = 0; probe != probes; ++probe) {
      const Region& box = boxes_[number][probe];
      if (!box.empty()) add_read(reader, edge.input, box, wraps_, boxes_[edge.producer][probe]);
    }
    effort_ += static_cast<double>(wraps_ ? 2 * probes : probes);
  }
  effort_ += 2;
}

std::optional<Group::Keeping> Group::weigh(std::size_t number, const Steps& steps) const {
  const Entry& entry = *candidates_[number].entry;
  const Stage& stage = *entry.stage;
  const Reuse& reuse = reuse_[entry.place];
  const Boxes& boxes = boxes_[number];
  const Region& largest =
      *std::ranges::max_element(std::span(boxes).first(steps.probes), {}, &Region::volume);
  if (largest.empty()) return std::nullopt;
  // What every step needs whole, every task would compute.
  const auto volume = static_cast<double>(entry.footprint.volume());
  if (steps.probes != 1 && largest.contains(entry.footprint) && reuse.time * volume > time_of_pass)
    return std::nullopt;

  Boxes computed{boxes[typical].empty() ? largest : boxes[typical]};
  const Region& needed = steps.probes == 1 || boxes[next].empty() ? computed[typical] : boxes[next];
  computed[next] = steps.count > steps.chains ? part_to_compute(boxes[typical], needed) : needed;
  const double bytes = bytes_in(needed, stage);
  const double moved = computed[next].empty() ? 0 : bytes - bytes_in(computed[next], stage);
  const double sliding = moved == 0 ? 0 : steps.count * time_to_move(moved);
  const double repeated = steps.volume_of(computed) - volume;
  // Where a step at a border needs far more than the others, a whole strip of them may.
  const Index surplus = std::max<Index>(largest.volume() - 2 * computed[typical].volume(), 0);
  const double at_borders = steps.count / 4 * reuse.time * static_cast<double>(surplus);

  Keeping keeping{bytes, bytes_in(largest, stage), computed[next],
                  computed[next].volume() != needed.volume()};
  if (reuse.is_light) {
    // Pulling it would take as many calls.
    if (repeated * reuse.time + at_borders > reuse.time_lost) return std::nullopt;
    const double saved = reuse.time_lost - std::max(repeated, 0.0) * reuse.time - sliding;
    keeping.gain = std::max(saved, 0.0) - at_borders;
    return keeping;
  }
  const double in_calls = steps.time_of(stage, computed) - candidates_[number].least_time;
  const double in_tree = repeated * (reuse.time - time_an_element(stage));
  if (in_calls + in_tree + sliding + at_borders > reuse.time_lost + reuse.time_at_stake)
    return std::nullopt;
  keeping.gain = reuse.time_lost - sliding - at_borders;
  return keeping;
}

Role Group::choose_role(std::size_t number, const Steps& steps, bool is_strict, Estimate& total) {
  Candidate& candidate = candidates_[number];
  const std::optional<Keeping> keeping = may_keep(number) ? weigh(number, steps) : std::nullopt;
  if (!keeping) return role_unkept(*candidate.entry);

  const double bytes = keeping->bytes;
  const Blocks::Life life =
      keeping->slides ? Blocks::forever : Blocks::Life{candidate.last_read, number};
  const double growth = blocks_.growth(blocks_.choose(bytes, life), bytes);
  const double grown = total.working_set + growth;
  const double reserved = total.reserved + growth / bytes * keeping->most_bytes;
  // Two large buffers are better than temporaries, even if they outgrow the cache.
  const double room = std::max(cache_budget(), 2.1 * std::max(largest_kept_, bytes));
  if (keeping->most_bytes > most_buffer_bytes || grown > std::min(room, most_buffer_bytes) ||
      reserved > most_reserved_bytes) {
    total.lacks_room = true;
    if (is_strict || total.kept >= most_kept_without_room) return role_unkept(*candidate.entry);
  }
  blocks_.take(bytes, life);
  largest_kept_ = std::max(largest_kept_, bytes);
  total.working_set = grown;
  total.reserved = reserved;
  total.gain += keeping->gain;
  ++total.kept;
  candidate.slides = keeping->slides;
  if (keeping->slides) boxes_[number][next] = keeping->fresh;
  return Role::kept;
}

Estimate Group::estimate(const Grid& grid, bool is_strict) {
  if (last_ && is_strict && last_->is_strict && last_->grid == grid) return last_->estimate;
  if (boxes_.size() < candidates_.size()) boxes_.resize(candidates_.size());
  for (Boxes& boxes : std::span(boxes_).first(candidates_.size())) {
    for (Region& box : boxes) box.clear();
  }
  blocks_.clear();
  largest_kept_ = 0;
  const Steps steps = lay_probes(grid);
  Estimate total;
  double kept_bytes = 0;
  double memory_a_step = 0;
  double edges = 0;
  walk([&](std::size_t number) {
    Candidate& candidate = candidates_[number];
    const Stage& stage = *candidate.entry->stage;
    const Boxes& boxes = boxes_[number];
    if (candidate.least_time == 0) candidate.least_time = least_time(*candidate.entry);
    const Role role = choose_role(number, steps, is_strict, total);
    if (role == Role::stored) return role;
    ask_inputs(number, steps.probes);
    edges += static_cast<double>(edges_of(candidate).size());
    const double time = steps.time_of(stage, boxes);
    total.time += std::max(time, candidate.least_time);
    if (steps.probes > 1)
      total.warm_up += time_of_call(stage, boxes[typical]) - time_of_call(stage, boxes[next]);
    if (steps.probes > 1 && !boxes[next].empty()) {
      total.planning += overhead_of(stage);
      total.planning_of_edges += time_to_plan_edges(stage);
    }
    const Reuse& reuse = reuse_[candidate.entry->place];
    if (!reuse.is_light) total.gain -= std::max(time - candidate.least_time, 0.0);
    if (role == Role::kept) {
      kept_bytes += bytes_in(candidate.entry->footprint, stage) + reuse.memory_read / 2;
      memory_a_step = std::max(
          memory_a_step,
          reuse.memory_read * boxes[typical].share_of(candidate.entry->footprint.extents()));
    }
    return role;
  });
  total.gain -= steps.count * time_of_gaps(boxes_[0][typical], *domain_, strides_);
  // With borders, sizing the buffers takes a visit to every step.
  if (has_borders_) total.gain -= steps.count * edges * time_to_visit_an_edge;
  total.working_set += memory_a_step;
  total.time_in_buffers = time_of_round_trip(kept_bytes, total.working_set);
  last_ = {grid, is_strict || !total.lacks_room, total};
  return total;
}

void Group::write_members(Pass& pass) const {
  const auto is_member = [](const Candidate& each) {
    return each.is_read && each.role != Role::stored;
  };
  const auto is_kept = [](const Candidate& each) {
    return each.is_read && each.role == Role::kept;
  };
  pass.members = pipeline_.array<Member>(
      static_cast<std::size_t>(std::ranges::count_if(candidates_, is_member)));
  pass.buffers = pipeline_.array<LineBuffer>(
      static_cast<std::size_t>(std::ranges::count_if(candidates_, is_kept)));
  const auto numbers = pipeline_.array<std::size_t>(pass.buffers.empty() ? 0 : candidates_.size());
  pass.wraps = wraps_;
  std::size_t member = pass.members.size();
  std::size_t buffer = pass.buffers.size();
  for (std::size_t number = candidates_.size(); number-- != 0;) {
    const Candidate& candidate = candidates_[number];
    if (!is_member(candidate)) continue;
    Member& added = pass.members[--member] = {candidate.entry};
    if (pass.buffers.empty()) continue;
    numbers[number] = member;
    if (is_kept(candidate)) pass.buffers[--buffer] = {.member = member, .slides = candidate.slides};
    const auto edges = pipeline_.array<Edge>(edges_of(candidate).size());
    std::size_t count = 0;
    for (const Edge& edge : edges_of(candidate)) {
      const Candidate& input = candidates_[edge.producer];
      if (is_member(input) &&
          (is_kept(input) || !pass.members[numbers[edge.producer]].edges.empty()))
        edges[count++] = {edge.input, numbers[edge.producer]};
    }
    added.edges = edges.first(count);
  }
  pass.longest_planar_axis = choose_planes(pass.members);
}

void Group::assign_roles() const {
  std::size_t buffer = 0;
  for (const Candidate& candidate : std::span(candidates_).subspan(1)) {
    if (!candidate.is_read) continue;
    Entry& entry = *candidate.entry;
    if (candidate.role == Role::stored) store(entry, reuse_[entry.place].reason);
    if (candidate.role != Role::kept) continue;
    entry.role = Role::kept;
    entry.home = buffer++;
  }
}

}  // namespace pleat::detail
