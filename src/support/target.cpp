// Asks Highway's own dispatcher for the target, so `hwy::DisableTargets` steers pleat too.

#include "support/target.hpp"

#include <hwy/targets.h>
#include <pthread.h>

#include <atomic>
#include <mutex>

namespace pleat::detail {
namespace {

/// `level_count` stands for none.
thread_local std::size_t forced_level = level_count;

// Detection is slow, and Highway does not tell when its answer changes: after `DisableTargets` and
// `SupportedTargets` its choice is just as before. But each such call writes the whole word that
// holds the choice. So pleat notes its level there, plus 1, in bits that Highway never reads.
constexpr int note_shift = 60;
static_assert(HWY_MAX_DYNAMIC_TARGETS + 2 <= note_shift);

std::atomic<std::int64_t>& chosen_word() {
  static_assert(std::is_standard_layout_v<hwy::ChosenTarget> &&
                sizeof(hwy::ChosenTarget) == sizeof(std::atomic<std::int64_t>));
  return reinterpret_cast<std::atomic<std::int64_t>&>(hwy::GetChosenTarget());
}

std::mutex detecting;
[[maybe_unused]] const int detecting_is_safe_to_fork = pthread_atfork(
    [] { detecting.lock(); }, [] { detecting.unlock(); }, [] { detecting.unlock(); });

/// Returns the word, with the note.
[[gnu::noinline]] std::int64_t note_level() {
  const std::scoped_lock lock(detecting);
  std::int64_t word = chosen_word();
  if ((word >> note_shift) != 0) return word;
  const bool program_has_chosen = hwy::GetChosenTarget().IsInitialized();
  // This overwrites the choice, which is put back below.
  const std::int64_t supported = hwy::SupportedTargets();
  if (!program_has_chosen)
    word = HWY_CHOSEN_TARGET_SHIFT(supported) | HWY_CHOSEN_TARGET_MASK_SCALAR;
  // The best target has the lowest bit.
  const auto allows = [&](std::int64_t target) {
    return (supported & target) != 0 && (word & -word) <= HWY_CHOSEN_TARGET_SHIFT(target);
  };
  const std::int64_t level = allows(HWY_AVX3) ? 2 : allows(HWY_AVX2) ? 1 : 0;
  return chosen_word() = word | ((level + 1) << note_shift);
}

}  // namespace

LevelScope::LevelScope(std::size_t level) : before_(std::exchange(forced_level, level)) {}

LevelScope::~LevelScope() { forced_level = before_; }

std::size_t current_level() {
  if (forced_level != level_count) return forced_level;
  std::int64_t word = chosen_word().load(std::memory_order_relaxed);
  if ((word >> note_shift) == 0) word = note_level();
  return static_cast<std::size_t>(word >> note_shift) - 1;
}

}  // namespace pleat::detail
