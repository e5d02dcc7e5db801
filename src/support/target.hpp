#pragma once

#include <pleat/kernel/abi.hpp>

namespace pleat::detail {

/// Makes `current_level` give `level` on this thread, while it lives.
class LevelScope {
 public:
  explicit LevelScope(std::size_t level);
  LevelScope(const LevelScope&) = delete;
  LevelScope& operator=(const LevelScope&) = delete;
  ~LevelScope();

 private:
  std::size_t before_;
};

}  // namespace pleat::detail
