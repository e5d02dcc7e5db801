#pragma once

#include <cstring>
#include <pleat/expr/node.hpp>

namespace pleat::detail {

/// GCC sees through a copy that is made a register at a time, and so drops it; it keeps a `memcpy`.
template <class T, std::size_t Count>
[[gnu::always_inline]] inline void copy_small(T* to, const T* from) {
  using Piece [[gnu::vector_size(16)]] =
      std::conditional_t<std::floating_point<T>, T, std::int32_t>;
  constexpr std::size_t bytes = Count * sizeof(T);
  constexpr std::size_t pieces = bytes <= most_bytes_in_registers ? bytes / sizeof(Piece) : 0;
  auto* const target = reinterpret_cast<std::byte*>(to);
  const auto* const source = reinterpret_cast<const std::byte*>(from);
  [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    [[maybe_unused]] Piece piece;
    ((std::memcpy(&piece, source + 16 * Is, 16), std::memcpy(target + 16 * Is, &piece, 16)), ...);
  }(std::make_index_sequence<pieces>{});
  std::memcpy(target + 16 * pieces, source + 16 * pieces, bytes - 16 * pieces);
}

/// A leaf that holds a copy of a small array.
template <class T, auto Layout>
struct Held : ExpressionBase<Held<T, Layout>>, Facts<Layout> {
  using value_type = T;
  using Trace = Untraced;
  static constexpr std::size_t rank = Layout.extents.size();
  static constexpr std::size_t leaf_count = 1;
  static constexpr std::size_t node_count = 1;
  static constexpr bool has_facts = true;
  static constexpr auto count = static_cast<std::size_t>(volume(Layout.extents));

  explicit Held(const T* first) { copy_small<T, count>(values.data(), first); }
  Held(const Held& other) : Held(other.values.data()) {}
  Held& operator=(const Held&) & = default;
  ~Held() = default;

  static constexpr const Shape<rank>& sizes() { return Held::facts.extents; }

  std::array<T, count> values;
};

}  // namespace pleat::detail
