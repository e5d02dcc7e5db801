#pragma once

// Which differentiation, if any, an expression takes part in.

#include <concepts>
#include <type_traits>

namespace pleat::detail {

struct Untraced {
  static constexpr int depth = 0;
};

/// One call of `vjp` on a function of type `F`, whose inputs belong to the trace `Enclosing`.
template <class F, class Enclosing>
struct Trace {
  using Outer = Enclosing;
  static constexpr int depth = Enclosing::depth + 1;
};

template <class Inner, class Outer>
constexpr bool is_within() {
  if constexpr (Inner::depth > Outer::depth) {
    return is_within<typename Inner::Outer, Outer>();
  } else {
    return std::same_as<Inner, Outer>;
  }
}

template <class A = Untraced, class... Rest>
struct Innermost : std::type_identity<A> {};

/// Two traces of which neither knew that it lies inside the other: a differentiated function has
/// captured a differentiated value. `vjp` sees this in the result's type, and starts again.
template <class A, class B>
struct Clash {
  static constexpr int depth = 1 << 16;

  /// The trace that should enclose `Own`; a clash again if that is for a `vjp` further out to mend.
  template <class Own>
  using Resolved = std::conditional_t<
      std::same_as<Own, A> || std::same_as<Own, B>,
      typename Innermost<typename Own::Outer, std::conditional_t<std::same_as<Own, A>, B, A>>::type,
      Clash>;
};

template <class T>
inline constexpr bool is_clash = false;
template <class A, class B>
inline constexpr bool is_clash<Clash<A, B>> = true;

template <class A, class B>
constexpr auto inner_of() {
  if constexpr (is_clash<A> || is_clash<B>) {
    return std::conditional_t<is_clash<A>, A, B>{};
  } else {
    return std::conditional_t<is_within<A, B>(), A,
                              std::conditional_t<is_within<B, A>(), B, Clash<A, B>>>{};
  }
}

template <class A, class B, class... Rest>
struct Innermost<A, B, Rest...> : Innermost<decltype(inner_of<A, B>()), Rest...> {};

}  // namespace pleat::detail
