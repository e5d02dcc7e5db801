#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace pleat {

/// The members that every expression has. It is in this namespace so that calls find the operators.
template <class Derived>
class ExpressionBase;

template <class E>
concept Expression = requires {
  typename std::remove_cvref_t<E>::value_type;
  std::remove_cvref_t<E>::rank;
} && std::derived_from<std::remove_cvref_t<E>, ExpressionBase<std::remove_cvref_t<E>>>;

namespace detail {

template <class E>
using ValueOf = typename std::remove_cvref_t<E>::value_type;

template <class E>
inline constexpr std::size_t rank_of = std::remove_cvref_t<E>::rank;

}  // namespace detail
}  // namespace pleat
