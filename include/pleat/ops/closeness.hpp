#pragma once

// Whether two arrays are equal, or nearly so.

#include <pleat/ops/reductions.hpp>

namespace pleat {
namespace detail {

template <class A, class B>
auto close_within(const char* operation, const A& a, const B& b, double rtol, double atol) {
  if (!(rtol >= 0 && atol >= 0)) fail(operation, {"rtol and atol must be at least 0"});
  using T = std::conditional_t<Inexact<Common<A, B>>, AccumulatorOf<Common<A, B>>, double>;
  // A scalar is first rounded as the elements beside it are.
  using Given = std::conditional_t<Inexact<Common<A, B>>, Common<A, B>, double>;
  return detail::pointwise<fn::IsClose, bool>(no_state, as<T>(as<Given>(a)), as<T>(as<Given>(b)),
                                              as<RealOf<T>>(rtol), as<RealOf<T>>(atol));
}

namespace types {

struct AreClose {
  template <class A, class B>
    requires Arguments<A, B>
  auto operator()(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8) const {
    return detail::close_within("isclose", a, b, rtol, atol);
  }
};

struct AreAllClose {
  template <class A, class B>
    requires Arguments<A, B>
  bool operator()(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8) const {
    return pleat::all(detail::detached(detail::close_within("allclose", a, b, rtol, atol))).item();
  }
};

struct AreEqual {
  template <Expression A, Expression B>
  bool operator()([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) const {
    if constexpr (A::rank == B::rank) {
      return a.sizes() == b.sizes() && pleat::all(detail::detached(a == b)).item();
    } else {
      return false;
    }
  }
};

}  // namespace types
}  // namespace detail

/// `a == b`, or a finite `abs(a - b) <= atol + rtol * abs(b)`.
inline constexpr detail::AreClose isclose;
/// Whether all are close, computed now.
inline constexpr detail::AreAllClose allclose;
/// Whether the sizes and all elements are equal, computed now.
inline constexpr detail::AreEqual equal;

}  // namespace pleat
