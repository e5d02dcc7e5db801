#pragma once

// A term is a kernel's type: the arithmetic of an expression, with every move and shape taken out.
// It holds no values. Its operands and scalars lie in the order of its leaves, until the planner
// numbers them; after that, a leaf may occur several times.

#include <pleat/kernel/abi.hpp>
#include <pleat/kernel/functions.hpp>
#include <pleat/kernel/state.hpp>

namespace pleat::detail {

template <class Fn>
inline constexpr std::size_t state_bytes = 0;
template <fn::FromUser Fn>
inline constexpr std::size_t state_bytes<Fn> = State<typename Fn::Callable>::bytes;

template <class Fn>
inline constexpr std::size_t state_end = 0;
template <fn::FromUser Fn>
inline constexpr std::size_t state_end<Fn> = Fn::offset + state_bytes<Fn>;

template <class Fn>
inline constexpr bool state_is_on_heap = false;
template <fn::FromUser Fn>
inline constexpr bool state_is_on_heap<Fn> = !State<typename Fn::Callable>::is_copied;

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

constexpr const char* first_name(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (name != nullptr) return name;
  }
  return nullptr;
}

namespace types {

template <class T>
struct Leaf {
  using value_type = T;
  /// Counts repeats.
  static constexpr std::size_t operands = 0;
  static constexpr std::size_t scalar_bytes = 0;
  static constexpr std::size_t nodes = 1;
  /// Once it is numbered: a bit for each operand that it reads, and where its scalars end.
  static constexpr std::uint32_t reads = 0;
  static constexpr std::size_t scalar_end = 0;
  static constexpr std::size_t size = 0;
  /// Whether any lane has 64 bits, which halves the lane count of the whole kernel.
  static constexpr bool wide = sizeof(RealOf<T>) == 8;
  static constexpr bool uses_heap = false;
  static constexpr const char* scalar_function = nullptr;
};

/// An operand.
template <class T, std::size_t I = 0>
struct Read : Leaf<T> {
  static constexpr std::size_t operands = 1;
  static constexpr std::uint32_t reads = 1U << I;
};

/// A scalar that is given at run time.
template <class T, std::size_t Offset = 0>
struct Literal : Leaf<T> {
  static constexpr std::size_t scalar_bytes = sizeof(T);
  static constexpr std::size_t scalar_end = Offset + sizeof(T);
};

/// A scalar in a derivative, with the bits of a `double`.
template <class T, std::uint64_t Bits>
struct Number : Leaf<T> {};

template <class Fn, class T, class... Arguments>
struct Apply {
  using value_type = T;
  static constexpr std::size_t operands = (Arguments::operands + ...);
  static constexpr std::size_t scalar_bytes = (Arguments::scalar_bytes + ... + state_bytes<Fn>);
  static constexpr std::size_t nodes = (Arguments::nodes + ... + 1);
  static constexpr std::uint32_t reads = (Arguments::reads | ...);
  static constexpr std::size_t scalar_end = highest<Arguments::scalar_end..., state_end<Fn>>;
  static constexpr std::size_t size = (Arguments::size + ... + size_of_function<Fn, T>);
  static constexpr bool wide =
      (Arguments::wide || ... || (sizeof(RealOf<T>) == 8 || widens<Fn, T>));
  static constexpr bool uses_heap = (Arguments::uses_heap || ... || state_is_on_heap<Fn>);
  static constexpr const char* scalar_function = first_name(
      {Arguments::scalar_function...,
       (Fn::template vectorized<typename Arguments::value_type> ? nullptr : Fn::name)...});
};

}  // namespace types

template <class Term>
inline constexpr bool is_read = false;
template <class T, std::size_t I>
inline constexpr bool is_read<Read<T, I>> = true;

template <class Term>
inline constexpr bool is_literal = false;
template <class T, std::size_t Offset>
inline constexpr bool is_literal<Literal<T, Offset>> = true;

/// The element type of operand `I` of a numbered term.
template <std::size_t I, class Term>
struct OperandOf : std::type_identity<typename Term::value_type> {};
template <std::size_t I, class Fn, class T, class First, class... Rest>
struct OperandOf<I, Apply<Fn, T, First, Rest...>>
    : OperandOf<I,
                std::conditional_t<((First::reads >> I) & 1U) != 0, First, Apply<Fn, T, Rest...>>> {
};

template <class Term>
inline constexpr std::array<Token, 1> tokens_of{{{"scalar", 0}}};
template <class T, std::size_t I>
inline constexpr std::array<Token, 1> tokens_of<Read<T, I>>{{{nullptr, I}}};

template <class Fn, class T, class... Arguments>
inline constexpr auto tokens_of<Apply<Fn, T, Arguments...>> = [] {
  std::array<Token, Apply<Fn, T, Arguments...>::nodes> all{{{Fn::name, sizeof...(Arguments)}}};
  Token* next = all.data() + 1;
  for (const auto part : {std::span<const Token>(tokens_of<Arguments>)...}) {
    for (const Token& token : part) *next++ = token;
  }
  return all;
}();

/// The numbered term of every contraction.
template <class T>
using Product = Apply<fn::Multiply, T, Read<T, 0>, Read<T, 1>>;

}  // namespace pleat::detail
