#pragma once

// Numbering the leaves of a term, so that each finds its operand or scalar.
//
//   Add(Multiply(Read, Literal), Read)  ->  Add(Multiply(Read 0, Literal at 0), Read 1)

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/fold_left.hpp>
#include <pleat/core/index_list.hpp>
#include <pleat/kernel/term.hpp>

namespace pleat::detail {

/// The next operand, byte of scalars, and slot of a seam.
template <std::size_t First, std::size_t Offset, std::size_t Slot>
struct Next {};

template <std::size_t First, std::size_t Offset, std::size_t Slot, class T>
Read<T, First> number_leaves(Next<First, Offset, Slot>, Read<T>);

template <std::size_t First, std::size_t Offset, std::size_t Slot, class T>
Literal<T, Offset> number_leaves(Next<First, Offset, Slot>, Literal<T>);

template <std::size_t First, std::size_t Offset, std::size_t Slot, class Fn, class T,
          class... Arguments>
auto number_leaves(Next<First, Offset, Slot>, Apply<Fn, T, Arguments...>);

template <std::size_t First, std::size_t Offset, std::size_t Slot, class Plain, class Inner>
auto number_leaves(Next<First, Offset, Slot> next, Marked<Plain, Inner> /*term*/) {
  using Numbered = decltype(detail::number_leaves(next, Inner{}));
  return Marked<Plain, Numbered, Slot + Inner::seams, First, Offset>{};
}

/// Numbers the next argument from where those before it end.
template <std::size_t First, std::size_t Offset, std::size_t Slot>
struct NumberNext {
  template <class... Done, class Argument>
  auto operator()(hana::basic_tuple<Done...> /*done*/, Argument argument) const {
    using After = Next<(First + ... + Done::operands), (Offset + ... + Done::scalar_bytes),
                       (Slot + ... + Done::seams)>;
    return hana::basic_tuple<Done..., decltype(detail::number_leaves(After{}, argument))>{};
  }
};

template <class Fn, class T, std::size_t Offset, class... Arguments>
auto with_state_after(hana::basic_tuple<Arguments...> /*arguments*/) {
  if constexpr (fn::FromUser<Fn>) {
    return Apply<typename Fn::template At<(Offset + ... + Arguments::scalar_bytes)>, T,
                 Arguments...>{};
  } else {
    return Apply<Fn, T, Arguments...>{};
  }
}

template <std::size_t First, std::size_t Offset, std::size_t Slot, class Fn, class T,
          class... Arguments>
auto number_leaves(Next<First, Offset, Slot> /*next*/, Apply<Fn, T, Arguments...> /*term*/) {
  return with_state_after<Fn, T, Offset>(hana::fold_left(
      hana::basic_tuple<Arguments...>{}, hana::basic_tuple<>{}, NumberNext<First, Offset, Slot>{}));
}

template <class Term>
using Numbered =
    decltype(detail::number_leaves(Next<0, 0, Term::seams == 0 ? 0 : Term::operands>{}, Term{}));

/// A numbered term whose operand `i` is now `Rule::number(i)`.
template <class Rule, class Term>
struct Renumber : std::type_identity<Term> {};
template <class Rule, class T, std::size_t I>
struct Renumber<Rule, Read<T, I>> : std::type_identity<Read<T, Rule::number(I)>> {};
template <class Rule, class Fn, class T, class... Arguments>
struct Renumber<Rule, Apply<Fn, T, Arguments...>>
    : std::type_identity<Apply<Fn, T, typename Renumber<Rule, Arguments>::type...>> {};

template <std::size_t By>
struct Shift {
  static constexpr std::size_t number(std::size_t i) { return i + By; }
};

/// Leaves no number unused.
template <std::uint32_t Used>
struct CloseGaps {
  static constexpr std::size_t number(std::size_t i) {
    return static_cast<std::size_t>(std::popcount(Used & ((1U << i) - 1)));
  }
};

}  // namespace pleat::detail
