#pragma once

// A kernel's type: the arithmetic of an expression, with every move and shape taken out.

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <pleat/expr/functions.hpp>
#include <pleat/kernel/abi.hpp>

namespace pleat::detail {

/// Operand number `I` of the table.
template <std::size_t I, class T>
struct Read {
  using value_type = T;
  static constexpr std::size_t operands = 1;
  static constexpr std::size_t size = 0;
  static constexpr bool wide = sizeof(RealOf<T>) == 8;
  static constexpr const char* scalar_function = nullptr;
};

template <class T>
struct Literal {
  using value_type = T;
  static constexpr std::size_t operands = 0;
  static constexpr std::size_t size = 0;
  static constexpr bool wide = sizeof(RealOf<T>) == 8;
  static constexpr const char* scalar_function = nullptr;

  /// As bytes, since GCC remarks on every call that passes a struct with a complex member.
  std::array<std::byte, sizeof(T)> bytes;

  static constexpr Literal of(T value) { return {std::bit_cast<decltype(bytes)>(value)}; }
};

/// Calls the user's function, which stays in the expression.
template <class F>
struct Call {
  static constexpr const char* name = fn::Map<F>::name;
  const F* function;
};

template <class Operation>
struct VectorCall : fn::Vectorized {
  static constexpr const char* name = fn::VectorMap<Operation>::name;
  const Operation* operation;
};

template <class Fn, class Argument>
inline constexpr const char* name_if_scalar =
    Fn::template vectorized<Argument> ? nullptr : Fn::name;
template <class F, class Argument>
inline constexpr const char* name_if_scalar<Call<F>, Argument> = fn::Map<F>::name;

/// These compute on 32-bit lanes by way of `double`.
template <class Fn, class T>
inline constexpr bool widens = (std::same_as<Fn, fn::Pow> && Floating<T>) ||
                               (OneOf<Fn, fn::FloorDivide, fn::Remainder> && Integer<T>);

/// Roughly how many instructions a function takes.
template <class Fn, class T>
inline constexpr std::size_t size_of_function =
    OneOf<Fn, fn::Exp, fn::Log, fn::Pow, fn::Sin, fn::Cos, fn::Tanh, fn::Erf, fn::Sigmoid,
          fn::FloorDivide, fn::Remainder>
        ? 30
    : Complex<T> || ShortFloating<T> ? 4
                                     : 1;

template <class Fn, class T, class... Arguments>
struct Apply {
  using value_type = T;
  static constexpr std::size_t operands = (Arguments::operands + ...);
  static constexpr std::size_t size = (Arguments::size + ... + size_of_function<Fn, T>);
  /// Whether any lane has 64 bits, which halves the lane count of the whole kernel.
  static constexpr bool wide =
      (Arguments::wide || ... || (sizeof(RealOf<T>) == 8 || widens<Fn, T>));
  static constexpr const char* scalar_function = [] {
    for (const char* name :
         {Arguments::scalar_function..., name_if_scalar<Fn, typename Arguments::value_type>...}) {
      if (name != nullptr) return name;
    }
    return static_cast<const char*>(nullptr);
  }();

  Fn fn;
  boost::hana::basic_tuple<Arguments...> arguments;
};

template <class Term>
inline constexpr bool is_read = false;
template <std::size_t I, class T>
inline constexpr bool is_read<Read<I, T>> = true;

template <class Term>
inline constexpr std::array<Token, 1> formula_of{{{is_read<Term> ? nullptr : "scalar", 0}}};

template <class Fn, class T, class... Arguments>
inline constexpr auto formula_of<Apply<Fn, T, Arguments...>> = [] {
  std::array<Token, (formula_of<Arguments>.size() + ... + 1)> all{
      {{Fn::name, sizeof...(Arguments)}}};
  Token* next = all.data() + 1;
  for (const auto part : {std::span<const Token>(formula_of<Arguments>)...}) {
    for (const Token& token : part) *next++ = token;
  }
  return all;
}();

/// The term of every contraction.
template <class T>
using Product = Apply<fn::Multiply, T, Read<0, T>, Read<1, T>>;

}  // namespace pleat::detail
