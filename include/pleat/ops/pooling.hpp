#pragma once

#include <pleat/graph/pooling.hpp>
#include <pleat/ops/reductions.hpp>
#include <pleat/ops/windows.hpp>

namespace pleat {
namespace detail::types {

template <bool Averages>
struct Pooling {
  template <Expression E, std::size_t K = (E::rank < 2 ? 1 : 2)>
  auto operator()(const E& e, const Window<K>& window) const {
    using T = ValueOf<E>;
    constexpr Counts counts{0, 1, 1, E::rank + K};
    static_assert(E::rank >= K, "pleat: the window has more axes than the expression");
    static_assert(E::rank + K <= max_rank, "pleat: an expression has at most 12 axes");
    if constexpr (Averages) {
      check_inexact<T>();
      using Sum = AccumulatorOf<InexactOf<T>>;
      auto sums =
          read_stage<Sum, E::rank, counts, E>(nodes::sum_pool(node_as<Sum>(e), fields_of(window)));
      return pleat::cast<InexactOf<T>>(std::move(sums) / volume(window.kernel.values));
    } else {
      static_assert(!Complex<T>, "pleat: complex numbers have no order");
      using Top = FoldedAs<fn::Maximum, RealOf<T>>;
      return pleat::cast<RealOf<T>>(read_stage<Top, E::rank, counts, E>(
          nodes::max_pool(node_as<Top>(e), fields_of(window), {&identity_of<fn::Maximum, Top>})));
    }
  }

  template <Expression E, auto Value>
  auto operator()(const E& e, const ConstantOf<Value>& /*window*/) const {
    return (*this)(e, Value);
  }
};

}  // namespace detail::types

/// `max_pool(x, window)`: the maximum of each window over the last axes. Padding never wins.
inline constexpr detail::Pooling<false> max_pool;
/// `avg_pool(x, window)`: the mean of each. Padding counts as zeros.
inline constexpr detail::Pooling<true> avg_pool;

}  // namespace pleat
