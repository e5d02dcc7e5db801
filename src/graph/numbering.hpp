#pragma once

// Value numbering: nodes that compute the same from the same inputs get one number, however often
// the program has spelled them. An input's number is lower than its readers'.

#include <memory_resource>
#include <unordered_map>

#include "graph/node.hpp"

namespace pleat::detail {

class Numbering {
 public:
  /// For computing, a node that only steers gradients is its input.
  enum class Purpose : std::uint8_t { compute, differentiate };

  Numbering(Purpose purpose, std::pmr::memory_resource& memory)
      : purpose_(purpose), values_(&memory), numbers_(&memory), by_hash_(&memory) {}

  /// Numbers `root` and all that it reads. `root` must outlive this object.
  std::size_t add(const Handle& root);

  std::size_t size() const { return values_.size(); }
  const Handle& operator[](std::size_t number) const { return *values_[number]; }
  std::size_t of(const Handle& node) const { return numbers_.find(node.get())->second; }

 private:
  bool is_alias(const Node& node) const {
    return purpose_ == Purpose::compute && node.only_steers_gradients();
  }

  std::size_t number_for(const Handle& node);
  bool are_equal(const Node& a, const Node& b) const;

  Purpose purpose_;
  std::pmr::vector<const Handle*> values_;
  std::pmr::unordered_map<const Node*, std::size_t> numbers_;
  std::pmr::unordered_multimap<std::size_t, std::size_t> by_hash_;
};

}  // namespace pleat::detail
