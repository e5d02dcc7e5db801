#pragma once

// Words whose sizes depend on values, and which therefore compute at once.

#include <pleat/array/tensor.hpp>
#include <pleat/ops/indexing.hpp>
#include <pleat/ops/order.hpp>
#include <pleat/run/nonzero.hpp>

namespace pleat {
namespace detail::types {

struct NonZero {
  template <Expression E>
  auto operator()(const E& e) const {
    const Tensor<bool, E::rank> truths = detail::detached(detail::formula_of(e)) != ValueOf<E>{};
    // Naming `E` keeps the tensor from being instantiated by the mere include.
    Tensor<std::conditional_t<Expression<E>, Index, E>, 2> coordinates(
        Unfilled{}, Shape<2>{count_true(truths.data(), truths.numel()), Index{E::rank}});
    list_true(truths.data(), truths.sizes(), coordinates.data());
    return coordinates;
  }
};

struct MaskedSelect {
  template <Expression E, Expression M>
  auto operator()(const E& e, const M& mask) const {
    static_assert(Boolean<ValueOf<M>>, "pleat: the mask must hold bools");
    const auto sizes =
        broadcast_shape<true>("masked_select", bytes_of<ValueOf<E>>, e.sizes(), mask.sizes());
    const auto places = NonZero{}(mask.expand(sizes).flatten());
    auto selected = Take{}(e.expand(sizes), places.squeeze(1), ValueOf<E>{});
    if constexpr (Traced<E>) {
      return selected;
    } else {
      return Tensor(selected);
    }
  }
};

struct Unique {
  template <Expression E>
  auto operator()(const E& e) const {
    const Tensor sorted = pleat::sort(e.flatten());
    if (sorted.numel() == 0) return Tensor(sorted);
    const auto differs = sorted.slice(0, 1, max_index) != sorted.slice(0, 0, -1);
    return MaskedSelect{}(sorted, pleat::pad(differs, 0, 1, 0, true));
  }
};

}  // namespace detail::types

/// The coordinates of the elements that are not 0, one in each row.
inline constexpr detail::NonZero nonzero;
/// `masked_select(e, mask)` gives a `Tensor`; for a differentiated `e`, an expression.
inline constexpr detail::MaskedSelect masked_select;
/// The distinct values, ascending. No NaN equals another.
inline constexpr detail::Unique unique;

}  // namespace pleat
