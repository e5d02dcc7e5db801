#include <array>
#include <cstring>
#include <new>
#include <pleat/core/buffer.hpp>

#include "support/arena_blocks.hpp"
#include "support/red_zones.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace pleat::detail {
namespace {

constexpr std::size_t buffer_alignment = 64;

/// Strided walks over a large array would otherwise miss the TLB at every step.
void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

/// Arrays of round sizes that follow one another on the heap would lie just over a multiple of
/// 1 MiB apart. Within about 512 bytes of that, Intel's cores take each load for a read of the last
/// store, and run at half speed.
constexpr std::size_t stagger_after(std::size_t bytes) { return bytes >= (64U << 10U) ? 832 : 0; }

/// glibc does not give an aligned request the block that an equal one has freed. With aligned
/// `new`, a tensor that is made in a loop would get fresh pages each time.
void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  std::size_t room = bytes + alignment - 1 + stagger_after(bytes);
  auto* const block = static_cast<std::byte*>(::operator new(sizeof(void*) + room));
  void* memory = block + sizeof(void*);
  auto* const first = static_cast<std::byte*>(std::align(alignment, bytes, memory, room));
  std::memcpy(first - sizeof(void*), static_cast<const void*>(&block), sizeof(void*));
  forbid({block, first});
  forbid({first + bytes, first + room});
  ask_for_huge_pages(first, bytes);
  return first;
}

void free_aligned(void* memory) {
  const std::span header(static_cast<const std::byte*>(memory) - sizeof(void*), sizeof(void*));
  clear_red_zones(header);
  void* block = nullptr;
  std::memcpy(static_cast<void*>(&block), header.data(), header.size());
  ::operator delete(block);
}

class ArenaBlocks final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    return allocate_aligned(bytes, alignment);
  }

  void do_deallocate(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
    free_aligned(memory);
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource* arena_blocks() {
  // It is never destroyed, as the destructor of a static object may still evaluate.
  alignas(ArenaBlocks) static std::array<std::byte, sizeof(ArenaBlocks)> room;
  static auto* const blocks = new (room.data()) ArenaBlocks;
  return blocks;
}

Owner allocate_buffer(Index bytes) {
  if (bytes == 0) return nullptr;
  return std::shared_ptr<void>(allocate_aligned(static_cast<std::size_t>(bytes), buffer_alignment),
                               free_aligned);
}

}  // namespace pleat::detail
