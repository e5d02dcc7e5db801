#pragma once

// ASan sees an arena as one block. Gaps that it is told of let it see overruns within one.

#include <pleat/core/index.hpp>

#if defined(__SANITIZE_ADDRESS__)
#define PLEAT_HAS_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define PLEAT_HAS_ASAN
#endif
#endif

#ifdef PLEAT_HAS_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace pleat::detail {

#ifdef PLEAT_HAS_ASAN

inline constexpr Index red_zone_bytes = 64;

inline void forbid(std::span<const std::byte> memory) {
  __asan_poison_memory_region(memory.data(), memory.size());
}

inline void clear_red_zones(std::span<const std::byte> memory) {
  __asan_unpoison_memory_region(memory.data(), memory.size());
}

#else

inline constexpr Index red_zone_bytes = 0;
inline void forbid(std::span<const std::byte> /*memory*/) {}
inline void clear_red_zones(std::span<const std::byte> /*memory*/) {}

#endif

inline void add_red_zone(const std::byte* first) { forbid({first, red_zone_bytes}); }

}  // namespace pleat::detail
