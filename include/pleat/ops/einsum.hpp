#pragma once

#include <pleat/core/deferred.hpp>
#include <pleat/geometry/subscripts.hpp>
#include <pleat/ops/matmul.hpp>
#include <pleat/ops/reduction_options.hpp>
#include <tuple>

namespace pleat {
namespace detail {

/// Gives an operand one axis for each label. A repeated label takes a diagonal.
template <std::size_t Labels, class E>
auto labelled(E&& formula, const std::array<std::size_t, max_rank>& axes, Shape<Labels>& all) {
  Move<Labels, rank_of<E>> move{filled<Labels>(1), {}};
  AxisSet seen = 0;
  for (std::size_t axis = 0; axis != rank_of<E>; ++axis) {
    const std::size_t label = axes[axis];
    const Index extent = formula.sizes()[axis];
    if (contains(seen, label) ? move.sizes[label] != extent
                              : extent != 1 && all[label] != 1 && all[label] != extent) {
      fail("einsum", {"dim ", axis, " of an operand of sizes ", formula.sizes(),
                      " does not match the extent ", all[label], " that its label has elsewhere"});
    }
    seen |= axis_bit(label);
    move.source[axis] = along(label);
    move.sizes[label] = extent;
    if (extent != 1) all[label] = extent;
  }
  return push_move("einsum", std::forward<E>(formula), move);
}

/// Multiplies from the left, and sums each label as soon as no later operand has it.
template <std::size_t N, class First, class... Rest>
auto contract_all(const Shape<N>& sizes, Deferred<std::span<const AxisSet>, First> used,
                  const First& first, const Rest&... rest) {
  const AxisSet summed = first_axes(First::rank) & ~first_axes(N);
  if constexpr (sizeof...(Rest) <= 1) {
    return reduced<fn::Add>("einsum", (first * ... * rest), summed, sizes);
  } else {
    return [&](const auto& second, const auto&... later) {
      AxisSet done = summed;
      for (const AxisSet labels : used.subspan(2)) done &= ~labels;
      const auto product = first * second;
      return contract_all(
          sizes, used.subspan(1),
          reduced<fn::Add>("einsum", product, done, collapse(product.sizes(), done)), later...);
    }(rest...);
  }
}

}  // namespace detail

/// As `torch.einsum`, with ellipses, repeated labels and an implicit output.
template <detail::Equation Text, Expression... Es>
  requires(sizeof...(Es) > 0)
auto einsum(const Es&... operands) {
  using Fault = detail::EquationFault;
  static constexpr auto plan = detail::parse_equation<sizeof...(Es)>({Text.text.data(), Text.size},
                                                                     {detail::rank_of<Es>...});
  static_assert(plan.fault != Fault::syntax,
                "pleat: einsum takes letters, commas, one ... a term, and ->");
  static_assert(plan.fault != Fault::operand_count,
                "pleat: einsum needs one term for each operand");
  static_assert(plan.fault != Fault::rank,
                "pleat: each term of einsum needs one label for each axis");
  static_assert(plan.fault != Fault::output,
                "pleat: each output label of einsum must come once, from an input");
  static_assert(plan.fault != Fault::too_many_labels, "pleat: einsum takes at most 12 labels");
  if constexpr (plan.fault == Fault::none) {
    using T =
        typename decltype((detail::Vote<detail::ValueOf<Es>, detail::Say::array>{} + ...))::type;
    using Result =
        std::conditional_t<sizeof...(Es) == 1 && plan.labels != plan.outputs, detail::SumOf<T>, T>;
    auto all = detail::filled<plan.labels>(1);
    const auto factors = [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
      return std::tuple{detail::labelled(detail::as<detail::AccumulatorOf<Result>>(operands),
                                         plan.axes[Ks], all)...};
    }(std::index_sequence_for<Es...>{});
    return std::apply(
        [&](const auto&... each) {
          return pleat::cast<Result>(
              detail::contract_all(detail::take<plan.outputs>(all), plan.used, each...));
        },
        factors);
  } else {
    return std::get<0>(std::tie(operands...));
  }
}

}  // namespace pleat
