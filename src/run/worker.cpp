#include "run/worker.hpp"

#include "loops/copy.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace pleat::detail {
namespace {

/// How often a stage may be computed, as a multiple of the reads of it and a number of elements.
struct Allowance {
  double factor;
  double elements;

  bool is_exceeded(const Entry& entry) const {
    return entry.work > factor * entry.demand + elements;
  }
};

constexpr Allowance for_one_reader{16, 16384};
/// Storing a shared stage helps all its readers, so it comes first.
constexpr Allowance for_several_readers{4, 4096};
/// The work that halos may add to a costly stage.
constexpr double most_costly_work = 1.25;
/// A call for fewer elements than this costs more than they do.
constexpr double least_call_volume = 8;
constexpr double free_calls = 1024;
/// Bounds the time of the survey itself.
constexpr Index most_visits = 4096;

/// Any stage may be computed again wherever it is read. Beyond that, only sharing that doubles at
/// each level multiplies its work or its calls.
bool is_wasteful(const Entry& entry) {
  const auto volume = static_cast<double>(entry.footprint.volume());
  if (entry.stage->costly && entry.earlier_work + entry.work > most_costly_work * volume)
    return true;
  if (entry.readers == 1) return for_one_reader.is_exceeded(entry);
  return for_several_readers.is_exceeded(entry) ||
         entry.calls > entry.demand / least_call_volume + free_calls || entry.visits > most_visits;
}

std::string margin(const Survey& survey) {
  std::string spaces(2 * survey.depth, ' ');
  return spaces;
}

}  // namespace

void Worker::begin_pass(Index capacity, std::span<Worker> crew) {
  capacity_ = capacity;
  crew_ = crew;
  begin_task();
}

void Worker::fill(const Stage& stage, const Region& region, const Placement& to) {
  Entry& found = entry(stage);
  if (found.stored == nullptr) return compute(found, region, to);
  copy(region, to, found.storage.of(region, found.footprint), stage.element_bytes);
}

void Worker::compute(Entry& entry, const Region& region, const Placement& to) {
  if (survey_ != nullptr) return survey(entry, region, to);
  entry.stage->fill(*this, region, to);
}

void Worker::survey(Entry& entry, const Region& region, const Placement& to) {
  if (survey_->wasteful != nullptr) return;
  entry.work += survey_->weight * static_cast<double>(region.volume());
  entry.calls += survey_->weight;
  ++entry.visits;
  if (survey_->depth != 0 && entry.stage->memory == nullptr && is_wasteful(entry)) {
    survey_->wasteful = &entry;
    return;
  }
  const bool describes = survey_->text != nullptr && entry.visits == 1;
  if (describes) {
    *survey_->text += join_phrases({margin(*survey_).c_str(), entry.stage->name, " ",
                                    entry.stage->sizes, ", in boxes of ", region.extents(), "\n"});
  }
  const Index outer_nests = std::exchange(survey_->nests_to_describe, describes ? 1 : 0);
  const bool outer_describes = std::exchange(survey_->describes, describes);
  ++survey_->depth;
  if (entry.stage->lane_by_lane != nullptr)
    remark({"lane by lane, as ", entry.stage->lane_by_lane});
  entry.stage->fill(*this, region, to);
  --survey_->depth;
  survey_->describes = outer_describes;
  survey_->nests_to_describe = outer_nests;
}

Placement Worker::fetch(const Stage& stage, const Region& region, Lease& lease) {
  if (stage.memory != nullptr) return stage.memory->of(region, Region{region.rank});
  Entry& found = entry(stage);
  if (found.stored != nullptr) return found.storage.of(region, found.footprint);

  const auto slots = slots_.subspan(found.first_slot, found.slot_count);
  auto slot = std::ranges::find_if(slots, [&](const Slot& held) {
    return held.epoch == epoch_ && held.region.contains(region);
  });
  if (slot == slots.end()) {
    // There is a slot for each reader, so one is free. A stale one is the least loss.
    slot = std::ranges::min_element(slots, {}, [&](const Slot& held) {
      return 2 * held.readers + (held.epoch == epoch_ ? 1 : 0);
    });
    const Index offset = found.buffer_offset + (slot - slots.begin()) * found.slot_bytes;
    slot->region = region;
    slot->placement = Placement::dense(advance(memory_, 1, offset), region, stage.element_bytes);
    compute(found, region, slot->placement);
    slot->epoch = epoch_;
  }
  ++slot->readers;
  lease.slot_ = &*slot;
  return slot->placement.of(region, slot->region);
}

