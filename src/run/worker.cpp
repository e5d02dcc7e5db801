// How a worker gets from a task to the boxes of each stage.

#include "run/worker.hpp"

#include <ranges>

#include "run/bounds.hpp"
#include "support/threads.hpp"

namespace pleat::detail {
namespace {

bool is_worth_logging(const Pass& pass) {
  return !pass.buffers.empty() && !pass.cuts_taps() &&
         Tiles(pass.tasks()[0], pass.step).count() >= least_steps_to_log;
}

}  // namespace

Worker::Worker(Pipeline& pipeline, const Evaluation& evaluation, std::size_t number, Address memory)
    : evaluation_(&evaluation),
      description_(evaluation.description),
      tape_(evaluation.tape),
      number_(number),
      memory_(memory) {
  std::size_t buffers = 0;
  std::size_t boxes = 0;
  std::size_t tiles = 0;
  std::size_t logged = 0;
  for (const Pass& pass : evaluation.schedule.passes) {
    buffers = std::max(buffers, pass.buffers.size());
    if (!pass.buffers.empty() && !pass.is_one_step()) boxes = std::max(boxes, pass.members.size());
    tiles = std::max(tiles, pass.tiles);
    if (is_worth_logging(pass)) logged = std::max(logged, pass.members.size());
  }
  buffers_ = pipeline.array<Held>(buffers);
  boxes_ = pipeline.array<Region>(boxes);
  tiles_ = pipeline.array<HeldTile>(tiles);
  if (logged == 0 || tape_ != nullptr || describing()) return;
  shifts_ = pipeline.array<Axes>(buffers);
  own_log_ = &pipeline.make<StepLog>(pipeline, logged);
}

void Worker::begin_pass(const Pass& pass, std::span<Worker> crew) {
  pass_ = &pass;
  crew_ = crew;
  frame_ = {.end = advance(memory_, 1, pass.buffer_bytes)};
}

void Worker::run_task(const Region& region, const Placement& to) {
  const Entry& head = pass_->head();
  log_ = nullptr;
  empty_buffers();
  if (pass_->buffers.empty() || pass_->cuts_taps()) return compute(head, region, to);
  const auto run = [&](const Region& step) {
    begin_step(step);
    compute(head, step, to.of(step, region));
  };
  const Tiles steps(region, pass_->step);
  if (own_log_ == nullptr || steps.count() < least_steps_to_log)
    return for_each(region, steps, run);
  own_log_->forget();
  run(steps[0]);
  for (Index number = 1; number != steps.count(); ++number) {
    const Region step = steps[number];
    log_ = own_log_->is_usable() ? own_log_ : nullptr;
    if (log_ != nullptr) log_->begin_step();
    run(step);
    if (log_ != nullptr) number += repeat_step(step, region);
  }
}

Index Worker::repeat_step(const Region& step, const Region& task) {
  StepLog& log = *std::exchange(log_, nullptr);
  log.confine(step, task);
  const auto held = buffers_.first(pass_->buffers.size());
  for (std::size_t i = 0; i != held.size(); ++i) {
    for (std::size_t axis = 0; axis != held[i].region.rank; ++axis) {
      log.expect(held[i].region.extent[axis]);
      shifts_[i][axis] = log.follow(held[i].region.origin[axis]);
    }
  }
  const Index count = log.repeat();
  for (std::size_t i = 0; count != 0 && i != held.size(); ++i) {
    for (std::size_t axis = 0; axis != held[i].region.rank; ++axis)
      held[i].region.origin[axis] += count * shifts_[i][axis];
  }
  return count;
}

Placement Worker::place(const Held& held, const Region& part) const {
  if (log_ != nullptr) log_->confine(part, held.region);
  return held.placement.of(part, held.region);
}

void Worker::empty_buffers() {
  for (Held& buffer : buffers_.first(pass_->buffers.size())) buffer.region.clear();
}

void Worker::begin_step(const Region& step) {
  if (!pass_->is_one_step()) {
    infer_bounds(*pass_, step, boxes_, [this](const Entry& entry, Region& box) {
      if (entry.role == Role::kept && !box.empty()) box = slide(entry, box);
    });
  }
  for (const LineBuffer& buffer : std::views::reverse(pass_->buffers)) {
    const Entry& entry = *pass_->members[buffer.member].entry;
    const Region box = pass_->is_one_step() ? slide(entry, entry.footprint) : boxes_[buffer.member];
    if (box.empty()) continue;
    for_each_unwrapped(box, entry.footprint, [&](const Region& part) {
      // A box around several reads may reach the end of the stage before any of them does.
      if (log_ != nullptr) log_->confine(part, entry.footprint);
      compute(entry, part, find(entry, part));
    });
  }
}

Region Worker::slide(const Entry& kept, const Region& needed) {
  const LineBuffer& buffer = pass_->buffers[kept.home];
  Held& held = buffers_[kept.home];
  const Region fresh = buffer.slides ? part_to_compute(held.region, needed) : needed;
  if (fresh.empty()) return fresh;
  held.placement = {memory_ + buffer.placement.data, buffer.placement.stride};
  // Kernels take strides and no modulus, so the lines that stay move to the front.
  for (std::size_t axis = 0; axis != needed.rank; ++axis) {
    const Index shift = needed.origin[axis] - held.region.origin[axis];
    for (Index line = needed.origin[axis]; shift != 0 && line < fresh.origin[axis]; line += shift) {
      const Region lines = needed.with(axis, line, std::min(line + shift, fresh.origin[axis]));
      copy(lines, held.placement.of(lines, needed), place(held, lines), kept.stage->element_bytes);
    }
  }
  held.region = needed;
  return fresh;
}

Address Worker::push_bytes(Index bytes) {
  const Address first = frame_.end;
  frame_.end = advance(first, 1, bytes + red_zone_bytes);
  if (!describing()) add_red_zone(pointer_to(first) + bytes);
  return first;
}

Worker::Frame Worker::push_frame(const Stage& stage) {
  const Frame outer = frame_;
  frame_.stage = &stage;
  frame_.first_tile = frame_.end_tile;
  frame_.scratch = push_bytes(round_up(stage.scratch_bytes(capacity()), cache_line));
  return outer;
}

void Worker::pop_frame(const Frame& outer) {
  if (!describing()) clear_red_zones({pointer_to(outer.end), frame_.end - outer.end});
  frame_ = outer;
}

void Worker::perform_alone(FunctionRef<void()> work) {
  const std::span<Worker> crew = std::exchange(crew_, {});
  work();
  crew_ = crew;
  for (HeldTile& tile : own_tiles()) tile.region.clear();
}

void Worker::compute(const Entry& entry, const Region& region, const Placement& to) {
  if (!entry.stage->is_steady) stop_logging();
  const Frame outer = push_frame(*entry.stage);
  if (describing()) {
    describe(entry, region, to);
  } else {
    entry.stage->fill(*this, region, to);
  }
  pop_frame(outer);
}

Placement Worker::find(const Entry& entry, const Region& region) const {
  if (entry.role == Role::stored) {
    Placement found = evaluation_->home_of(entry).of(region, entry.footprint);
    found.stream = false;
    return found;
  }
  if (entry.role == Role::pulled) return entry.stage->memory->of(region, Region{region.rank});
  const Held& held = buffers_[entry.home];
  if (!pass_->wraps) return place(held, region);
  return place(held, wrapped_into(held.region, region, entry.footprint));
}

std::optional<Placement> Worker::find(const Stage& stage, const Region& region) const {
  const Entry& found = entry(stage);
  return found.is_computed_by_readers() ? find_through(stage, region) : find(found, region);
}

std::optional<Placement> Worker::find_through(const Stage& pulled, const Region& region) const {
  std::optional<Placement> there = pulled.find(*this, region);
  if (there && !pulled.is_steady) stop_logging();
  return there;
}

void Worker::fill(const Stage& stage, const Region& region, const Placement& to) {
  const Entry& found = entry(stage);
  if (found.is_computed_by_readers()) return compute(found, region, to);
  copy(region, to, find(found, region), stage.element_bytes);
}

bool Worker::fill_in_place(const Stage& stage, const Region& region, const Placement& to) {
  if (to.stream || evaluation_->schedule.reads_destination || find(stage, region)) return false;
  const Placement tile = pass_->place_buffer(0, stage, region);
  for (std::size_t axis = 0; axis != region.rank; ++axis) {
    if (region.extent[axis] != 1 && tile.stride[axis] == stage.element_bytes &&
        to.stride[axis] != stage.element_bytes)
      return false;
  }
  remark({"it runs in place on s", entry(stage).place});
  compute(entry(stage), region, to);
  return true;
}

Placement Worker::fetch(const Stage& stage, const Region& region, Lease& lease) {
  const Entry& found = entry(stage);
  if (!found.is_computed_by_readers()) return find(found, region);
  // A description shows the work of the other tiles.
  if (const std::optional<Placement> there = find_through(stage, region); there && !describing())
    return *there;

  HeldTile* tile = nullptr;
  for (HeldTile& own : own_tiles()) {
    if (own.entry != &found) continue;
    if (own.readers == 0 || own.region.contains(region)) tile = &own;
    if (own.region.contains(region)) break;
  }
  if (tile == nullptr) {
    tile = &tiles_[frame_.end_tile++];
    tile->entry = &found;
    tile->region.clear();
    tile->placement.data = push_bytes(tile_bytes(found, capacity()));
  }
  if (tile->region.empty() || !tile->region.contains(region)) {
    tile->region = region;
    tile->placement = pass_->place_buffer(tile->placement.data, stage, region);
    compute(found, region, tile->placement);
  }
  ++tile->readers;
  lease.tile_ = tile;
  return place(*tile, region);
}

void Worker::for_each(const Region& region, const Tiles& tiles,
                      FunctionRef<void(const Region&)> visit) const {
  if (tiles.count() == 1) return visit(region);
  if (describing()) return visit(tiles.typical());
  for (Index number = 0; number != tiles.count(); ++number) visit(tiles[number]);
}

void Worker::run_tasks(std::span<Worker> crew, Index count,
                       FunctionRef<void(Worker&, Index)> task) {
  const auto run = [&](std::size_t thread, Index index) { task(crew[thread], index); };
  const auto threads = static_cast<int>(std::min<Index>(std::ssize(crew), count));
  Tape* const tape = crew[0].tape_;
  if (tape == nullptr) return parallel_for(threads, crew[0].describing() ? 1 : count, run);
  tape->barrier();
  for (Index index = 0; index != count; ++index)
    run(static_cast<std::size_t>(WideIndex{index} * threads / count), index);
  tape->barrier();
}

void Worker::share(Index count, FunctionRef<void(Worker&, Index)> task) {
  const std::span<Worker> crew = std::exchange(crew_, {});
  stop_logging();
  remark({"the fold is shared out as ", count, " tasks"});
  for (Worker& helper : crew.subspan(1)) std::ranges::copy(buffers_, helper.buffers_.begin());
  const Stage& stage = *frame_.stage;
  run_tasks(crew, count, [&](Worker& worker, Index number) {
    // This worker's frame holds the partial results, so it stays, and only its tiles go.
    const Frame outer = &worker == this ? Frame{} : worker.push_frame(stage);
    for (HeldTile& tile : worker.own_tiles()) tile.region.clear();
    task(worker, number);
    if (&worker != this) worker.pop_frame(outer);
  });
  crew_ = crew;
  for (HeldTile& tile : own_tiles()) tile.region.clear();
}

}  // namespace pleat::detail
