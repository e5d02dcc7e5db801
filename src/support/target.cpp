// Asks Highway's own dispatcher for the target, so `hwy::DisableTargets` steers pleat too.

#include "support/target.hpp"

#include <hwy/targets.h>

#include <atomic>

namespace pleat::detail {
namespace {

/// `level_count` stands for none.
thread_local std::size_t forced_level = level_count;

std::size_t detect_level() {
  const auto supported = hwy::SupportedTargets();
  hwy::GetChosenTarget().Update(supported);
  if ((supported & HWY_AVX3) != 0) return 2;
  return (supported & HWY_AVX2) != 0 ? 1 : 0;
}

}  // namespace

LevelScope::LevelScope(std::size_t level) : before_(std::exchange(forced_level, level)) {}

LevelScope::~LevelScope() { forced_level = before_; }

std::size_t current_level() {
  if (forced_level != level_count) return forced_level;
  // Detection is slow, so it runs again only once Highway has reset or changed its own choice.
  static std::atomic<std::size_t> known{0};
  const hwy::ChosenTarget& chosen = hwy::GetChosenTarget();
  std::size_t entry = known.load(std::memory_order_relaxed);
  if (!chosen.IsInitialized() || entry / level_count != chosen.GetIndex()) {
    const std::size_t level = detect_level();
    entry = chosen.GetIndex() * level_count + level;
    known.store(entry, std::memory_order_relaxed);
  }
  return entry % level_count;
}

}  // namespace pleat::detail
