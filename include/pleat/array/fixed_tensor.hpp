#pragma once

#include <pleat/array/view.hpp>

namespace pleat {

/// A small row-major array that holds its elements itself. It is a value like a scalar: an
/// expression keeps a copy of it, so nothing dangles. `borrow` gives a view that refers to it.
template <Element T, Index... Sizes>
class FixedTensor : public ExpressionBase<FixedTensor<T, Sizes...>> {
  static_assert(sizeof...(Sizes) <= max_rank, "pleat: an expression has at most 12 axes");
  static_assert(((Sizes >= 1) && ...), "pleat: each extent of a FixedTensor must be at least 1");
  static constexpr auto count =
      static_cast<std::size_t>((Index{1} * ... * (Sizes < 1 ? 1 : Sizes)));
  static constexpr auto layout = detail::row_major_layout(Shape<sizeof...(Sizes)>{Sizes...});

 public:
  using value_type = T;
  static constexpr std::size_t rank = sizeof...(Sizes);

  /// Filled with zeros.
  constexpr FixedTensor() : values_{} {}

  /// From all its values, in row-major order.
  template <detail::Scalar... Values>
    requires(sizeof...(Values) > 0)
  constexpr explicit(sizeof...(Values) == 1) FixedTensor(Values... values) : values_{} {
    static_assert(sizeof...(Values) == count,
                  "pleat: a FixedTensor needs one value for each element");
    std::size_t next = 0;
    ((values_[next++] = detail::fitted<T>("FixedTensor", values)), ...);
  }

  /// Broadcasts `value`.
  template <Expression E>
  [[gnu::always_inline]] FixedTensor(const E& value) {
    assign(value);
  }

  template <detail::Argument X>
  [[gnu::always_inline]] FixedTensor& operator=(const X& value) & {
    assign(value);
    return *this;
  }
  FixedTensor(const FixedTensor&) = default;
  FixedTensor& operator=(const FixedTensor&) & = default;
  ~FixedTensor() = default;

  template <detail::Argument X>
  [[gnu::always_inline]] FixedTensor& assign(const X& value) {
    detail::assign_to_known<layout>(data(), value, [this] { return leaf(); });
    return *this;
  }

  template <detail::Argument X>
  FixedTensor& assign(const X& value, const Hints& hints) {
    View<T, rank, detail::Facts<layout>>(leaf(), {begin(), end()}).assign(value, hints);
    return *this;
  }

  static constexpr const Shape<rank>& sizes() { return layout.extents; }

  constexpr T* data() { return values_.data(); }
  constexpr const T* data() const { return values_.data(); }
  constexpr T* begin() { return data(); }
  constexpr T* end() { return data() + count; }
  constexpr const T* begin() const { return data(); }
  constexpr const T* end() const { return data() + count; }

  template <class... Ss>
    requires detail::Slicing<Ss...>
  auto operator()(Ss... subscripts) {
    return ExpressionBase<FixedTensor>::operator()(subscripts...);
  }
  template <class... Ss>
    requires detail::Slicing<Ss...>
  auto operator()(Ss... subscripts) const {
    return ExpressionBase<FixedTensor>::operator()(subscripts...);
  }

  template <detail::IndexArgument... Is>
  T& operator()(Is... indices) {
    return data()[offset_of(detail::element_index(sizes(), indices...))];
  }
  template <detail::IndexArgument... Is>
  const T& operator()(Is... indices) const {
    return data()[offset_of(detail::element_index(sizes(), indices...))];
  }

 private:
  friend detail::Access;

  detail::Strided<T, rank> leaf() const { return {data(), sizes(), layout.strides, nullptr}; }

  static Index offset_of(const Shape<rank>& index) {
    Index offset = 0;
    for (std::size_t axis = 0; axis != rank; ++axis) offset += index[axis] * layout.strides[axis];
    return offset;
  }

  std::array<T, count> values_;
};

namespace detail {

template <class T, Index... Sizes>
inline constexpr bool is_fixed_tensor<FixedTensor<T, Sizes...>> = true;

template <class T, Index... Sizes>
inline constexpr auto layout_in_type<FixedTensor<T, Sizes...>> =
    row_major_layout(Shape<sizeof...(Sizes)>{Sizes...});

}  // namespace detail
}  // namespace pleat
