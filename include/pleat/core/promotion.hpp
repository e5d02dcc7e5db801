#pragma once

// PyTorch's type promotion.

#include <pleat/core/element.hpp>

namespace pleat::detail {

template <class T>
inline constexpr int category = Complex<T>    ? 3
                                : Floating<T> ? 2
                                : Integer<T>  ? 1
                                              : 0;

template <class A, class B>
constexpr auto promote() {
  if constexpr (std::same_as<A, B>) {
    return A{};
  } else if constexpr (category<A> < category<B> ||
                       (category<A> == category<B> && sizeof(A) < sizeof(B))) {
    return promote<B, A>();
  } else if constexpr (Complex<A>) {
    return ComplexOf<decltype(promote<RealOf<A>, RealOf<B>>())>{};
  } else if constexpr (ShortFloating<A> && ShortFloating<B>) {
    return float{};
  } else if constexpr (Integer<A> && Integer<B> && std::is_signed_v<A> != std::is_signed_v<B> &&
                       (std::is_unsigned_v<A> || sizeof(A) == sizeof(B))) {
    return SignedOfSize<2 * sizeof(A)>{};
  } else {
    return A{};
  }
}

template <class A, class B>
using Promoted = decltype(promote<A, B>());

/// How much say an operand has: a weaker one counts only if it is of a higher category.
enum class Say : std::uint8_t { scalar, rank_zero, array };

template <class T, Say S>
struct Vote {
  using type = T;
};

template <class A, Say SayA, class B, Say SayB>
constexpr auto operator+(Vote<A, SayA> a, Vote<B, SayB> b) {
  if constexpr (SayA < SayB) {
    return b + a;
  } else if constexpr (SayA > SayB && Floating<A> && Complex<B>) {
    return Vote<ComplexOf<A>, SayA>{};
  } else if constexpr (SayA == SayB || category<A> < category<B>) {
    return Vote<Promoted<A, B>, SayA>{};
  } else {
    return a;
  }
}

/// A C++ scalar stands for its category alone.
template <class T>
using ScalarVote =
    Vote<std::conditional_t<Complex<T>, std::complex<float>,
                            std::conditional_t<Floating<T>, float,
                                               std::conditional_t<Integer<T>, std::int64_t, bool>>>,
         Say::scalar>;

/// The result of `/` and of the maths functions.
template <class T>
using InexactOf = std::conditional_t<Inexact<T>, T, float>;

/// The result of `sum`, `prod` and `cumsum`.
template <class T>
using SumOf = std::conditional_t<Inexact<T>, T, std::int64_t>;

/// The type in which values of `T` are folded. Kernels for these seven are compiled once.
template <class T>
using AccumulatorOf = std::conditional_t<
    Inexact<T>, std::conditional_t<ShortFloating<T>, float, T>,
    std::conditional_t<(sizeof(T) < 4 || (sizeof(T) == 4 && std::is_signed_v<T>)), std::int32_t,
                       std::conditional_t<(sizeof(T) == 8 && std::is_unsigned_v<T>), std::uint64_t,
                                          std::int64_t>>>;

}  // namespace pleat::detail
