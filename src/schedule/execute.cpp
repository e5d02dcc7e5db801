// Running a schedule's passes on the threads.

#include <pleat/core/buffer.hpp>
#include <ranges>

#include "loops/copy.hpp"
#include "schedule/schedule.hpp"
#include "support/threads.hpp"

namespace pleat::detail {
namespace {

/// Fewer operations than this do not repay waking another thread.
constexpr double least_parallel_work = 1 << 18;

/// Each tile buffer and each stage's scratch ends in a red zone.
void separate_buffers(std::span<Entry* const> members, std::span<const std::byte> memory) {
  if constexpr (red_zone_bytes == 0) return;
  const auto mark_before = [&](Index end) { add_red_zone(memory.data() + end - red_zone_bytes); };
  for (const Entry* member : members) {
    if (member != members.front()) mark_before(member->buffer_offset);
    for (Index end = member->scratch_offset; end != member->buffer_offset;
         end -= member->slot_bytes)
      mark_before(end);
  }
  mark_before(std::ssize(memory));
}

}  // namespace

int Schedule::count_threads() {
  if (in_parallel()) return 1;
  if (choices_.threads != 0) return choices_.threads;
  double work = 0;
  for (const Entry* head : order_) {
    if (heads_pass(*head))
      work = std::max(work, static_cast<double>(head->footprint.volume()) * head->stage->cost);
  }
  return static_cast<int>(
      std::clamp(work / least_parallel_work * 2, 1.0, static_cast<double>(num_threads())));
}

void Schedule::run(Tape* tape) {
  std::pmr::memory_resource& arena = pipeline_.arena();
  std::pmr::vector<Owner> temporaries(&arena);
  std::pmr::vector<Entry*> heads(&arena);
  Index bytes = 0;
  std::size_t slot_count = 0;
  for (Entry* head : std::views::reverse(order_)) {
    if (!heads_pass(*head)) continue;
    const Pass pass = lay_out(*head);
    bytes = std::max(bytes, pass.bytes);
    slot_count = std::max(slot_count, pass.slots);
    heads.push_back(head);
    if (head == &root()) continue;
    temporaries.push_back(allocate_buffer(head->footprint.volume() * head->stage->element_bytes));
    head->storage.data = address_of(temporaries.back().get());
    if (tape != nullptr) tape->keep(temporaries.back());
  }

  Evaluation shared = evaluation();
  shared.tape = tape;
  const auto threads = static_cast<std::size_t>(count_threads());
  std::pmr::vector<Slot> slots(threads * slot_count, &arena);
  std::pmr::vector<Worker> workers(&arena);
  workers.reserve(threads);
  const std::size_t all_bytes = threads * static_cast<std::size_t>(bytes);
  const Address scratch =
      all_bytes == 0 ? 0 : address_of(pipeline_.allocate(all_bytes, cache_line));
  for (std::size_t thread = 0; thread != threads; ++thread) {
    workers.emplace_back(shared, thread, std::span(slots).subspan(thread * slot_count, slot_count),
                         advance(scratch, static_cast<Index>(thread), bytes));
  }
  for (Entry* head : heads) run_pass(*head, workers);
}

void Schedule::run_pass(Entry& head, std::span<Worker> workers) {
  const Pass pass = lay_out(head);
  const Placement to = target_of(head);
  const Tasks tasks = tasks_of(head);
  for (Worker& worker : workers) {
    worker.begin_pass(pass.capacity, {});
    separate_buffers(pass.members, worker.memory(pass.bytes));
  }
  if (tasks.count() == 1) workers[0].begin_pass(pass.capacity, workers);
  Worker::run_tasks(workers, tasks.count(), [&](Worker& worker, Index number) {
    const Region region = tasks[number];
    worker.compute(head, region, to.of(region, head.footprint));
    if (to.stream) finish_streaming();
  });
  for (const Worker& worker : workers) clear_red_zones(worker.memory(pass.bytes));
}

}  // namespace pleat::detail
