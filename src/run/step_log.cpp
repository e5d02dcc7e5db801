#include "run/step_log.hpp"

namespace pleat::detail {
namespace {

constexpr std::size_t most_logged_members = 128;
/// A log without the room for a step is not used.
constexpr std::size_t sweeps_a_member = 2;
constexpr std::size_t calls_a_member = 4;
constexpr std::size_t words_a_member = 128;
constexpr std::size_t spare_members = 24;

}  // namespace

StepLog::StepLog(Pipeline& pipeline, std::size_t members) {
  const std::size_t room = std::min(members, most_logged_members) + spare_members;
  words_ = pipeline.array<Index>(room * words_a_member);
  calls_ = pipeline.array<Call>(room * calls_a_member);
  sweeps_ = pipeline.array<PlannedSweep>(room * sweeps_a_member);
}

void StepLog::forget() {
  word_count_ = 0;
  is_usable_ = true;
}

void StepLog::begin_step() {
  words_before_ = std::exchange(word_count_, 0);
  call_count_ = sweep_count_ = 0;
  repeats_ = max_index;
}

void StepLog::expect(Index number) {
  if (follow(number) != 0) repeats_ = 0;
}

Index StepLog::follow(Index position) {
  if (word_count_ == words_.size()) return give_up(), 0;
  return wrapping_mul_add(-1, std::exchange(words_[word_count_++], position), position);
}

void StepLog::confine(Index first, Index count, Index low, Index high) {
  expect(count);
  expect(high - low);
  const Index shift = follow(first - low);
  if (shift == 0 || repeats_ == 0) return;
  const Index room = shift > 0 ? high - first - count : first - low;
  repeats_ = first + count > high ? 0 : std::min(repeats_, room / magnitude(shift));
}

void StepLog::confine(const Region& part, const Region& whole) {
  for (std::size_t axis = 0; axis != part.rank; ++axis)
    confine(part.origin[axis], part.extent[axis], whole.origin[axis], whole.end(axis));
}

void StepLog::confine(Index first, Index count, Extents cuts) {
  const auto above = std::ranges::upper_bound(cuts, first);
  expect(above[-1]);
  confine(first, count, above[-1], *above);
}

template <std::size_t Arrays>
void StepLog::add(const Method* method, const BasicNest<Arrays>& nest, Caching caching) {
  if (call_count_ == calls_.size()) return give_up();
  expect(2 * static_cast<Index>(address_of(method)) + (caching.stream ? 1 : 0));
  calls_[call_count_++] = {method, word_count_, caching};
  expect(static_cast<Index>(nest.arrays));
  expect(static_cast<Index>(nest.depth));
  for (std::size_t k = 0; k != nest.arrays; ++k) {
    expect(nest.element_bytes[k]);
    // The address, and then how far it has moved.
    follow(follow(static_cast<Index>(nest.data[k])));
  }
  for (const auto& loop : nest.active()) {
    expect(loop.extent);
    for (std::size_t k = 0; k != nest.arrays; ++k) expect(loop.stride[k]);
  }
}

template <std::size_t Arrays>
void StepLog::read(std::size_t first_word, Index steps, BasicNest<Arrays>& nest) const {
  const Index* next = &words_[first_word];
  nest.arrays = static_cast<std::size_t>(*next++);
  nest.depth = static_cast<std::size_t>(*next++);
  for (std::size_t k = 0; k != nest.arrays; ++k, next += 3) {
    nest.element_bytes[k] = next[0];
    nest.data[k] = advance(static_cast<Address>(next[1]), steps, next[2]);
  }
  for (auto& loop : nest.active()) {
    loop.extent = *next++;
    for (std::size_t k = 0; k != nest.arrays; ++k) loop.stride[k] = *next++;
  }
}

void StepLog::sweep(Nest& nest, Operation operation) {
  if (sweep_count_ == sweeps_.size()) return give_up(), detail::sweep(nest, operation);
  PlannedSweep& logged = sweeps_[sweep_count_++];
  const Method& method = prepare_sweep(nest, operation, logged.plan, current_level());
  if (std::exchange(logged.operation, operation) != operation) repeats_ = 0;
  // The choice of loop may depend on the addresses.
  if (logged.plan.has_row) expect(reinterpret_cast<Index>(logged.plan.loop));
  add(&method, nest, {});
  run_sweep(method, nest, operation, logged.plan);
}

void StepLog::copy(CopyNest& nest, Caching caching) {
  nest.simplify();
  add(nullptr, nest, caching);
  detail::copy(nest, caching);
}

Index StepLog::repeat() {
  if (!is_usable_ || word_count_ != words_before_ || repeats_ == 0) return 0;
  Nest nest;
  CopyNest plain;
  for (Index step = 1; step <= repeats_; ++step) {
    const PlannedSweep* planned = sweeps_.data();
    for (const Call& call : calls_.first(call_count_)) {
      if (call.method == nullptr) {
        read(call.first_word, step, plain);
        detail::copy(plain, call.caching);
      } else {
        read(call.first_word, step, nest);
        run_sweep(*call.method, nest, planned->operation, planned->plan);
        ++planned;
      }
    }
  }
  forget();
  return repeats_;
}

}  // namespace pleat::detail
