#pragma once

// `%`, shifts and logic. They take const references, so that a program's own operators win.

#include <pleat/ops/maths.hpp>

namespace pleat {
namespace detail {

template <bool Left, class A, class B>
auto bit_shifted(const A& a, const B& count) {
  using T = Common<A, B>;
  static_assert(Integer<T>, "pleat: << and >> need integers");
  using Bits = std::conditional_t<Integer<T>, T, int>;
  if constexpr (std::integral<B>) {
    // A long count must not wrap to a short one.
    const std::uint64_t bits = static_cast<std::uint64_t>(count);
    return detail::elementwise<fn::BitShift<Left, true>, Bits>(a, bits < 64 ? bits : 64);
  } else {
    return detail::elementwise<fn::BitShift<Left, false>, Bits>(a, count);
  }
}

template <class Fn, class A, class B>
auto logical(const A& a, const B& b) {
  static_assert(Boolean<Common<A, B>>, "pleat: && and || need bools");
  return detail::elementwise<Fn, bool>(a, b);
}

}  // namespace detail

/// `remainder`: it has the sign of the divisor.
template <class A, class B>
  requires detail::Arguments<A, B>
auto operator%(const A& a, const B& b) {
  return pleat::remainder(a, b);
}

/// A count that is negative, or the width or more, gives 0.
template <class A, class B>
  requires detail::Arguments<A, B>
auto operator<<(const A& a, const B& count) {
  return detail::bit_shifted<true>(a, count);
}

/// Such a count gives 0, or -1 for a negative number.
template <class A, class B>
  requires detail::Arguments<A, B>
auto operator>>(const A& a, const B& count) {
  return detail::bit_shifted<false>(a, count);
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator&&(const A& a, const B& b) {
  return detail::logical<detail::fn::And>(a, b);
}

template <class A, class B>
  requires detail::Arguments<A, B>
auto operator||(const A& a, const B& b) {
  return detail::logical<detail::fn::Or>(a, b);
}

}  // namespace pleat
