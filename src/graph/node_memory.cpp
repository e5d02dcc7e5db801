#include "graph/node_memory.hpp"

#include "support/block_pool.hpp"

namespace pleat::detail {
namespace {

constinit BlockPool<384, 256> node_pool;

}  // namespace

void* take_node_memory(std::size_t bytes) { return node_pool.take(bytes); }
void release_node_memory(void* memory) noexcept { node_pool.release(memory); }

}  // namespace pleat::detail
