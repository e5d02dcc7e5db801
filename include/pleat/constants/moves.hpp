#pragma once

// A move's own rule, run by the compiler on what it knows.

#include <pleat/constants/extents.hpp>
#include <pleat/geometry/moves.hpp>

namespace pleat::detail {

template <std::size_t N, std::size_t M>
struct KnownMove {
  Move<N, M> move{filled<N>(dynamic)};
  bool valid = true;
  /// Nothing of it is left to run time.
  bool complete = false;
};

template <class Rule, std::size_t N, auto Input, class... Arguments>
struct RuleAtCompileTime {
  using Known = KnownMove<N, Input.size()>;

  static constexpr bool knows_axes() {
    std::size_t place = 0;
    return ((place++ >= Rule::axis_count || IndexConstant<Arguments>) && ...);
  }

  constexpr Known operator()() const {
    Known known{.complete = all_known(Input) && (IndexConstant<Arguments> && ...)};
    if (knows_axes()) Rule::apply(known.move.slots(), Input, known_value<Arguments>...);
    known.complete = known.complete && is_modest(known.move.sizes);
    return spelled_out(known);
  }
};

/// The move of `Rule`, to rank `N` from the extents `Input`. A bad one gives the rule's message.
template <class Rule, std::size_t N, auto Input, class... Arguments>
inline constexpr auto known_move = [] {
  using Run = RuleAtCompileTime<Rule, N, Input, Arguments...>;
  Rule::template explain<succeeds<Run>>();
  if constexpr (succeeds<Run>) {
    return Run{}();
  } else {
    return typename Run::Known{.valid = false};
  }
}();

}  // namespace pleat::detail
