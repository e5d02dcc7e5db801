#pragma once

// Arrays that take no memory.

#include <pleat/ops/stage.hpp>

namespace pleat {
namespace detail {

/// Naming `T` keeps a formula from being instantiated before its members are defined.
template <class T>
using IndexAfter = std::conditional_t<std::is_void_v<T*>, T, Index>;

template <class T, std::size_t N>
auto filled_with(const char* operation, const Shape<N>& sizes, T value) {
  check_array(operation, sizes, bytes_of<T>);
  return literal_of(value, sizes);
}

namespace types {

struct FullLike {
  template <Expression E, Element Value>
  auto operator()(const E& e, Value value) const {
    return with_extents_of<FormulaOf<E>>(
        literal_of(fitted<ValueOf<E>>("full_like", value), e.sizes()));
  }
};

template <int Value>
struct FilledLike {
  template <Expression E>
  auto operator()(const E& e) const {
    return FullLike{}(e, Value);
  }
};

}  // namespace types
}  // namespace detail

/// These have the sizes and the element type of an expression, and do not read it.
inline constexpr detail::FullLike full_like;
inline constexpr detail::FilledLike<0> zeros_like;
inline constexpr detail::FilledLike<1> ones_like;

template <Element T, std::size_t N = 0>
auto full(const Shape<N>& sizes, T value) {
  return detail::filled_with("full", sizes, value);
}

template <Element T, std::size_t N>
auto full(const detail::BracedList<N>& sizes, T value) {
  return full(detail::to_shape(sizes), value);
}

template <Element T, detail::IndexArgument... Is>
auto full(const detail::IndexTuple<Is...>& sizes, T value) {
  return detail::with_extents<detail::checked_sizes<Is...>()>(full(detail::to_shape(sizes), value));
}

// With `T` named, a value of another type must fit it.
template <Element T, std::size_t N = 0, Element Value>
  requires(!std::same_as<Value, T>)
auto full(const Shape<N>& sizes, Value value) {
  return full(sizes, detail::fitted<T>("full", value));
}

template <Element T, std::size_t N, Element Value>
  requires(!std::same_as<Value, T>)
auto full(const detail::BracedList<N>& sizes, Value value) {
  return full(sizes, detail::fitted<T>("full", value));
}

template <Element T, detail::IndexArgument... Is, Element Value>
  requires(!std::same_as<Value, T>)
auto full(const detail::IndexTuple<Is...>& sizes, Value value) {
  return full(sizes, detail::fitted<T>("full", value));
}

template <Element T = float, std::size_t N = 0>
auto zeros(const Shape<N>& sizes) {
  return detail::filled_with("zeros", sizes, T(0));
}

template <Element T = float, std::size_t N>
auto zeros(const detail::BracedList<N>& sizes) {
  return zeros<T>(detail::to_shape(sizes));
}

template <Element T = float, detail::IndexArgument... Is>
auto zeros(const detail::IndexTuple<Is...>& sizes) {
  return full(sizes, T(0));
}

template <Element T = float, std::size_t N = 0>
auto ones(const Shape<N>& sizes) {
  return detail::filled_with("ones", sizes, T(1));
}

template <Element T = float, std::size_t N>
auto ones(const detail::BracedList<N>& sizes) {
  return ones<T>(detail::to_shape(sizes));
}

template <Element T = float, detail::IndexArgument... Is>
auto ones(const detail::IndexTuple<Is...>& sizes) {
  return full(sizes, T(1));
}

/// 0, 1, ..., `count - 1`.
template <Element T = Index>
auto arange(detail::AnyInteger count) {
  auto positions =
      detail::read_stage<detail::IndexAfter<T>, 1, detail::moving<1>>(detail::nodes::arange(count));
  return detail::as<T>(std::move(positions));
}

template <Element T = Index, detail::IndexConstant Count>
auto arange(Count count) {
  return detail::with_extents<detail::checked_sizes<Count>()>(arange<T>(detail::AnyInteger(count)));
}

}  // namespace pleat
