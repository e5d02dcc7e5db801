#pragma once

// Arrays that take no memory.

#include <pleat/plan/build.hpp>

namespace pleat {

template <Element T, std::size_t N = 0>
auto full(const Shape<N>& sizes, T value) {
  return detail::make_node<T>("full", detail::op::Constant<T>{value}, sizes);
}

template <Element T, std::size_t N>
auto full(const detail::BracedList<N>& sizes, T value) {
  return full(detail::to_shape(sizes), value);
}

template <Element T = float, std::size_t N = 0>
auto zeros(const Shape<N>& sizes) {
  return detail::make_node<T>("zeros", detail::op::Constant<T>{T(0)}, sizes);
}

template <Element T = float, std::size_t N>
auto zeros(const detail::BracedList<N>& sizes) {
  return zeros<T>(detail::to_shape(sizes));
}

template <Element T = float, std::size_t N = 0>
auto ones(const Shape<N>& sizes) {
  return detail::make_node<T>("ones", detail::op::Constant<T>{T(1)}, sizes);
}

template <Element T = float, std::size_t N>
auto ones(const detail::BracedList<N>& sizes) {
  return ones<T>(detail::to_shape(sizes));
}

/// 0, 1, ..., `count - 1`.
template <Element T = Index>
auto arange(detail::AnyInteger count) {
  const Shape<1> sizes{count};
  detail::check_sizes("arange", sizes, detail::bytes_of<T>);
  // Naming `T` keeps the node from being instantiated before its members are defined.
  using Position = std::conditional_t<Element<T>, Index, T>;
  return detail::as<T>(detail::plain_node<Position>(detail::op::Iota{}, sizes));
}

}  // namespace pleat
