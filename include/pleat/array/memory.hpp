#pragma once

#include <pleat/array/evaluate.hpp>
#include <pleat/geometry/strides.hpp>

namespace pleat::detail {

namespace types {

/// The elements that `as_strided` may reach.
template <class T>
struct Bounds {
  const T* first = nullptr;
  const T* end = nullptr;
};

/// What `Tensor` and `View` have in common. `T` is const for a view that cannot write.
template <class Derived, class T, std::size_t N>
class Memory : public ExpressionBase<Derived> {
  static_assert(Element<std::remove_const_t<T>>, "pleat: this is not an element type");
  static_assert(N <= max_rank, "pleat: an expression has at most 12 axes");

 public:
  using value_type = std::remove_const_t<T>;
  static constexpr std::size_t rank = N;

  const Shape<N>& sizes() const { return leaf_.shape; }
  const Shape<N>& strides() const { return leaf_.strides; }
  bool is_contiguous() const { return is_row_major(sizes(), strides()); }

 protected:
  friend Access;

  const Strided<value_type, N>& leaf() const {
    if constexpr (N == 0) {
      if (leaf_.data == nullptr)
        fail("pleat", {"this array of rank 0 is unbound or was moved from"});
    }
    return leaf_;
  }

  Memory() = default;
  explicit Memory(Strided<value_type, N> leaf) : leaf_(std::move(leaf)) {}

  // The leaf is const only so that expressions over both kinds of view have one type.
  T* first() const { return const_cast<T*>(leaf_.data); }

  template <class... Is>
  [[gnu::always_inline]] T& element(Is... indices) const {
    // The compiler moves out of a loop only what is read before the checks.
    T* const data = first();
    const Shape<N> strides = leaf_.strides;
    const Shape<N> index = element_index(leaf().shape, indices...);
    Index offset = 0;
#pragma GCC unroll 12
    for (std::size_t axis = 0; axis != N; ++axis) offset += index[axis] * strides[axis];
    return data[offset];
  }

  template <class X>
  void write(const X& value) const {
    static_assert(!std::is_const_v<T>, "pleat: cannot write through a view of const elements");
    if constexpr (std::is_const_v<T>) {
    } else if constexpr (HasLayout<Derived>) {
      detail::assign_to_known<layout_in_type<Derived>>(first(), value, [this] { return leaf(); });
    } else {
      detail::assign_to(leaf(), value);
    }
  }

  template <class X>
  void write(const X& value, const Hints& hints) const {
    if (hints == Hints{}) return write(value);
    if constexpr (!std::is_const_v<T> && check_assignable<value_type, N, X>())
      assign_outputs(std::array{detail::output_of(leaf(), value)}, hints);
  }

  Strided<value_type, N> leaf_;
};

}  // namespace types

template <class E>
concept InMemory = Expression<E> && requires(E e) {
  e.data();
  e.strides();
};

/// What an assignment can write.
template <class E>
concept Destination = InMemory<E> || FixedArray<E>;

}  // namespace pleat::detail
