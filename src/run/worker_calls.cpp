// A worker's calls on memory. Each is made, recorded or described.

#include "loops/copy.hpp"
#include "run/worker.hpp"
#include "support/text.hpp"

namespace pleat::detail {
namespace {

std::string margin(const Description& description) {
  std::string spaces(2 * description.depth, ' ');
  return spaces;
}

/// Such as " of s3, s4".
std::string names_of_inputs(const Entry& entry) {
  constexpr std::size_t most = 8;
  std::vector<const Entry*> named;
  std::string names;
  for (const Entry* input : entry.inputs) {
    if (input == nullptr || input->stage->memory != nullptr) continue;
    if (std::ranges::find(named, input) != named.end()) continue;
    if (named.size() == most) return names + "...";
    names += join_phrases({named.empty() ? " of s" : ", s", input->place});
    named.push_back(input);
  }
  return names;
}

}  // namespace

void Worker::describe(const Entry& entry, const Region& region, const Placement& to) {
  if (description_->is_described[entry.place]) return;
  description_->is_described[entry.place] = true;
  const Stage& stage = *entry.stage;
  std::string buffer;
  if (entry.role == Role::kept) {
    const LineBuffer& kept = pass_->buffers[entry.home];
    buffer = join_phrases({"; kept in ", kept.bytes, kept.slides ? " bytes that slide" : " bytes"});
  }
  remark({"s", entry.place, " = ", stage.name, " ", stage.sizes, names_of_inputs(entry).c_str(),
          ", in boxes of ", region.extents(), buffer.c_str()});
  const bool outer_wants_nest = std::exchange(description_->wants_nest, true);
  ++description_->depth;
  if (stage.lane_by_lane != nullptr) remark({"lane by lane, as ", stage.lane_by_lane});
  stage.fill(*this, region, to);
  --description_->depth;
  description_->wants_nest = outer_wants_nest;
}

void Worker::remark(std::initializer_list<Phrase> line) const {
  if (describing()) description_->text += margin(*description_) + join_phrases(line) + '\n';
}

void Worker::sweep(Nest& nest, Operation operation) {
  const std::optional<Steering>& steering = evaluation_->schedule.steering;
  if (steering && steering->applies_to(nest)) operation.steering = &*steering;
  if (tape_ != nullptr) return tape_->add_sweep(number_, nest, operation);
  if (log_ != nullptr) return log_->sweep(nest, operation);
  if (!describing()) return detail::sweep(nest, operation);
  if (std::exchange(description_->wants_nest, false))
    description_->text += describe_sweep(nest, operation, margin(*description_));
}

void Worker::copy(const Region& region, const Placement& to, const Placement& from,
                  Index element_bytes) {
  if (describing()) return;
  CopyNest nest = copy_nest(to.data, from.data, element_bytes);
  for (std::size_t axis = 0; axis != region.rank; ++axis) {
    nest.add({region.extent[axis], {to.stride[axis], from.stride[axis]}});
  }
  const Caching caching{to.stream, (to.is_cold ? 1U : 0U) | (from.is_cold ? 2U : 0U)};
  if (log_ != nullptr) return log_->copy(nest, caching);
  if (tape_ == nullptr) return detail::copy(nest, caching);
  nest.simplify();
  tape_->add(number_, [nest, caching] {
    CopyNest reordered = nest;
    detail::copy(reordered, caching);
    if (caching.stream) finish_streaming();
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

void Worker::merge(const Summary& summary, const Region& region, const Placement& to,
                   const Placement& from, Index taps, Index tap_stride, SummaryTarget target) {
  BasicNest<2> nest = copy_nest(to.data, from.data, state_bytes_of_summary);
  for (std::size_t axis = 0; axis != region.rank; ++axis)
    nest.add({region.extent[axis], {to.stride[axis], from.stride[axis]}});
  nest.add({taps, {0, tap_stride}});
  nest.simplify();
  perform([nest, summary, target] { merge_states(nest, summary, target); });
}

}  // namespace pleat::detail
