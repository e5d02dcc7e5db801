#pragma once

#include <pleat/geometry/slice.hpp>
#include <pleat/ops/moves.hpp>

namespace pleat::detail {

/// `e(subscripts...)`. Axes after the last subscript stay whole.
template <Expression E, class... Ss>
auto sliced(E& e, const Ss&... subscripts) {
  constexpr std::size_t from = rank_of<E>;
  constexpr std::size_t dropped = (std::size_t{IndexArgument<Ss>} + ...);
  constexpr std::size_t added = (std::size_t{std::same_as<Ss, NewAxis>} + ...);
  constexpr std::size_t ellipses = (std::size_t{std::same_as<Ss, Ellipsis>} + ...);
  constexpr bool fits = sizeof...(Ss) - added - ellipses <= from;
  static_assert(fits, "pleat: there are more subscripts than the expression has axes");
  static_assert(ellipses <= 1, "pleat: subscripts take at most one ellipsis");
  Move<fits ? from - dropped + added : from, from> move;
  take_subscripts(move.slots(), e.sizes(), {Subscript(subscripts)...});
  return detail::moved("operator()", e, move);
}

}  // namespace pleat::detail
