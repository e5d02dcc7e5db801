#pragma once

// The leaves that a kernel reads through a pointer.

#include <cstring>
#include <pleat/expr/expression.hpp>
#include <pleat/expr/primitives.hpp>
#include <pleat/expr/trace.hpp>

namespace pleat::detail {

template <class Derived, class T, std::size_t N, class InTrace = Untraced, bool HasFacts = false>
struct LeafBase : ExpressionBase<Derived> {
  using value_type = T;
  using Trace = InTrace;
  static constexpr std::size_t rank = N;
  static constexpr std::size_t leaf_count = 1;
  static constexpr std::size_t node_count = 1;
  static constexpr bool has_facts = HasFacts;
};

/// Memory, which it keeps alive unless it is borrowed.
template <class T, std::size_t N>
struct Strided : LeafBase<Strided<T, N>, T, N> {
  Strided() = default;
  Strided(const T* first, const Shape<N>& extents, const Shape<N>& steps,
          std::shared_ptr<const void> keeper)
      : data(first), shape(extents), strides(steps), owner(std::move(keeper)) {}

  // As for a `Node`, assigning to a temporary would write nothing.
  Strided& operator=(const Strided&) & = default;
  Strided& operator=(Strided&&) & = default;
  Strided(const Strided&) = default;
  Strided(Strided&&) = default;
  ~Strided() = default;

  const Shape<N>& sizes() const { return shape; }

  const T* data = nullptr;
  Shape<N> shape{};
  Shape<N> strides{};
  std::shared_ptr<const void> owner;
};

template <class E>
inline constexpr bool is_strided = false;
template <class T, std::size_t N>
inline constexpr bool is_strided<Strided<T, N>> = true;

class Box;

/// Stands for a whole expression, whose type it hides.
template <class T, std::size_t N, class InTrace = Untraced>
struct Boxed : LeafBase<Boxed<T, N, InTrace>, T, N, InTrace> {
  Boxed(const Shape<N>& extents, std::shared_ptr<const Box> held)
      : shape(extents), box(std::move(held)) {}

  // As for a `Node`, assigning to a temporary would write nothing.
  Boxed& operator=(const Boxed&) & = default;
  Boxed& operator=(Boxed&&) & = default;
  Boxed(const Boxed&) = default;
  Boxed(Boxed&&) = default;
  ~Boxed() = default;

  const Shape<N>& sizes() const { return shape; }

  Shape<N> shape;
  std::shared_ptr<const Box> box;
};

template <class E>
inline constexpr bool is_boxed = false;
template <class T, std::size_t N, class Trace>
inline constexpr bool is_boxed<Boxed<T, N, Trace>> = true;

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

/// A copy of a small array.
template <class T, auto Layout>
struct Held : LeafBase<Held<T, Layout>, T, Layout.extents.size(), Untraced, true>, Facts<Layout> {
  static constexpr auto count = static_cast<std::size_t>(volume(Layout.extents));

  explicit Held(const T* first) { copy_small<T, count>(values.data(), first); }
  Held(const Held& other) : Held(other.values.data()) {}
  Held& operator=(const Held&) & = default;
  ~Held() = default;

  static constexpr const auto& sizes() { return Held::facts.extents; }

  std::array<T, count> values;
};

}  // namespace pleat::detail
