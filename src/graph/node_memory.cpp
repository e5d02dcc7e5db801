#include "graph/node_memory.hpp"

#include <atomic>
#include <bit>

#include "support/red_zones.hpp"

namespace pleat::detail {
namespace {

constexpr std::size_t block_bytes = 384;
constexpr std::size_t blocks_a_word = 64;
constexpr std::size_t words = 4;

alignas(std::max_align_t) std::array<std::byte, words * blocks_a_word * block_bytes> pool;
std::array<std::atomic<std::uint64_t>, words> taken;

void* take_block(std::size_t bytes) {
  for (std::size_t word = 0; word != words; ++word) {
    for (std::uint64_t seen = taken[word].load(std::memory_order_relaxed); ~seen != 0;) {
      if (!taken[word].compare_exchange_weak(seen, seen | (seen + 1), std::memory_order_acquire))
        continue;
      const auto bit = static_cast<std::size_t>(std::countr_one(seen));
      std::byte* const block = &pool[(word * blocks_a_word + bit) * block_bytes];
      forbid({block, block_bytes});
      clear_red_zones({block, bytes});
      return block;
    }
  }
  return nullptr;
}

}  // namespace

void* take_node_memory(std::size_t bytes) {
  void* const block = bytes <= block_bytes ? take_block(bytes) : nullptr;
  return block != nullptr ? block : ::operator new(bytes);
}

void release_node_memory(void* memory) noexcept {
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(pool.data());
  if (offset >= pool.size()) return ::operator delete(memory);
  forbid({&pool[offset], block_bytes});
  const std::size_t number = offset / block_bytes;
  taken[number / blocks_a_word].fetch_and(~(std::uint64_t{1} << number % blocks_a_word),
                                          std::memory_order_release);
}

}  // namespace pleat::detail
