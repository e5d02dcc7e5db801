#pragma once

// Arithmetic on terms themselves, in which the rules of `derivatives.hpp` are written. A plain
// number takes the element type of the term beside it.

#include <pleat/kernel/term.hpp>

namespace pleat::detail::symbolic {

struct Bits {
  consteval Bits(double value) : bits(std::bit_cast<std::uint64_t>(value)) {}
  std::uint64_t bits;
};

template <Bits Value>
inline constexpr Number<void*, Value.bits> num{};

template <class A>
concept Symbol = requires { A::scalar_end; };

template <class A>
using TypeOf = typename A::value_type;

template <class A, class B>
using Beside = std::conditional_t<std::same_as<TypeOf<A>, void*>, TypeOf<B>, TypeOf<A>>;

template <class T, class A>
struct Converted : std::conditional<std::same_as<TypeOf<A>, T>, A, Apply<fn::Cast, T, A>> {};
template <class T, class From, std::uint64_t Value>
struct Converted<T, Number<From, Value>> : std::type_identity<Number<T, Value>> {};

template <class T, class A>
using As = typename Converted<T, A>::type;

template <class Fn, class A, class B, class Result = Beside<A, B>>
using Binary = Apply<Fn, Result, As<Beside<A, B>, A>, As<Beside<A, B>, B>>;

// clang-format off
template <Symbol A, Symbol B> Binary<fn::Add, A, B>                operator+(A, B)  { return {}; }
template <Symbol A, Symbol B> Binary<fn::Subtract, A, B>           operator-(A, B)  { return {}; }
template <Symbol A, Symbol B> Binary<fn::Multiply, A, B>           operator*(A, B)  { return {}; }
template <Symbol A, Symbol B> Binary<fn::Divide, A, B>             operator/(A, B)  { return {}; }
template <Symbol A, Symbol B> Binary<fn::And, A, B>                operator&(A, B)  { return {}; }
template <Symbol A, Symbol B> Binary<fn::Or, A, B>                 operator|(A, B)  { return {}; }
template <Symbol A, Symbol B> Binary<fn::Equal, A, B, bool>        equal(A, B)      { return {}; }
template <Symbol A, Symbol B> Binary<fn::Less, A, B, bool>         less(A, B)       { return {}; }
template <Symbol A, Symbol B> Binary<fn::LessEqual, A, B, bool>    at_most(A, B)    { return {}; }
template <Symbol A>           Apply<fn::Negate, TypeOf<A>, A>      operator-(A)     { return {}; }

template <class T, Symbol A>            As<T, A>                as(A)       { return {}; }
template <class Fn, Symbol A>           Apply<Fn, TypeOf<A>, A> call(A)     { return {}; }
template <class Fn, Symbol A, Symbol B> Binary<Fn, A, B>        call(A, B)  { return {}; }
// clang-format on

template <Symbol C, Symbol A, Symbol B>
Apply<fn::Where, Beside<A, B>, C, As<Beside<A, B>, A>, As<Beside<A, B>, B>> where(C, A, B) {
  return {};
}

template <Symbol A>
std::conditional_t<Complex<TypeOf<A>>, Apply<fn::Conj, TypeOf<A>, A>, A> conj(A) {
  return {};
}

}  // namespace pleat::detail::symbolic
