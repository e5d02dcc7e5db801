#pragma once

// Sharing blocks of memory among values whose lives do not overlap.
//
//   a -> b -> c -> d  ->  `a` and `c` in one block, `b` and `d` in another

#include <algorithm>
#include <memory_resource>
#include <vector>

namespace pleat::detail {

/// Time runs backwards here, as planning does: a value's last reader has the lowest number.
class Blocks {
 public:
  explicit Blocks(std::pmr::memory_resource& arena) : blocks_(&arena) {}

  struct Life {
    std::size_t last_read;
    std::size_t written;
  };

  /// For a value that shares with no other.
  static constexpr Life forever{0, ~std::size_t{0}};

  /// The block that `take` would give. Values come in the order of `written`.
  std::size_t choose(double bytes, Life life) const {
    std::size_t best = blocks_.size();
    // A small value must not occupy a large block that the next one could use.
    double least_ratio = 4;
    for (std::size_t i = 0; i != blocks_.size(); ++i) {
      if (blocks_[i].written >= life.last_read) continue;
      const double ratio = std::max(blocks_[i].bytes / bytes, bytes / blocks_[i].bytes);
      if (ratio >= least_ratio) continue;
      least_ratio = ratio;
      best = i;
    }
    return best;
  }

  double growth(std::size_t block, double bytes) const {
    return block == blocks_.size() ? bytes : std::max(bytes - blocks_[block].bytes, 0.0);
  }

  std::size_t take(double bytes, Life life) {
    const std::size_t block = choose(bytes, life);
    if (block == blocks_.size()) blocks_.emplace_back();
    blocks_[block] = {std::max(blocks_[block].bytes, bytes), life.written};
    return block;
  }

  std::size_t count() const { return blocks_.size(); }
  void clear() { blocks_.clear(); }

 private:
  struct Block {
    double bytes = 0;
    /// Of the value that it took last.
    std::size_t written = 0;
  };

  std::pmr::vector<Block> blocks_;
};

}  // namespace pleat::detail
