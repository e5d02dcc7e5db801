#pragma once

#include <cstring>
#include <pleat/array/view.hpp>

namespace pleat {
namespace detail {

/// Uninitialized memory. The strides must be dense.
template <class T, std::size_t N>
Strided<T, N> allocate(const Shape<N>& sizes, const Shape<N>& strides) {
  Owner buffer = allocate_buffer(volume(sizes) * bytes_of<T>);
  const auto* const data = static_cast<const T*>(buffer.get());
  return {data, sizes, strides, std::move(buffer)};
}

template <class T, std::size_t N>
Strided<T, N> allocate(const Shape<N>& sizes) {
  check_array("Tensor", sizes, bytes_of<T>);
  return allocate<T>(sizes, row_major_strides(sizes));
}

struct Unfilled {};

template <class R>
concept ScalarRange = requires(R& range) {
  std::ranges::end(range);
  requires Element<std::iter_value_t<decltype(std::ranges::begin(range))>>;
};

}  // namespace detail

/// Owns row-major memory. Views and expressions share the buffer, and keep it alive.
template <class T, std::size_t N>
class Tensor : public detail::Memory<Tensor<T, N>, T, N> {
  static_assert(!std::is_const_v<T>,
                "pleat: a Tensor's elements cannot be const; use a const Tensor");
  using Base = detail::Memory<Tensor<T, N>, T, N>;

 public:
  /// Empty; at rank 0, one zero.
  Tensor() : Tensor(Shape<N>{}) {}

  /// Filled with zeros.
  template <std::size_t M = 0>
  explicit Tensor(const Shape<M>& sizes) : Base(detail::allocate<T>(detail::exactly<N>(sizes))) {
    if (data() != nullptr)
      std::memset(static_cast<void*>(data()), 0, static_cast<std::size_t>(count()) * sizeof(T));
  }
  template <std::size_t M>
  explicit Tensor(const detail::BracedList<M>& sizes) : Tensor(detail::to_shape(sizes)) {}
  template <detail::IndexArgument... Is>
  explicit Tensor(const detail::IndexTuple<Is...>& sizes) : Tensor(detail::to_shape(sizes)) {}

  /// Keeps `Tensor({5})` from meaning a copy of a tensor made from the number 5.
  template <std::integral I>
  explicit Tensor(const I (&sizes)[1]) : Tensor(Shape<1>{detail::AnyInteger(sizes[0])}) {}
  template <std::integral... Is>
    requires(sizeof...(Is) == 1)
  explicit Tensor(Is... /*number*/) {
    static_assert(sizeof...(Is) == 0,
                  "pleat: sizes are a braced list or a Shape, as in Tensor<float, 1> a({5})");
  }

  /// From values in row-major order.
  template <std::size_t M = 0, detail::ScalarRange R = std::initializer_list<T>>
  Tensor(const Shape<M>& sizes, R&& values) : Base(detail::allocate<T>(detail::exactly<N>(sizes))) {
    using From = std::iter_value_t<decltype(std::ranges::begin(values))>;
    const Index expected = count();
    Index given = 0;
    for (const From value : values) {
      if (given == expected)
        detail::fail("Tensor",
                     {"sizes ", sizes, " take ", expected, " values, but there are more"});
      data()[given++] = detail::convert_value<T>(value);
    }
    if (given != expected)
      detail::fail("Tensor",
                   {"sizes ", sizes, " take ", expected, " values, but there are ", given});
  }
  template <std::size_t M, detail::ScalarRange R = std::initializer_list<T>>
  Tensor(const detail::BracedList<M>& sizes, R&& values)
      : Tensor(detail::to_shape(sizes), std::forward<R>(values)) {}

  template <detail::IndexArgument... Is, detail::ScalarRange R = std::initializer_list<T>>
  Tensor(const detail::IndexTuple<Is...>& sizes, R&& values)
      : Tensor(detail::to_shape(sizes), std::forward<R>(values)) {}

  /// For the library's own use.
  Tensor(detail::Unfilled /*tag*/, const Shape<N>& sizes) : Base(detail::allocate<T>(sizes)) {}
  template <std::same_as<detail::Strided<T, N>> RowMajor>
  explicit Tensor(RowMajor memory) : Base(std::move(memory)) {}

  template <Expression E>
  Tensor(const E& value) : Base(evaluated(value)) {}
  Tensor(const Tensor& other) : Base(evaluated(other)) {}
  Tensor(Tensor&& other) noexcept { swap(other); }
  ~Tensor() = default;

  /// Takes the shape of `value`. The buffer is reused if the shape is unchanged.
  template <Expression E>
  Tensor& operator=(const E& value) {
    if constexpr (detail::rank_of<E> == N) {
      if (value.sizes() == this->sizes() && data() != nullptr) return assign(value);
    }
    this->leaf_ = evaluated(value);
    return *this;
  }
  // NOLINTNEXTLINE(*-unhandled-self-assignment): it is an overlap like any other.
  Tensor& operator=(const Tensor& other) { return this->template operator= <Tensor>(other); }
  Tensor& operator=(Tensor&& other) noexcept {
    Tensor(std::move(other)).swap(*this);
    return *this;
  }
  template <detail::Scalar X>
  Tensor& operator=(X value) {
    assign(value);
    return *this;
  }

  /// Keeps the shape, and broadcasts `value`.
  template <detail::Argument X>
  Tensor& assign(const X& value) {
    this->write(value);
    return *this;
  }

  template <detail::Argument X>
  Tensor& assign(const X& value, const Hints& hints) {
    this->write(value, hints);
    return *this;
  }

  void swap(Tensor& other) noexcept { std::swap(this->leaf_, other.leaf_); }
  friend void swap(Tensor& a, Tensor& b) noexcept { a.swap(b); }

  T* data() { return this->first(); }
  const T* data() const { return this->first(); }

  template <class... Ss>
    requires detail::Slicing<Ss...>
  auto operator()(Ss... subscripts) {
    return ExpressionBase<Tensor>::operator()(subscripts...);
  }
  template <class... Ss>
    requires detail::Slicing<Ss...>
  auto operator()(Ss... subscripts) const {
    return ExpressionBase<Tensor>::operator()(subscripts...);
  }

  template <detail::IndexArgument... Is>
  [[gnu::always_inline]] T& operator()(Is... indices) {
    return this->element(indices...);
  }
  template <detail::IndexArgument... Is>
  [[gnu::always_inline]] const T& operator()(Is... indices) const {
    return this->element(indices...);
  }

  T* begin() { return data(); }
  T* end() { return data() + count(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + count(); }

 private:
  friend detail::Access;

  detail::Bounds<T> bounds() const { return {begin(), end()}; }
  Index count() const { return data() == nullptr ? 0 : detail::volume(this->sizes()); }

  template <class E>
  static detail::Strided<T, N> evaluated(const E& value) {
    static_assert(detail::rank_of<E> == N, "pleat: the expression's rank is not the Tensor's");
    if constexpr (detail::rank_of<E> == N) {
      auto leaf = detail::allocate<T>(value.sizes());
      detail::assign_to(leaf, value);
      return leaf;
    } else {
      return {};
    }
  }
};

template <Expression E>
Tensor(const E&) -> Tensor<detail::ValueOf<E>, detail::rank_of<E>>;

}  // namespace pleat
