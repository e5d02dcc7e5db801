#pragma once

#include <pleat/ops/arithmetic.hpp>
#include <pleat/ops/reshape.hpp>

namespace pleat {
namespace detail {

/// The type in which a product of `A` and `B` is summed. Factors take it before they are moved, so
/// that each element is converted once.
template <class A, class B>
using ProductSum = AccumulatorOf<Promoted<ValueOf<A>, ValueOf<B>>>;

/// The planner sees the product under the sum, and gives it the register-tiled kernel.
template <class A, class B, std::size_t N>
auto sum_of_products(const char* operation, A&& a, B&& b, AxisSet axes, const Shape<N>& sizes) {
  return reduced<fn::Add>(operation, std::forward<A>(a) * std::forward<B>(b), axes, sizes);
}

constexpr std::size_t batch_rank(std::size_t rank) { return rank < 2 ? 0 : rank - 2; }

/// Checks the sizes of a matrix product, and returns those of its leading axes.
template <std::size_t N, std::size_t M>
auto batch_of_matmul(const Shape<N>& a, const Shape<M>& b) {
  if (a.back() != b[batch_rank(M)])
    fail("matmul", {"sizes ", a, " and ", b, " differ along the summed axis"});
  return broadcast_sizes<highest_rank<batch_rank(N), batch_rank(M)>>(
      "matmul", {Extents(a).first(batch_rank(N)), Extents(b).first(batch_rank(M))});
}

}  // namespace detail

/// As `torch.matmul`: leading axes broadcast, and a vector's axis does not appear in the result.
template <Expression A, Expression B>
auto matmul(A&& a, B&& b) {
  constexpr std::size_t a_rank = detail::rank_of<A>;
  constexpr std::size_t b_rank = detail::rank_of<B>;
  static_assert(a_rank >= 1 && b_rank >= 1, "pleat: matmul needs at least one axis on each side");
  using Sum = detail::ProductSum<A, B>;
  using T = detail::Promoted<detail::ValueOf<A>, detail::ValueOf<B>>;

  constexpr std::size_t a_batch = detail::batch_rank(a_rank);
  constexpr std::size_t b_batch = detail::batch_rank(b_rank);
  const auto batch = detail::batch_of_matmul(a.sizes(), b.sizes());
  const auto rows = detail::take < a_rank == 1 ? 0 : 1 > (a.sizes(), a_batch);
  const auto columns = detail::take < b_rank == 1 ? 0 : 1 > (b.sizes(), b_rank - 1);

  // Both become (..., row, column, depth).
  const auto left = detail::keep_axes<a_batch + 3>(a.sizes(), a_rank - 1, a_rank == 1 ? 2 : 1);
  auto right = detail::keep_axes<b_batch + 3>(b.sizes(), b_batch, b_rank == 1 ? 2 : 1);
  if constexpr (b_rank > 1)
    right = detail::compose(detail::transpose_move(right.sizes, -1, -2), right);
  return pleat::cast<T>(detail::sum_of_products(
      "matmul", detail::selected("matmul", detail::as<Sum>(std::forward<A>(a)), left),
      detail::selected("matmul", detail::as<Sum>(std::forward<B>(b)), right),
      detail::axis_bit(batch.size() + 2), detail::concat(batch, rows, columns)));
}

}  // namespace pleat
