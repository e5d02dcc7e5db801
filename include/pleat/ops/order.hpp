#pragma once

// Sorting, and the reductions that choose by rank. NaN is greater than every number.

#include <pleat/graph/lines.hpp>
#include <pleat/ops/reductions.hpp>

namespace pleat {

namespace detail::types {
struct Descending {};
}  // namespace detail::types

/// Sorts from the greatest to the least.
inline constexpr detail::Descending descending;

namespace detail {

template <class E>
Handle node_to_order(const E& e) {
  static_assert(!Complex<ValueOf<E>>, "pleat: complex numbers have no order");
  return detail::node_as<ValueOf<E>>(e);
}

/// The formula that reads `node`, which holds places along the lines of `E`.
template <class E>
auto read_places(Handle node) {
  return read_node<Index, E::rank, Untraced, TallyOf<counts_of<FormulaOf<E>> + along_lines<E>>>(
      std::move(node));
}

template <class E, class... Options>
auto ranked(const char* name, RankChoice choice, const E& e, const Options&... options) {
  using T = std::conditional_t<ShortFloating<ValueOf<E>>, float, ValueOf<E>>;
  const auto plan = detail::plan_reduction(name, e, options...);
  return pleat::cast<ValueOf<E>>(
      read_stage<T, std::tuple_size_v<decltype(plan.sizes)>, along_lines<E>, E>(nodes::rank(
          name, node_to_order(detail::as<T>(e)), plan.reduced.axes, plan.sizes, choice)));
}

namespace types {

template <bool GivesPlaces>
struct Sorting {
  template <Expression E, std::same_as<Descending>... Order>
    requires(sizeof...(Order) <= 1)
  auto operator()(const E& e, AnyInteger dim = -1, Order... /*order*/) const {
    constexpr bool descends = sizeof...(Order) == 1;
    if constexpr (GivesPlaces) {
      return read_places<E>(nodes::argsort(detail::node_to_order(e), dim, descends));
    } else {
      return read_stage<ValueOf<E>, E::rank, along_lines<E>, E>(
          nodes::sort(detail::node_to_order(e), dim, descends));
    }
  }

  template <Expression E>
  auto operator()(const E& e, Descending order) const {
    return (*this)(e, -1, order);
  }

  template <Expression E>
  auto operator()(const E& e, std::same_as<bool> auto /*flag*/) const {
    static_assert(sizeof(E) == 0, "pleat: a bool is not an axis; for the order, write descending");
    return (*this)(e);
  }
};

struct TopK {
  template <Expression E>
  auto operator()(const E& e, AnyInteger k, AnyInteger dim = -1) const {
    static_assert(E::rank >= 1, "pleat: topk needs at least one axis");
    const auto [values, places] = nodes::topk(detail::node_to_order(e), k, dim);
    return std::tuple(read_stage<ValueOf<E>, E::rank, along_lines<E>, E>(values),
                      read_places<E>(places));
  }
};

struct Median {
  template <Expression E, ReductionOption... Options>
  auto operator()(const E& e, const Options&... options) const {
    return detail::ranked(name, {.share = 0.5, .skips_nan = skips_nan}, e, options...);
  }

  template <Expression E, std::size_t M, ReductionOption... Options>
  auto operator()(const E& e, const BracedList<M>& dims, const Options&... options) const {
    return (*this)(e, to_shape(dims), options...);
  }

  const char* name;
  bool skips_nan;
};

struct Quantile {
  template <Expression E, ReductionOption... Options>
  auto operator()(const E& e, double q, const Options&... options) const {
    static_assert(Floating<ValueOf<E>>, "pleat: quantile needs floating elements; use cast<float>");
    return detail::ranked("quantile", {.share = q, .interpolates = true}, e, options...);
  }

  template <Expression E, std::size_t M, ReductionOption... Options>
  auto operator()(const E& e, double q, const BracedList<M>& dims,
                  const Options&... options) const {
    return (*this)(e, q, to_shape(dims), options...);
  }
};

}  // namespace types
}  // namespace detail

/// `sort(e, dim = -1[, descending])`.
inline constexpr detail::Sorting<false> sort;
/// The indices that sort. Those of equal elements keep their order.
inline constexpr detail::Sorting<true> argsort;
/// `topk(e, k, dim = -1)` is a tuple of the greatest values, in descending order, and their
/// indices.
inline constexpr detail::TopK topk;

/// The lower of two middle elements. These take the options of `sum`.
inline constexpr detail::Median median{"median", false};
inline constexpr detail::Median nanmedian{"nanmedian", true};
/// `quantile(e, q, options...)` interpolates linearly.
inline constexpr detail::Quantile quantile;

}  // namespace pleat
