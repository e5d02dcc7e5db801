#include "support/allocations.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> total_bytes{0};
std::atomic<std::size_t> total_count{0};
std::atomic<std::ptrdiff_t> live{0};
std::atomic<std::ptrdiff_t> until_failure{-1};

void* try_allocate(std::size_t bytes, std::align_val_t alignment = std::align_val_t{16}) noexcept {
  void* memory = nullptr;
  const bool fails = until_failure >= 0 && until_failure-- == 0;
  if (fails || posix_memalign(&memory, std::max(static_cast<std::size_t>(alignment), sizeof(void*)),
                              bytes) != 0) {
    return nullptr;
  }
  total_bytes += bytes;
  ++total_count;
  ++live;
  return memory;
}

void* or_throw(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void release(void* memory) {
  if (memory != nullptr) --live;
  std::free(memory);
}

}  // namespace

// clang-format off
void* operator new(std::size_t bytes) { return or_throw(try_allocate(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) { return or_throw(try_allocate(bytes, alignment)); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return try_allocate(bytes); }
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { release(memory); }
// clang-format on

namespace testing {

Allocations::Allocations() : bytes_before_(total_bytes), count_before_(total_count) {}

std::size_t Allocations::bytes() const { return total_bytes - bytes_before_; }
std::size_t Allocations::count() const { return total_count - count_before_; }

std::ptrdiff_t live_allocations() { return live; }

void fail_allocation_after(std::ptrdiff_t successes) { until_failure = successes; }

}  // namespace testing
