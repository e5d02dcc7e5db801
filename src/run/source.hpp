#pragma once

#include <memory_resource>

#include "run/stage.hpp"
#include "support/arena_blocks.hpp"
#include "support/red_zones.hpp"

namespace pleat::detail {

struct Source {
  enum class Kind : std::uint8_t { memory, stage, moved, reshaped };

  Kind kind;
  Extents sizes;
  Index element_bytes;
  /// Of memory.
  Address data = 0;
  Extents strides = {};
  const Stage* stage = nullptr;
  /// Of a move or a reshape.
  const Source* input = nullptr;
  std::span<const Coordinate> coordinates = {};
  std::size_t moves = 0;

  bool empty() const { return volume(sizes) == 0; }
};

class Pipeline {
 public:
  Pipeline() = default;
  /// Takes from the heap only what does not fit `buffer`.
  explicit Pipeline(std::span<std::byte> buffer)
      : buffer_(buffer), arena_(buffer.data(), buffer.size(), arena_blocks()) {}
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { clear_red_zones(buffer_); }

  std::pmr::memory_resource& arena() { return arena_; }

  void* allocate(std::size_t bytes, std::size_t alignment) {
    auto* const memory =
        static_cast<std::byte*>(arena_.allocate(bytes + red_zone_bytes, alignment));
    add_red_zone(memory + bytes);
    return memory;
  }

  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T>);
    return *new (allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
  }

  template <class T>
  std::span<T> array(std::size_t count) {
    if (count == 0) return {};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers.
    T* const first = static_cast<T*>(allocate(count * sizeof(T), alignof(T)));
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  template <class T>
  std::span<std::remove_const_t<T>> keep(std::span<T> values) {
    const auto kept = array<std::remove_const_t<T>>(values.size());
    std::ranges::copy(values, kept.begin());
    return kept;
  }

  Result keep(Result result) { return {result.identity, keep(result.sizes)}; }

  /// A copy that is aligned for any element.
  const void* keep_bytes(const void* bytes, std::size_t count);

  const Source& memory(const MemoryRef& memory);
  /// One value, repeated.
  const Source& constant(const void* value, Index element_bytes, Extents sizes);
  const Source& empty(Index element_bytes, Extents sizes) {
    return constant(nullptr, element_bytes, sizes);
  }
  /// The stage, seen with `sizes`, of which its own axes may be a finer cut.
  const Source& source(const Stage& stage, Extents sizes);

 private:
  std::span<std::byte> buffer_;
  std::pmr::monotonic_buffer_resource arena_{arena_blocks()};
};

const Source& add_move(Pipeline& pipeline, const Source& input, MoveRef move);
const Source& add_broadcast(Pipeline& pipeline, const Source& input, Extents sizes);
const Source& add_reshape(Pipeline& pipeline, const Source& input, Extents sizes);

/// The box of `input` that starts at `origin`.
const Source& add_box(Pipeline& pipeline, const Source& input, Extents origin, Extents sizes);

}  // namespace pleat::detail
