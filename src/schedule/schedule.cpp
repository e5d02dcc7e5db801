// Deciding which stages to store, and how to share out scratch memory among the others.

#include "schedule/schedule.hpp"

namespace pleat::detail {
namespace {

/// With a sweep's own stack, this keeps a thread within 2 MiB.
constexpr Index scratch_budget = (Index{2} << 20U) - (Index{128} << 10U);
constexpr Index largest_buffer = Index{256} << 10U;
constexpr Index smallest_buffer = Index{2} << 10U;
/// Filling recurses through the stages, and must fit a small thread stack.
constexpr std::size_t deepest_recursion = 32;

}  // namespace

Schedule::Schedule(Pipeline& pipeline, const Stage& root, const Placement& to,
                   const Choices& choices)
    : pipeline_(pipeline),
      to_(to),
      choices_(choices),
      entries_(&pipeline.arena()),
      order_(&pipeline.arena()),
      members_(&pipeline.arena()),
      survey_slots_(&pipeline.arena()) {
  sort_stages(root);
  trace_footprints();
  members_.reserve(order_.size());
}

void Schedule::sort_stages(const Stage& root) {
  const auto discover = [this](const Stage& stage) {
    const auto [place, is_new] = entries_.try_emplace(stage.identity);
    if (!is_new) return;
    place->second.stage = &stage;
    order_.push_back(&place->second);
  };
  discover(root);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t next = 0; next != order_.size(); ++next) {
    for (const Input& input : order_[next]->stage->inputs) discover(*input.stage);
  }
  // A stage takes its place once all its readers have.
  for (const Entry* consumer : order_) {
    for (const Input& input : consumer->stage->inputs) ++entry(*input.stage).readers;
  }
  for (std::size_t next = 0, placed = 1; next != placed; ++next) {
    for (const Input& input : order_[next]->stage->inputs) {
      Entry& producer = entry(*input.stage);
      if (++producer.readers_placed == producer.readers) order_[placed++] = &producer;
    }
  }
  for (std::size_t place = 0; place != order_.size(); ++place) order_[place]->place = place;
}

void Schedule::trace_footprints() {
  root().footprint = Region::whole(root().stage->sizes);
  for (Entry* consumer : order_) {
    const Stage& stage = *consumer->stage;
    Region& footprint = consumer->footprint;
    if (footprint.empty()) continue;
    for (std::size_t axis = 0; axis != footprint.rank; ++axis) {
      if (contains(stage.indivisible, axis)) footprint.set(axis, 0, footprint.end(axis));
    }
    if (consumer != &root() && stage.must_store != nullptr) store(*consumer, stage.must_store);
    // One cut at a shared stage, a little further down, serves all the branches that read it.
    const std::size_t leeway = consumer->readers > 1 ? 0 : 4;
    if (consumer->depth > deepest_recursion + leeway && stage.memory == nullptr) {
      store(*consumer, "the chain of stages is too deep for one pass");
    }
    const auto own = static_cast<double>(footprint.volume());
    consumer->demand = consumer->stored != nullptr ? own : std::max(consumer->demand, own);
    for (std::size_t i = 0; i != stage.inputs.size(); ++i) {
      Entry& producer = entry(*stage.inputs[i].stage);
      producer.footprint.include(stage.footprint(i, footprint));
      producer.demand = std::max(producer.demand, consumer->demand * stage.reads);
      producer.depth = std::max(producer.depth,
                                (consumer->stored != nullptr ? 0 : consumer->depth) + stage.frames);
    }
  }
}

void Schedule::store(Entry& entry, const char* reason) {
  check_sizes("evaluate", entry.footprint.extents(), entry.stage->element_bytes);
  entry.stored = reason;
  entry.storage = Placement::dense(0, entry.footprint, entry.stage->element_bytes);
}

Schedule::Pass Schedule::lay_out(Entry& head) {
  head.mark = ++last_mark_;
  head.slot_count = 0;
  members_.assign(1, &head);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t next = 0; next != members_.size(); ++next) {
    for (const Input& input : members_[next]->stage->inputs) {
      Entry& producer = entry(*input.stage);
      if (producer.stored != nullptr || producer.footprint.empty()) continue;
      if (std::exchange(producer.mark, last_mark_) != last_mark_) {
        producer.slot_count = 0;
        members_.push_back(&producer);
      }
      if (input.buffered && producer.stage->memory == nullptr) ++producer.slot_count;
    }
  }
  std::ranges::sort(members_, {}, &Entry::place);

  for (Index capacity = largest_buffer;; capacity = capacity * 3 / 4 / cache_line * cache_line) {
    Pass pass{members_, std::max(capacity, smallest_buffer), 0, 0};
    for (Entry* member : members_) {
      const Index bytes = member->stage->element_bytes;
      member->slot_bytes =
          round_up(std::min(member->footprint.volume(), pass.capacity / bytes) * bytes,
                   cache_line) +
          red_zone_bytes;
      member->first_slot = std::exchange(pass.slots, pass.slots + member->slot_count);
      member->buffer_offset = pass.bytes;
      member->scratch_offset =
          pass.bytes + static_cast<Index>(member->slot_count) * member->slot_bytes;
      pass.bytes = member->scratch_offset +
                   round_up(member->stage->scratch_bytes(pass.capacity), cache_line) +
                   red_zone_bytes;
    }
    if (pass.bytes <= scratch_budget || capacity <= smallest_buffer) return pass;
  }
}

Placement Schedule::target_of(Entry& head) { return &head == &root() ? to_ : head.storage; }

Tasks Schedule::tasks_of(Entry& head) {
  return {head, target_of(head), &head == &root() ? &choices_ : nullptr};
}

Entry* Schedule::survey(Entry& head, std::string* text) {
  const Pass pass = lay_out(head);
  for (Entry* member : pass.members) {
    member->work = member->calls = 0;
    member->visits = 0;
  }
  survey_slots_.assign(pass.slots, Slot{});
  Survey survey{.text = text};
  Evaluation dry_run = evaluation();
  dry_run.survey = &survey;
  // Any address will do, as nothing is read or written.
  Worker worker(dry_run, 0, survey_slots_, cache_line);
  const Placement to = target_of(head);
  const Tasks tasks = tasks_of(head);
  worker.begin_pass(pass.capacity, std::span(&worker, tasks.count() == 1 ? 1 : 0));
  worker.for_each(head.footprint, tasks.tiles(),
                  [&](const Region& region) { worker.compute(head, region, to); });
  return survey.wasteful;
}

void Schedule::plan() {
  if (order_.size() == 1) return;
  for (Entry* head : order_) {
    if (!heads_pass(*head)) continue;
    while (Entry* wasteful = survey(*head, nullptr))
      store(*wasteful, "it would be computed more than once");
    for (Entry* member : members_) member->earlier_work += member->work;
  }
}

}  // namespace pleat::detail