void Worker::remark(std::initializer_list<Phrase> line) const {
  if (surveying() && survey_->describes)
    *survey_->text += margin(*survey_) + join_phrases(line) + '\n';
}

void Worker::sweep(Nest& nest, Operation operation) {
  if (steering_ != nullptr && steering_->applies_to(nest)) operation.steering = steering_;
  if (tape_ != nullptr) return tape_->add_sweep(number_, nest, operation);
  if (survey_ == nullptr) return detail::sweep(nest, operation);
  if (survey_->nests_to_describe-- > 0)
    *survey_->text += describe_sweep(nest, operation, margin(*survey_));
}

void Worker::copy(const Region& region, const Placement& to, const Placement& from,
                  Index element_bytes) {
  if (surveying()) return;
  CopyNest nest = copy_nest(to.data, from.data, element_bytes);
  for (std::size_t axis = 0; axis != region.rank; ++axis) {
    nest.add({region.extent[axis], {to.stride[axis], from.stride[axis]}});
  }
  if (tape_ == nullptr) return detail::copy(nest, to.stream);
  nest.simplify();
  tape_->add(number_, [nest, stream = to.stream] {
    CopyNest reordered = nest;
    detail::copy(reordered, stream);
    if (stream) finish_streaming();
  });
}

void Worker::set(const Region& region, const Placement& to, const void* value,
                 Index element_bytes) {
  if (!region.empty()) copy(region, to, Placement{address_of(value)}, element_bytes);
}

void Worker::fold(const Reducer& reducer, const Region& region, const Placement& to,
                  const Placement& from, Index taps, Index tap_stride, bool accumulate) {
  Nest nest;
  nest.arrays = 2;
  nest.data = {to.data, from.data};
  nest.element_bytes = {reducer.bare.result_bytes, reducer.bare.result_bytes};
  for (std::size_t axis = 0; axis != region.rank; ++axis) {
    nest.add({region.extent[axis], {to.stride[axis], from.stride[axis]}});
  }
  nest.add({taps, {0, tap_stride}});
  sweep(nest, plain_fold(reducer, accumulate));
}

void Worker::for_each(const Region& region, const Tiles& tiles,
                      FunctionRef<void(const Region&)> visit) {
  if (tiles.count() == 1) return visit(region);
  if (!surveying()) {
    for (Index number = 0; number != tiles.count(); ++number) visit(tiles[number]);
    return;
  }
  const Region typical = tiles.typical();
  double count = 1;
  for (std::size_t axis = 0; axis != region.rank; ++axis) {
    count *= static_cast<double>(region.extent[axis]) / static_cast<double>(typical.extent[axis]);
  }
  const Repeat repeat(*this, count);
  visit(typical);
}

void Worker::run_tasks(std::span<Worker> crew, Index count,
                       FunctionRef<void(Worker&, Index)> task) {
  const auto run = [&](std::size_t thread, Index index) {
    crew[thread].begin_task();
    task(crew[thread], index);
  };
  const auto threads = static_cast<int>(std::min(std::ssize(crew), count));
  Tape* const tape = crew[0].tape_;
  if (tape == nullptr) return parallel_for(threads, crew[0].surveying() ? 1 : count, run);
  tape->barrier();
  for (Index index = 0; index != count; ++index)
    run(static_cast<std::size_t>(WideIndex{index} * threads / count), index);
  tape->barrier();
}

void Worker::share(Index count, FunctionRef<void(Worker&, Index)> task) {
  const std::span<Worker> crew = std::exchange(crew_, {});
  remark({"the fold is shared out as ", count, " tasks"});
  run_tasks(crew, count, task);
  crew_ = crew;
  begin_task();
}

}  // namespace pleat::detail
