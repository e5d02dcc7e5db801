// The order of the stages, and how much of each is read.

#include "schedule/order.hpp"

#include <ranges>

namespace pleat::detail {
namespace {

/// Makes an entry for each stage. Returns them in no useful order.
std::pmr::vector<Entry*> discover(Pipeline& pipeline, const Stage& root, Schedule& schedule) {
  std::pmr::vector<Entry*> found(&pipeline.arena());
  const auto entry_of = [&](const Stage& stage) {
    Entry& entry = schedule.entries[stage.identity];
    if (std::exchange(entry.stage, &stage) == nullptr) found.push_back(&entry);
    return &entry;
  };
  entry_of(root);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t next = 0; next != found.size(); ++next) {
    Entry& reader = *found[next];
    reader.inputs = pipeline.array<Entry*>(reader.stage->inputs.size());
    for (std::size_t i = 0; i != reader.inputs.size(); ++i) {
      reader.inputs[i] = entry_of(*reader.stage->inputs[i].stage);
      // Until a stage has its place, that counts the readers which have none.
      ++reader.inputs[i]->place;
    }
  }
  return found;
}

void place(Entry& entry, Schedule& schedule) {
  const Stage& stage = *entry.stage;
  for (std::size_t axis = 0; axis != entry.footprint.rank; ++axis) {
    if (contains(stage.indivisible, axis)) entry.footprint.set(axis, 0, entry.footprint.end(axis));
  }
  entry.place = schedule.order.size();
  schedule.order.push_back(&entry);
  if (entry.place != 0 && stage.must_store != nullptr) store(entry, stage.must_store);
}

}  // namespace

void store(Entry& entry, const char* reason) {
  check_sizes("evaluate", entry.footprint.extents(), entry.stage->element_bytes);
  entry.role = Role::stored;
  entry.reason = reason;
}

void list_stages(Pipeline& pipeline, const Stage& root, Schedule& schedule) {
  std::pmr::vector<Entry*> ready = discover(pipeline, root, schedule);
  schedule.order.reserve(ready.size());
  ready.resize(1);
  ready[0]->footprint = Region::whole(root.sizes);
  ready[0]->role = Role::stored;
  // Depth first, and the shallowest input first: a value is then computed just before it is read,
  // and few are alive at once.
  while (!ready.empty()) {
    Entry& reader = *ready.back();
    ready.pop_back();
    const bool is_read = !reader.footprint.empty();
    if (is_read) place(reader, schedule);
    for (std::size_t i = reader.inputs.size(); i-- != 0;) {
      Entry& producer = *reader.inputs[i];
      const Region read = is_read ? reader.stage->footprint(i, reader.footprint) : Region::none();
      producer.footprint.include(read);
      if (read.empty()) {
        reader.inputs[i] = nullptr;
      } else {
        ++producer.readers;
      }
      if (--producer.place == 0) ready.push_back(&producer);
    }
  }
}

}  // namespace pleat::detail
