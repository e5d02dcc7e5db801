#pragma once

#include <pleat/ops/arithmetic.hpp>
#include <pleat/ops/moves.hpp>
#include <pleat/ops/reduction_options.hpp>

namespace pleat {
namespace detail {

/// The type in which a product of `A` and `B` is summed. Factors take it before they are moved, so
/// that each element is converted once.
template <class A, class B>
using ProductSum = AccumulatorOf<Promoted<ValueOf<A>, ValueOf<B>>>;

/// Each element of a factor is read many times, so its arithmetic is a stage.
template <class T, class E>
auto as_factor(E&& e) {
  if constexpr (HasFacts<E>) {
    return detail::as<T>(std::forward<E>(e));
  } else {
    return shared(detail::as<T>(std::forward<E>(e)));
  }
}

/// Constants are slower to compile, so an axis is one only where there is something to keep known.
template <Index Dim, bool Knows>
inline constexpr std::conditional_t<Knows, hana::integral_constant<Index, Dim>, Index> axis_number =
    constant<Dim>;

/// Brings both factors to `(..., row, column, depth)`, less the axis that a vector lacks, and sums.
template <class A, class B>
auto matrix_product(const A& a, const B& b) {
  constexpr bool knows = KnowsExtents<A> || KnowsExtents<B>;
  const auto product = [&] {
    if constexpr (B::rank == 1) {
      return a * b;
    } else if constexpr (A::rank == 1) {
      return a * pleat::transpose(b, axis_number<-1, knows>, axis_number<-2, knows>);
    } else {
      return pleat::unsqueeze(a, axis_number<-2, knows>) *
             pleat::unsqueeze(pleat::transpose(b, axis_number<-1, knows>, axis_number<-2, knows>),
                              axis_number<-3, knows>);
    }
  }();
  return reduced_by<fn::Add>(plan_reduction("matmul", product, axis_number<-1, knows>), product);
}

}  // namespace detail

/// As `torch.matmul`: leading axes broadcast, and a vector's axis does not appear in the result.
template <Expression A, Expression B>
auto matmul(A&& a, B&& b) {
  constexpr bool has_axes = detail::rank_of<A> >= 1 && detail::rank_of<B> >= 1;
  constexpr bool fits =
      !has_axes ||
      detail::may_be_equal(detail::known_extents<A>.back(),
                           detail::known_extents<B>[detail::batch_rank(detail::rank_of<B>)]);
  static_assert(has_axes, "pleat: matmul needs at least one axis on each side");
  static_assert(fits, "pleat: the constant extents of matmul differ along the summed axis");
  if constexpr (has_axes && fits) {
    using Sum = detail::ProductSum<A, B>;
    if constexpr (!detail::all_known(detail::known_extents<A>) ||
                  !detail::all_known(detail::known_extents<B>)) {
      detail::check_matmul(a.sizes(), b.sizes());
    }
    return pleat::cast<detail::Promoted<detail::ValueOf<A>, detail::ValueOf<B>>>(
        detail::matrix_product(detail::as_factor<Sum>(std::forward<A>(a)),
                               detail::as_factor<Sum>(std::forward<B>(b))));
  } else {
    return a;
  }
}

}  // namespace pleat
