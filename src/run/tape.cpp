#include "run/tape.hpp"

#include "loops/copy.hpp"
#include "loops/sweep_plan.hpp"
#include "support/target.hpp"
#include "support/threads.hpp"

namespace pleat::detail {
namespace {

/// A nest without its unused entries, which are most of it.
class PackedNest {
 public:
  PackedNest(Pipeline& pipeline, const Nest& nest)
      : arrays_(nest.arrays),
        depth_(nest.depth),
        data_(pipeline.keep(std::span(nest.data).first(arrays_)).data()) {
    Index* next = pipeline.array<Index>(arrays_ + depth_ * (1 + arrays_)).data();
    numbers_ = next;
    next = std::copy_n(nest.element_bytes.begin(), arrays_, next);
    for (const Loop& loop : nest.active()) {
      *next++ = loop.extent;
      next = std::copy_n(loop.stride.begin(), arrays_, next);
    }
  }

  void unpack(Nest& nest) const {
    nest.arrays = arrays_;
    nest.depth = depth_;
    const Index* next = numbers_;
    for (std::size_t k = 0; k != arrays_; ++k) {
      nest.data[k] = data_[k];
      nest.element_bytes[k] = *next++;
    }
    for (Loop& loop : nest.active()) {
      loop.extent = *next++;
      for (std::size_t k = 0; k != arrays_; ++k) loop.stride[k] = *next++;
    }
  }

 private:
  std::size_t arrays_;
  std::size_t depth_;
  const Address* data_;
  const Index* numbers_;
};

}  // namespace

Tape::Track& Tape::track(std::size_t worker) {
  if (!std::exchange(is_open_, true)) phases_.emplace_back();
  std::vector<Track>& tracks = phases_.back();
  if (worker >= tracks.size()) tracks.resize(worker + 1);
  return tracks[worker];
}

std::span<const FunctionRef<void()>> Tape::set_aside(std::size_t worker,
                                                     FunctionRef<void()> record) {
  Track earlier = std::exchange(track(worker), {});
  record();
  return branches_.emplace_back(std::exchange(track(worker), std::move(earlier)));
}

void Tape::add_sweep(std::size_t worker, Nest& nest, Operation operation) {
  SweepPlan plan{};
  const Method& method = prepare_sweep(nest, operation, plan, level_);
  operation.steering = nullptr;
  if (operation.ragged != nullptr) operation.ragged = &pipeline_.make<RaggedRow>(*operation.ragged);
  add(worker, [&method, operation, plan, packed = PackedNest(pipeline_, nest)] {
    Nest whole;
    packed.unpack(whole);
    run_sweep(method, whole, operation, plan);
    if (operation.stream) finish_streaming();
  });
}

void Tape::play() const {
  const LevelScope scope(level_);
  for (const std::vector<Track>& tracks : phases_) {
    const auto count = static_cast<int>(tracks.size());
    parallel_for(count == 1 || in_parallel() ? 1 : count, count, [&](std::size_t, Index number) {
      for (const FunctionRef<void()>& call : tracks[static_cast<std::size_t>(number)]) call();
    });
  }
}

}  // namespace pleat::detail
