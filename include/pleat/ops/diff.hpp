#pragma once

#include <pleat/ops/arithmetic.hpp>
#include <pleat/ops/moves.hpp>
#include <pleat/ops/stage.hpp>

namespace pleat {
namespace detail::types {

struct Differences {
  template <Expression E>
  auto operator()(const E& e, AnyInteger dim = -1) const {
    static_assert(E::rank >= 1, "pleat: diff needs at least one axis");
    if constexpr (E::rank >= 1) {
      const std::size_t axis = wrap_axis("diff", dim, E::rank);
      const auto values = shared(detail::formula_of(e));
      using Fn = std::conditional_t<Boolean<ValueOf<E>>, fn::Xor, fn::Subtract>;
      return detail::elementwise<Fn, ValueOf<E>>(pleat::slice(values, axis, 1, max_index),
                                                 pleat::slice(values, axis, 0, -1));
    } else {
      return e;
    }
  }
};

}  // namespace detail::types

/// `diff(e, dim = -1)`: each element less the one before it.
inline constexpr detail::Differences diff;

}  // namespace pleat
