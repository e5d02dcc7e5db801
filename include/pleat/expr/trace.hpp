#pragma once

// Which differentiation, if any, an expression takes part in. The graph carries the gradient; the
// type only tells how many orders of derivative to compile, and what must not be computed.

#include <concepts>
#include <pleat/core/types.hpp>
#include <type_traits>

namespace pleat::detail {
namespace types {

struct Untraced {
  static constexpr int depth = 0;
  static constexpr int order = 0;
};

/// What a `Lazy` holds. It may have been assigned a differentiated value.
struct Erased {
  static constexpr int depth = 0;
  static constexpr int order = 1;
};

/// One call of `vjp` on a function of type `F`, whose inputs belong to the trace `Enclosing`.
template <class F, class Enclosing>
struct Trace {
  using Outer = Enclosing;
  static constexpr int depth = Enclosing::depth + 1;
  static constexpr int order = depth;
};

/// Two traces of which neither knew that it lies inside the other: a differentiated function has
/// captured a differentiated value. `vjp` sees this in the result's type, and starts again.
template <class A, class B>
struct Clash {
  using Outer = Clash;
  static constexpr int depth = 1 << 16;
  static constexpr int order = 0;
};

}  // namespace types

template <class T>
inline constexpr bool is_clash = false;
template <class A, class B>
inline constexpr bool is_clash<Clash<A, B>> = true;

template <class Inner, class Outer>
constexpr bool is_within() {
  if constexpr (Outer::depth == 0) {
    return Inner::order >= Outer::order;
  } else if constexpr (Inner::depth > Outer::depth) {
    return is_within<typename Inner::Outer, Outer>();
  } else {
    return std::same_as<Inner, Outer>;
  }
}

template <class A, class B>
constexpr auto inner_of() {
  if constexpr (is_clash<A> || is_clash<B>) {
    return std::conditional_t<is_clash<A>, A, B>{};
  } else {
    return std::conditional_t<is_within<A, B>(), A,
                              std::conditional_t<is_within<B, A>(), B, Clash<A, B>>>{};
  }
}

template <class A = Untraced, class... Rest>
struct InnermostOf : std::type_identity<A> {};
template <class A, class B, class... Rest>
struct InnermostOf<A, B, Rest...> : InnermostOf<decltype(inner_of<A, B>()), Rest...> {};

template <class... Traces>
using Innermost = typename InnermostOf<Traces...>::type;

/// The trace that should enclose `Own`; a clash again if that is for a `vjp` further out to mend.
template <class Own, class A, class B>
std::conditional_t<std::same_as<Own, A> || std::same_as<Own, B>,
                   Innermost<typename Own::Outer, std::conditional_t<std::same_as<Own, A>, B, A>>,
                   Clash<A, B>>
    resolve_clash(Clash<A, B>);

}  // namespace pleat::detail
