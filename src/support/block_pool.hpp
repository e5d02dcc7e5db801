#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <new>

#include "support/red_zones.hpp"

namespace pleat::detail {

/// Static memory that any thread may take in blocks. What does not fit comes from the heap.
template <std::size_t BlockBytes, std::size_t Blocks>
class BlockPool {
 public:
  void* take(std::size_t bytes) {
    void* const block = bytes <= BlockBytes ? take_block(bytes) : nullptr;
    return block != nullptr ? block : ::operator new(bytes);
  }

  void release(void* memory) noexcept {
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(bytes_.data());
    if (offset >= bytes_.size()) return ::operator delete(memory);
    forbid({&bytes_[offset], BlockBytes});
    const std::size_t number = offset / BlockBytes;
    taken_[number / blocks_a_word].fetch_and(~(std::uint64_t{1} << number % blocks_a_word),
                                             std::memory_order_release);
  }

 private:
  static constexpr std::size_t blocks_a_word = 64;
  static_assert(Blocks % blocks_a_word == 0);

  void* take_block(std::size_t bytes) {
    for (std::size_t word = 0; word != taken_.size(); ++word) {
      for (std::uint64_t seen = taken_[word].load(std::memory_order_relaxed); ~seen != 0;) {
        if (!taken_[word].compare_exchange_weak(seen, seen | (seen + 1), std::memory_order_acquire))
          continue;
        const auto bit = static_cast<std::size_t>(std::countr_one(seen));
        std::byte* const block = &bytes_[(word * blocks_a_word + bit) * BlockBytes];
        forbid({block, BlockBytes});
        clear_red_zones({block, bytes});
        return block;
      }
    }
    return nullptr;
  }

  alignas(64) std::array<std::byte, Blocks * BlockBytes> bytes_{};
  std::array<std::atomic<std::uint64_t>, Blocks / blocks_a_word> taken_{};
};

}  // namespace pleat::detail
