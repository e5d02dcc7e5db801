#pragma once

// Value numbering: nodes that compute the same from the same inputs get one number, however often
// the program has spelled them. An input's number is lower than its readers'.

#include <memory_resource>
#include <unordered_map>

#include "graph/node.hpp"

namespace pleat::detail {

class Numbering {
 public:
  /// For computing: a node that only steers gradients is its input.
  explicit Numbering(std::pmr::memory_resource& memory) : Numbering(memory, 0) {}

  /// For differentiating: a node that reads no variable from `oldest_variable` on is a leaf.
  Numbering(std::pmr::memory_resource& memory, std::uint64_t oldest_variable)
      : oldest_variable_(oldest_variable), values_(&memory), numbers_(&memory), by_hash_(&memory) {}

  /// Those that have numbers too.
  std::span<const Handle> inputs_of(const Node& node) const {
    return is_leaf(node) ? std::span<const Handle>() : node.inputs;
  }

  /// Numbers `root` and all that it reads. `root` must outlive this object.
  std::size_t add(const Handle& root);

  std::size_t size() const { return values_.size(); }
  const Handle& operator[](std::size_t number) const { return *values_[number]; }
  std::size_t of(const Handle& node) const { return numbers_.find(node.get())->second; }

 private:
  bool is_leaf(const Node& node) const { return node.newest_variable < oldest_variable_; }
  bool is_alias(const Node& node) const {
    return oldest_variable_ == 0 && node.only_steers_gradients();
  }

  std::size_t number_for(const Handle& node);
  bool are_equal(const Node& a, const Node& b) const;

  std::uint64_t oldest_variable_;
  std::pmr::vector<const Handle*> values_;
  std::pmr::unordered_map<const Node*, std::size_t> numbers_;
  std::pmr::unordered_multimap<std::size_t, std::size_t> by_hash_;
};

}  // namespace pleat::detail
