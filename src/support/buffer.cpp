#include <array>
#include <new>
#include <pleat/core/buffer.hpp>

#include "support/arena_blocks.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace pleat::detail {
namespace {

constexpr std::align_val_t buffer_alignment{64};

/// Strided walks over a large array would otherwise miss the TLB at every step.
void ask_for_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

class ArenaBlocks final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    void* const memory = ::operator new(bytes, std::align_val_t{alignment});
    ask_for_huge_pages(memory, bytes);
    return memory;
  }

  void do_deallocate(void* memory, std::size_t /*bytes*/, std::size_t alignment) override {
    ::operator delete(memory, std::align_val_t{alignment});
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
  void* const memory = ::operator new(static_cast<std::size_t>(bytes), buffer_alignment);
  ask_for_huge_pages(memory, static_cast<std::size_t>(bytes));
  return std::shared_ptr<void>(memory,
                               [](void* owned) { ::operator delete(owned, buffer_alignment); });
}

}  // namespace pleat::detail
