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

/// The narrowest lanes in which a function of `T`s is computed.
template <class Fn, class T>
inline constexpr std::size_t lane_bytes_of_function =
    (std::same_as<Fn, fn::Pow> && Floating<T>) ||
            (OneOf<Fn, fn::FloorDivide, fn::Remainder> && Integer<T>)
        ? 8
    : fn::FromUser<Fn> || OneOf<Fn, fn::Pow, fn::BitShift<true, false>, fn::BitShift<false, false>>
        ? 4
    : OneOf<Fn, fn::Multiply, fn::Square> ? 2
                                          : 1;

template <class T>
inline constexpr std::size_t lane_bytes_of = ShortFloating<T> ? 4 : sizeof(RealOf<T>);

/// Roughly how many instructions a function takes.
template <class Fn, class T>
inline constexpr std::size_t size_of_function =
    OneOf<Fn, fn::Exp, fn::Log, fn::Pow, fn::PowBy, fn::Sin, fn::Cos, fn::Tanh, fn::Erf,
          fn::Sigmoid, fn::FloorDivide, fn::Remainder> ||
            std::is_base_of_v<fn::Elementary, Fn>
        ? 30
    : Complex<T> || ShortFloating<T> ? 4
                                     : 1;

/// Roughly its time, in simple instructions.
template <class Fn, class T, class Argument>
inline constexpr std::size_t cost_of_function =
    !Fn::template vectorized<Argument> ? lane_by_lane_cost
    : fn::FromUser<Fn> || std::same_as<Fn, fn::Rsqrt> ||
            (Complex<Argument> && OneOf<Fn, fn::Divide, fn::Abs>)
        ? least_approximate_cost
    : OneOf<Fn, fn::Divide, fn::Sqrt> ? least_heavy_cost
                                      : size_of_function<Fn, T>;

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
  static constexpr std::size_t seams = 0;
  /// Once it is numbered: a bit for each slot that it reads, and where its scalars end.
  static constexpr std::uint64_t reads = 0;
  static constexpr std::size_t scalar_end = 0;
  static constexpr std::size_t size = 0;
  static constexpr std::size_t cost = 0;
  /// The widest lane, which sets the lane count of the whole kernel.
  static constexpr std::size_t lane_bytes = lane_bytes_of<T>;
  static constexpr bool uses_heap = false;
  static constexpr bool has_user_code = false;
  static constexpr const char* scalar_function = nullptr;
};

/// An operand.
template <class T, std::size_t I = 0>
struct Read : Leaf<T> {
  static constexpr std::size_t operands = 1;
  static constexpr std::uint64_t reads = std::uint64_t{1} << I;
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
  static constexpr std::size_t seams = (Arguments::seams + ...);
  static constexpr std::uint64_t reads = (Arguments::reads | ...);
  static constexpr std::size_t scalar_end = highest<Arguments::scalar_end..., state_end<Fn>>;
  static constexpr std::size_t size = (Arguments::size + ... + size_of_function<Fn, T>);
  static constexpr std::size_t own_cost =
      highest<cost_of_function<Fn, T, typename Arguments::value_type>...>;
  static constexpr std::size_t cost = (Arguments::cost + ... + own_cost);
  static constexpr std::size_t lane_bytes =
      highest<Arguments::lane_bytes..., lane_bytes_of<T>, lane_bytes_of_function<Fn, T>>;
  static constexpr bool uses_heap = (Arguments::uses_heap || ... || state_is_on_heap<Fn>);
  static constexpr bool has_user_code = (Arguments::has_user_code || ... || fn::FromUser<Fn>);
  static constexpr const char* scalar_function = first_name(
      {Arguments::scalar_function...,
       (Fn::template vectorized<typename Arguments::value_type> ? nullptr : Fn::name)...});
};

/// A subterm behind a seam. `Plain` is the subterm as it would stand alone.
template <class ThePlain, class Inner, std::size_t Slot = 0, std::size_t First = 0,
          std::size_t Offset = 0>
struct Marked : Inner {
  using Plain = ThePlain;
  using Unmarked = Inner;
  static constexpr std::size_t nodes = Inner::nodes + 1;
  static constexpr std::size_t seams = Inner::seams + 1;
  static constexpr std::uint64_t reads = Inner::reads | std::uint64_t{1} << Slot;
  static constexpr std::size_t first_operand = First;
  static constexpr std::size_t first_scalar_byte = Offset;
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

/// The operand or the marked subterm in slot `I` of a numbered term.
template <std::size_t I, class Term>
struct InSlot : std::type_identity<Term> {};
template <std::size_t I, class Fn, class T, class First, class... Rest>
struct InSlot<I, Apply<Fn, T, First, Rest...>>
    : InSlot<I, std::conditional_t<((First::reads >> I) & 1U) != 0, First, Apply<Fn, T, Rest...>>> {
};
template <std::size_t I, class Plain, class Inner, std::size_t Slot, std::size_t First,
          std::size_t Offset>
  requires(I != Slot)
struct InSlot<I, Marked<Plain, Inner, Slot, First, Offset>> : InSlot<I, Inner> {};

template <std::size_t I, class Term>
using SlotType = typename InSlot<I, Term>::type::value_type;

template <class Term>
inline constexpr std::array<Token, 1> tokens_of{{{Token::Kind::scalar}}};
template <class T, std::size_t I>
inline constexpr std::array<Token, 1> tokens_of<Read<T, I>>{{{Token::Kind::operand, I}}};

template <std::size_t Count>
constexpr std::array<Token, Count> tokens_under(
    Token head, std::initializer_list<std::span<const Token>> parts) {
  std::array<Token, Count> all{head};
  Token* next = all.data() + 1;
  for (const auto part : parts) {
    for (const Token& token : part) *next++ = token;
  }
  return all;
}

template <class Fn, class T, class... Arguments>
inline constexpr auto tokens_of<Apply<Fn, T, Arguments...>> =
    tokens_under<Apply<Fn, T, Arguments...>::nodes>(
        {fn::FromUser<Fn> ? Token::Kind::users_function : Token::Kind::function,
         sizeof...(Arguments), Fn::name},
        {tokens_of<Arguments>...});

template <class Plain, class Inner, std::size_t Slot, std::size_t First, std::size_t Offset>
inline constexpr auto tokens_of<Marked<Plain, Inner, Slot, First, Offset>> =
    tokens_under<Inner::nodes + 1>({Token::Kind::seam, Slot}, {tokens_of<Inner>});

/// Only such a term has fold loops. Any other is mapped to a buffer, which it hardly notices.
template <class Term>
inline constexpr bool is_short = Term::cost < least_approximate_cost && Term::operands >= 1 &&
                                 Term::operands <= most_folded_operands;

/// The numbered term of every contraction.
template <class T>
using Product = Apply<fn::Multiply, T, Read<T, 0>, Read<T, 1>>;

}  // namespace pleat::detail
