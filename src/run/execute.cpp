// Running a schedule's passes on the threads.

#include "run/execute.hpp"

#include <numeric>
#include <pleat/core/buffer.hpp>

#include "loops/copy.hpp"
#include "run/worker.hpp"

namespace pleat::detail {
namespace {

constexpr std::size_t most_scratch_in_arena = std::size_t{32} << 10U;

/// The tasks come in the order of the hints.
Region steered_task(const Pass& pass, const Steering& steering, Index number) {
  Region task = pass.head().footprint;
  std::array<std::size_t, max_axes> axes{};
  const auto inner_first = std::span(axes).first(task.rank);
  std::iota(inner_first.begin(), inner_first.end(), 0);
  std::ranges::sort(inner_first, std::ranges::greater{},
                    [&](std::size_t axis) { return std::pair(steering.place[axis], axis); });
  const Tiles tasks = pass.tasks();
  for (const std::size_t axis : inner_first) number = tasks.cut(task, axis, number);
  return task;
}

/// ASan is to allow only the line buffers themselves.
void separate_buffers(const Pass& pass, const std::byte* scratch) {
  forbid({scratch, static_cast<std::size_t>(pass.buffer_bytes)});
  for (const LineBuffer& buffer : pass.buffers)
    clear_red_zones({scratch + buffer.placement.data, static_cast<std::size_t>(buffer.bytes)});
}

void run_pass(const Evaluation& evaluation, const Pass& pass, std::span<Worker> crew) {
  const Entry& head = pass.head();
  const Placement to = evaluation.home_of(head);
  const Tiles tasks = pass.tasks();
  const std::optional<Steering>& steering = evaluation.schedule.steering;
  for (Worker& worker : crew) worker.begin_pass(pass, {});
  if (tasks.count() == 1) crew[0].begin_pass(pass, crew);
  Worker::run_tasks(crew, tasks.count(), [&](Worker& worker, Index number) {
    const Region task =
        steering && head.place == 0 ? steered_task(pass, *steering, number) : tasks[number];
    worker.run_task(task, to.of(task, head.footprint));
    if (to.stream) finish_streaming();
  });
}

}  // namespace

void execute(Pipeline& pipeline, const Schedule& schedule, Tape* tape) {
  std::pmr::vector<Owner> owners(&pipeline.arena());
  const auto allocate = [&](Index bytes) {
    owners.push_back(allocate_buffer(bytes));
    if (tape != nullptr) tape->keep(owners.back());
    return address_of(owners.back().get());
  };
  const auto temporaries = pipeline.array<Address>(schedule.temporaries.size());
  std::ranges::transform(schedule.temporaries, temporaries.begin(), allocate);
  std::size_t threads = 1;
  std::size_t bytes = 0;
  for (const Pass& pass : schedule.passes) {
    threads = std::max(threads, static_cast<std::size_t>(pass.threads));
    bytes = std::max(bytes, static_cast<std::size_t>(pass.buffer_bytes + pass.stack_bytes));
  }
  // The arena starts without the heap, and doubles after any large request.
  const std::byte* const scratch =
      threads * bytes <= most_scratch_in_arena
          ? static_cast<std::byte*>(pipeline.allocate(threads * bytes, cache_line))
          : pointer_to(allocate(static_cast<Index>(threads * bytes)));

  const Evaluation evaluation{schedule, temporaries, nullptr, tape};
  std::pmr::vector<Worker> workers(&pipeline.arena());
  workers.reserve(threads);
  for (std::size_t thread = 0; thread != threads; ++thread)
    workers.emplace_back(pipeline, evaluation, thread, address_of(scratch) + thread * bytes);
  for (const Pass& pass : schedule.passes) {
    for (std::size_t thread = 0; thread != threads; ++thread)
      separate_buffers(pass, scratch + thread * bytes);
    run_pass(evaluation, pass, std::span(workers).first(static_cast<std::size_t>(pass.threads)));
    clear_red_zones({scratch, threads * bytes});
  }
}

}  // namespace pleat::detail
