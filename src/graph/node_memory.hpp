#pragma once

// The first few hundred blocks that nodes take are static, so a short expression leaves the heap
// alone.

#include <cstddef>
#include <vector>

namespace pleat::detail {

void* take_node_memory(std::size_t bytes);
void release_node_memory(void* memory) noexcept;

template <class T>
struct NodeAllocator {
  using value_type = T;

  NodeAllocator() = default;
  template <class U>
  NodeAllocator(const NodeAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(take_node_memory(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) { release_node_memory(memory); }

  friend bool operator==(const NodeAllocator&, const NodeAllocator&) = default;
};

template <class T>
using NodeVector = std::vector<T, NodeAllocator<T>>;

}  // namespace pleat::detail
