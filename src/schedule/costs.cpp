#include "schedule/costs.hpp"

#include "loops/finish.hpp"
#include "support/caches.hpp"

namespace pleat::detail {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr double call_time = 400;
constexpr double row_time = 6;
/// The prefetchers start again with each run of memory.
constexpr double gap_time = 150;
/// For one element of 4 bytes.
constexpr double instruction_time = 0.015;
constexpr double multiply_add_time = 0.025;
constexpr double packing_time = 0.4;
constexpr double lane_by_lane_time = 3;
/// A stage that runs alone is called for about this many elements.
constexpr double ample_call = 65536;

/// The elements that a contraction packs or writes, for each product.
double packing_share(const Body& body, const Region& loops) {
  double share = 0;
  for (const Link& link : body.links) {
    // It packs again for each block of about this many.
    share += 1 / std::min(body.uses(link, loops), 256.0);
  }
  return share;
}

double width_of(const Stage& stage) {
  return static_cast<double>(std::max<Index>(stage.element_bytes, 4)) / 4;
}

/// Spread over the taps.
double time_to_finish(const Stage& stage) {
  const Finish* const finish = stage.body == nullptr ? nullptr : stage.body->operation.finish;
  if (finish == nullptr) return 0;
  return static_cast<double>(finish->map.kernel->cost) * instruction_time * width_of(stage) /
         stage.cost;
}

double time_of_term(const Stage& stage) {
  const double width = width_of(stage);
  const Kernel* const kernel = stage.body == nullptr ? nullptr : stage.body->operation.kernel;
  if (stage.lane_by_lane != nullptr) return lane_by_lane_time;
  if (kernel == nullptr) return 4 * instruction_time * width;
  const Wiring& wiring = *stage.body->operation.wiring;
  if (wiring.scalar_function_left(*kernel) != nullptr) return lane_by_lane_time;
  if (stage.body->contracts()) return multiply_add_time * width;
  return static_cast<double>(wiring.cost_left(*kernel) + 3) * instruction_time * width;
}

double time_a_tap(const Stage& stage) { return time_of_term(stage) + time_to_finish(stage); }

/// The elements of a box that follow one another in its array.
double run_of(const Region& box, Extents sizes) {
  double run = 1;
  for (std::size_t axis = sizes.size(); axis-- != 0;) {
    run *= static_cast<double>(box.extent[axis]);
    if (box.extent[axis] != sizes[axis] && run >= 8) break;
  }
  return run;
}

double time_without_call(const Stage& stage, const Region& box) {
  const auto count = static_cast<double>(box.volume());
  const double taps = box.rank > stage.sizes.size() ? count : count * stage.cost;
  if (stage.is_nest && stage.body->contracts())
    return taps * (time_a_tap(stage) + packing_time * packing_share(*stage.body, box));
  const double results = taps / stage.cost;
  return taps * time_a_tap(stage) + results / run_of(box, stage.sizes) * row_time;
}

}  // namespace

double overhead_of(const Stage& stage) {
  if (stage.body == nullptr) return call_time;
  if (const auto folds = static_cast<double>(stage.body->siblings.size()); folds != 0)
    return folds * call_time;
  // A merge makes a call for each of its borders and rounds.
  if (!stage.is_nest) return 12 * call_time;
  // A contraction of a few taps is an unrolled fold, which has no register tile to set up.
  return stage.body->contracts() && stage.cost > 9 ? 4 * call_time : call_time;
}

double time_to_plan_edges(const Stage& stage) {
  constexpr double calls_a_join = 2;
  const auto is_join = [](const Input& input) { return input.stage->may_wrap; };
  const auto joins = stage.is_nest ? std::ranges::count_if(stage.inputs, is_join) : 0;
  return joins > 1 ? call_time * calls_a_join * static_cast<double>(joins) : 0;
}

double time_an_element(const Stage& stage) { return stage.cost * time_a_tap(stage); }

double time_of_call(const Stage& stage, const Region& box) {
  return box.empty() ? 0 : overhead_of(stage) + time_without_call(stage, box);
}

double least_time(const Entry& entry) {
  const Stage& stage = *entry.stage;
  const double calls = std::max(1.0, static_cast<double>(entry.footprint.volume()) / ample_call);
  return calls * overhead_of(stage) + time_without_call(stage, entry.footprint);
}

double time_of_round_trip(double bytes, double working_set) {
  if (working_set <= cache_budget()) return 0.002 * bytes;
  if (working_set <= 2 * cache_budget()) return 0.014 * bytes;
  if (working_set <= 4 * mebibyte) return 0.02 * bytes;
  // The last cache is shared, and large blocks come as fresh pages.
  return (working_set <= 16 * mebibyte ? 0.05 : working_set <= 64 * mebibyte ? 0.1 : 0.25) * bytes;
}

double time_to_move(double bytes) {
  return call_time / 4 + (2 * bytes <= cache_budget() ? 0.025 : 0.06) * bytes;
}

double time_to_store(const Entry& entry, double memory_read) {
  const double bytes = bytes_in(entry.footprint, *entry.stage);
  return time_of_pass + time_of_round_trip(bytes + memory_read / 2, 2 * bytes + memory_read);
}

double time_of_gaps(const Region& box, const Region& whole, const Axes& strides) {
  std::size_t cut = box.rank;
  for (std::size_t axis = 0; axis != box.rank; ++axis) {
    if (box.extent[axis] == whole.extent[axis] || strides[axis] == 0) continue;
    if (cut == box.rank || magnitude(strides[axis]) < magnitude(strides[cut])) cut = axis;
  }
  if (cut == box.rank) return 0;
  double runs = 1;
  for (std::size_t axis = 0; axis != box.rank; ++axis) {
    if (magnitude(strides[axis]) > magnitude(strides[cut]))
      runs *= static_cast<double>(box.extent[axis]);
  }
  return runs * gap_time;
}

double cache_budget() { return 0.7 * static_cast<double>(second_cache_bytes()); }

}  // namespace pleat::detail
