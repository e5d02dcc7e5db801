#pragma once

// Arguments that the compiler knows.

#include <bit>
#include <boost/hana/div.hpp>
#include <boost/hana/integral_constant.hpp>
#include <boost/hana/minus.hpp>
#include <boost/hana/mod.hpp>
#include <boost/hana/mult.hpp>
#include <boost/hana/negate.hpp>
#include <pleat/constants/maybe.hpp>
#include <pleat/core/index_list.hpp>

namespace pleat {

namespace literals {
using boost::hana::literals::operator""_c;
}

namespace detail {
namespace types {

/// A default argument: a constant, but not one that the caller has asked to be known.
template <Index Value>
struct Default : std::integral_constant<Index, Value> {};

/// A window or a set of options. It converts to the value itself.
template <auto Value>
struct ConstantOf : std::remove_const_t<decltype(Value)> {
  constexpr ConstantOf() : std::remove_const_t<decltype(Value)>(Value) {}
};

}  // namespace types

template <class T>
concept GivenConstant = IndexConstant<T> && !std::same_as<T, Default<T::value>>;

template <class T>
inline constexpr Maybe known_value;
template <IndexConstant T>
inline constexpr Maybe known_value<T> = static_cast<Index>(T::value);

/// For a template argument that was filled in here and there. GCC 12 leaves out the entries that
/// were never written, and so takes `{0, 1}` and `{1, 0}` for the same argument.
template <class T>
constexpr T spelled_out(const T& value) {
  return std::bit_cast<T>(value);
}

/// Whether calling `Rule` is a constant expression, which it is not if it calls `fail`.
template <class Rule>
inline constexpr bool succeeds =
    requires { typename std::bool_constant<(static_cast<void>(Rule{}()), true)>; };

/// The axis that a constant `Dim` names. A bad one gives this message, and no axis.
template <class Dim, std::size_t Rank>
constexpr Maybe known_axis() {
  constexpr Maybe dim = known_value<Dim>;
  constexpr bool valid = Rank == 0 || !(dim < -Index{Rank} || dim >= Index{Rank});
  static_assert(valid, "pleat: the constant axis is out of range");
  if (!valid || Rank == 0) return {};
  return dim < 0 ? dim + Index{Rank} : dim;
}

}  // namespace detail

/// Makes an integer, a `Window` or a `ConvOptions` known to the planner.
template <auto Value>
inline constexpr auto constant = [] {
  if constexpr (std::integral<decltype(Value)>) {
    return boost::hana::integral_c<decltype(Value), Value>;
  } else {
    return detail::ConstantOf<Value>{};
  }
}();

}  // namespace pleat
