#pragma once

// The forms in which a call takes integers, and lists of them.

#include <boost/hana/tuple.hpp>
#include <pleat/core/error.hpp>

namespace pleat::detail {

namespace hana = boost::hana;

template <class T>
concept IndexConstant =
    std::integral<typename T::value_type> &&
    std::derived_from<T, std::integral_constant<typename T::value_type, T::value>>;

/// An axis, size or step.
template <class T>
concept IndexArgument = std::integral<T> || IndexConstant<T>;

/// A list that holds constants. It is never empty, so `{}` stays a `Shape<0>`.
template <class... Is>
  requires(sizeof...(Is) > 0)
using IndexTuple = hana::tuple<Is...>;

namespace types {

/// An argument or an entry of a braced list, so that `{v.size(), 2}` needs no casts.
struct AnyInteger {
  template <std::integral I>
  constexpr AnyInteger(I number) : value(static_cast<Index>(number)) {
    if constexpr (std::unsigned_integral<I>) {
      if (value < 0) fail("pleat", {"a size or index does not fit a signed 64-bit integer"});
    }
  }

  template <IndexConstant C>
  constexpr AnyInteger(C /*number*/) : AnyInteger(C::value) {}
  constexpr operator Index() const { return value; }

  Index value;
};

}  // namespace types

/// An `IndexArgument`, or the `groups` of some options.
template <class T>
concept IndexLike = std::convertible_to<T, AnyInteger>;

/// Only an array parameter lets the length of a braced list be deduced.
template <std::size_t N>
using BracedList = AnyInteger[N];

template <std::size_t N>
constexpr Shape<N> to_shape(const BracedList<N>& list) {
  Shape<N> result{};
  for (std::size_t i = 0; i != N; ++i) result[i] = list[i].value;
  return result;
}

template <IndexArgument... Is>
constexpr Shape<sizeof...(Is)> to_shape(const hana::tuple<Is...>& list) {
  return hana::unpack(list, [](Is... each) { return Shape<sizeof...(Is)>{AnyInteger(each)...}; });
}

/// `sizes` as a `Shape<N>`. A wrong length gives this one message and no further errors.
template <std::size_t N, std::size_t M>
constexpr Shape<N> exactly(const Shape<M>& sizes) {
  static_assert(M == N, "pleat: this list needs one entry for each axis");
  if constexpr (M == N) {
    return sizes;
  } else {
    return {};
  }
}

/// A second list, whose length the first has fixed: a `Shape<N>`, or `N` integers in braces.
template <std::size_t N>
struct MatchingList {
  constexpr MatchingList(const Shape<N>& list) : values(list) {}
  template <IndexArgument... Is>
  constexpr MatchingList(const hana::tuple<Is...>& list) : values(exactly<N>(to_shape(list))) {}
  template <IndexArgument... Is>
  constexpr MatchingList(Is... each)
      : values(exactly<N>(Shape<sizeof...(Is)>{AnyInteger(each)...})) {}

  Shape<N> values;
};

template <std::size_t N>
using Matching = std::type_identity_t<MatchingList<N>>;

}  // namespace pleat::detail
