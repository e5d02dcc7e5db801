#pragma once

// Arguments that the compiler knows.

#include <boost/hana/at.hpp>
#include <boost/hana/div.hpp>
#include <boost/hana/integral_constant.hpp>
#include <boost/hana/minus.hpp>
#include <boost/hana/mod.hpp>
#include <boost/hana/mult.hpp>
#include <boost/hana/negate.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <optional>
#include <pleat/core/index.hpp>

namespace pleat {

namespace literals {
using boost::hana::literals::operator""_c;
}

namespace detail {

namespace hana = boost::hana;

template <class T>
concept IndexConstant =
    std::integral<typename T::value_type> &&
    std::derived_from<T, std::integral_constant<typename T::value_type, T::value>>;

/// An axis, size or step.
template <class T>
concept IndexArgument = std::integral<T> || IndexConstant<T>;

/// A default argument: a constant, but not one that the caller has asked to be known.
template <Index Value>
struct Default : std::integral_constant<Index, Value> {};

template <class T>
concept GivenConstant = IndexConstant<T> && !std::same_as<T, Default<T::value>>;

/// A list that holds constants. It is never empty, so `{}` stays a `Shape<0>`.
template <class... Is>
  requires(sizeof...(Is) > 0)
using IndexTuple = hana::tuple<Is...>;

using MaybeIndex = std::optional<Index>;

template <class T>
inline constexpr MaybeIndex known_value;
template <IndexConstant T>
inline constexpr MaybeIndex known_value<T> = static_cast<Index>(T::value);

/// A window or a set of options. It converts to the value itself.
template <auto Value>
struct ConstantOf : std::remove_const_t<decltype(Value)> {
  constexpr ConstantOf() : std::remove_const_t<decltype(Value)>(Value) {}
};

/// Whether calling `Rule` is a constant expression, which it is not if it calls `fail`.
template <class Rule>
concept Succeeds = requires { typename std::bool_constant<(static_cast<void>(Rule{}()), true)>; };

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
