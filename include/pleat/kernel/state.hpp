#pragma once

// How the user's callable travels among a kernel's scalars.

#include <cstring>
#include <new>
#include <pleat/core/index.hpp>

namespace pleat::detail {

/// A small plain callable is copied there. Any other stays on the heap, and its address is.
template <class F>
struct State {
  static constexpr bool is_copied = std::is_trivially_copy_constructible_v<F> &&
                                    std::is_trivially_destructible_v<F> && sizeof(F) <= 256;
  static constexpr std::size_t bytes = !is_copied           ? sizeof(const F*)
                                       : std::is_empty_v<F> ? 0
                                                            : sizeof(F);

  [[gnu::always_inline]] static decltype(auto) read(const std::byte* from) {
    if constexpr (is_copied) {
      alignas(F) std::array<std::byte, sizeof(F)> aligned{};
      if constexpr (bytes != 0) std::memcpy(aligned.data(), from, bytes);
      return F(*reinterpret_cast<const F*>(aligned.data()));
    } else {
      const F* address = nullptr;
      std::memcpy(static_cast<void*>(&address), from, bytes);
      return *address;
    }
  }
};

}  // namespace pleat::detail
