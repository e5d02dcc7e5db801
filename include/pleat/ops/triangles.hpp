#pragma once

#include <pleat/ops/arithmetic.hpp>
#include <pleat/ops/generators.hpp>
#include <pleat/ops/moves.hpp>

namespace pleat {
namespace detail::types {

template <bool Lower>
struct Triangle {
  template <Expression E>
  auto operator()(const E& e, AnyInteger diagonal = 0) const {
    static_assert(E::rank >= 2, "pleat: tril and triu need at least two axes");
    using Position = IndexAfter<E>;
    const Index rows = e.size(-2);
    const Index columns = e.size(-1);
    const auto row = pleat::unsqueeze(pleat::arange<Position>(rows), 1);
    const auto column = pleat::arange<Position>(columns);
    using Fn = std::conditional_t<Lower, fn::LessEqual, fn::GreaterEqual>;
    return pleat::where(detail::ordering<Fn, bool>(column - row, diagonal.value), e, ValueOf<E>{});
  }
};

}  // namespace detail::types

/// `tril(e, k = 0)` zeroes all above diagonal `k` of the last two axes, and `triu` all below it.
inline constexpr detail::Triangle<true> tril;
inline constexpr detail::Triangle<false> triu;

}  // namespace pleat
