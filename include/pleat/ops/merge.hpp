#pragma once

// The adjoints of windows: each cell folds the taps that cover it.

#include <pleat/ops/arithmetic.hpp>
#include <pleat/ops/windows.hpp>

namespace pleat {

/// How the taps that cover a cell combine. An uncovered cell is 0.
namespace merge {

struct Sum {};
struct Mean {};
struct Max {};
struct Min {};

inline constexpr Sum sum;
inline constexpr Mean mean;
inline constexpr Max max;
inline constexpr Min min;

}  // namespace merge

namespace detail {

template <class How>
concept MergeKind = OneOf<How, merge::Sum, merge::Mean, merge::Max, merge::Min>;

template <MergeKind How>
using MergeFn =
    std::conditional_t<std::same_as<How, merge::Max>, fn::Maximum,
                       std::conditional_t<std::same_as<How, merge::Min>, fn::Minimum, fn::Add>>;

/// The node that a merge reads.
template <MergeKind How, class E>
Handle taps_of(const E& e) {
  using T = ValueOf<E>;
  static_assert(Inexact<T> || !std::same_as<How, merge::Mean>,
                "pleat: merge::mean needs floating or complex elements");
  static_assert(!Complex<T> || std::same_as<MergeFn<How>, fn::Add>,
                "pleat: complex numbers have no order");
  return node_of<MergeFn<How>>(detail::as<AccumulatorOf<T>>(e));
}

/// How many taps cover each cell: a product of counts along each axis.
template <class T, std::size_t N, std::size_t... Ks>
auto coverage(const Handle& merge, std::index_sequence<Ks...> /*axes*/) {
  return (read_node<T, N, Untraced, NoOperands>(nodes::coverage(merge, Ks, element_type<T>)) * ...);
}

/// The formula of `merge`, a node of rank `N` that folds the taps `E` on `K` axes.
template <MergeKind How, std::size_t N, std::size_t K, class E>
auto merged(const Handle& merge) {
  using T = ValueOf<E>;
  using Sum = AccumulatorOf<T>;
  constexpr Counts counts = fold_counts<MergeFn<How>, FormulaAs<Sum, E>> + moving<N + K>;
  auto folded = read_node<Sum, N, TraceOf<E>, TallyOf<counts>>(merge);
  constexpr std::make_index_sequence<K> axes;
  if constexpr (std::same_as<How, merge::Sum>) {
    return pleat::cast<T>(std::move(folded));
  } else if constexpr (std::same_as<How, merge::Mean>) {
    return pleat::cast<T>(folded / pleat::maximum(coverage<RealOf<Sum>, N>(merge, axes), 1));
  } else {
    return pleat::cast<T>(pleat::where(coverage<float, N>(merge, axes) > 0, folded, 0));
  }
}

template <MergeKind How, class E, std::size_t K>
auto from_columns(const char* operation, const E& e, const Shape<K>& spatial,
                  const Window<K>& window) {
  static_assert(ImageOf<E, 1>, "pleat: col2im needs an optional batch axis, then rows and columns");
  static_assert(E::rank - 1 + 2 * K <= max_rank, "pleat: an expression has at most 12 axes");
  if constexpr (ImageOf<E, 1>) {
    return merged<How, E::rank - 1 + K, K, E>(nodes::col2im(
        operation, taps_of<How>(e), fold_kind<MergeFn<How>>, spatial, fields_of(window)));
  } else {
    return e;
  }
}

template <std::size_t K>
constexpr const Window<K>& plain_window(const Window<K>& window) {
  return window;
}

}  // namespace detail

/// `(..., B1..BK, k1..kK)` back to `(..., S1..SK)`.
template <Expression E, std::size_t M, std::size_t K = M, detail::MergeKind How = merge::Sum>
auto merge_windows(const E& e, const Shape<M>& sizes, const Window<K>& window, How /*how*/ = {}) {
  constexpr std::size_t rank = detail::rank_of<E>;
  static_assert(rank >= 2 * K,
                "pleat: merge_windows needs an axis of blocks and one of taps for each size");
  if constexpr (rank >= 2 * K) {
    return detail::merged<How, rank - K, K, E>(detail::nodes::merge_windows(
        detail::taps_of<How>(e), detail::fold_kind<detail::MergeFn<How>>, detail::exactly<K>(sizes),
        detail::fields_of(window)));
  } else {
    return e;
  }
}

template <Expression E, std::size_t M, std::size_t K = M, detail::MergeKind How = merge::Sum>
auto merge_windows(const E& e, const detail::BracedList<M>& sizes, const Window<K>& window,
                   How how = {}) {
  return pleat::merge_windows(e, detail::to_shape(sizes), window, how);
}

/// The reverse of `im2col`, as `F.fold`.
template <Expression E, std::size_t M, std::size_t K = M, detail::MergeKind How = merge::Sum>
auto col2im(const E& e, const Shape<M>& sizes, const Window<K>& window, How /*how*/ = {}) {
  return detail::from_columns<How>("col2im", e, detail::exactly<K>(sizes), window);
}

template <Expression E, std::size_t M, std::size_t K = M, detail::MergeKind How = merge::Sum>
auto col2im(const E& e, const detail::BracedList<M>& sizes, const Window<K>& window, How how = {}) {
  return pleat::col2im(e, detail::to_shape(sizes), window, how);
}

template <Expression E, std::size_t M, detail::MergeKind How = merge::Sum>
auto col2vol(const E& e, const Shape<M>& sizes, const Window<3>& window, How /*how*/ = {}) {
  return detail::from_columns<How>("col2vol", e, detail::exactly<3>(sizes), window);
}

template <Expression E, std::size_t M, detail::MergeKind How = merge::Sum>
auto col2vol(const E& e, const detail::BracedList<M>& sizes, const Window<3>& window,
             How how = {}) {
  return pleat::col2vol(e, detail::to_shape(sizes), window, how);
}

/// The adjoint of `unfold(dim, size, step)` on an array of `input_sizes`.
template <Expression E, std::size_t N = 0>
auto unfold_backward(const E& e, const Shape<N>& input_sizes, detail::AnyInteger dim,
                     detail::AnyInteger size, detail::AnyInteger step) {
  static_assert(E::rank == N + 1,
                "pleat: unfold_backward needs one axis more than input_sizes has");
  if constexpr (E::rank == N + 1) {
    return detail::merged<merge::Sum, N, 1, E>(detail::nodes::unfold_backward(
        detail::taps_of<merge::Sum>(e), input_sizes, dim, size, step));
  } else {
    return e;
  }
}

template <Expression E, std::size_t N>
auto unfold_backward(const E& e, const detail::BracedList<N>& input_sizes, detail::AnyInteger dim,
                     detail::AnyInteger size, detail::AnyInteger step) {
  return pleat::unfold_backward(e, detail::to_shape(input_sizes), dim, size, step);
}

// Sizes come as a tuple, with any window; or as a `Shape` or a braced list, with a constant one.
#define PLEAT_KNOWN_MERGE(name, extents, fits)                                                   \
  template <Expression E, detail::IndexArgument... Is, class W = Window<sizeof...(Is)>,          \
            detail::MergeKind How = merge::Sum, std::size_t K = sizeof...(Is)>                   \
    requires(fits)                                                                               \
  auto name(const E& e, const detail::IndexTuple<Is...>& sizes, const W& window, How how = {}) { \
    return detail::with_extents<                                                                 \
        detail::extents<detail::known_extents<E>, W, detail::checked_sizes<Is...>()>()>(         \
        pleat::name(e, detail::to_shape(sizes), detail::plain_window(window), how));             \
  }                                                                                              \
  template <Expression E, std::size_t K, auto Value, detail::MergeKind How = merge::Sum>         \
    requires(fits && K == detail::axes_of<Value>)                                                \
  auto name(const E& e, const Shape<K>& sizes, const detail::ConstantOf<Value>&, How how = {}) { \
    using W = detail::ConstantOf<Value>;                                                         \
    return detail::with_extents<                                                                 \
        detail::extents<detail::known_extents<E>, W, detail::filled<K>(dynamic)>()>(             \
        pleat::name(e, sizes, Value, how));                                                      \
  }                                                                                              \
  template <Expression E, std::size_t K, auto Value, detail::MergeKind How = merge::Sum>         \
  auto name(const E& e, const detail::BracedList<K>& sizes,                                      \
            const detail::ConstantOf<Value>& window, How how = {}) {                             \
    return pleat::name(e, detail::to_shape(sizes), window, how);                                 \
  }

PLEAT_KNOWN_MERGE(merge_windows, merged_extents, detail::rank_of<E> >= 2 * K)
PLEAT_KNOWN_MERGE(col2im, image_extents, (detail::ImageOf<E, 1>))
PLEAT_KNOWN_MERGE(col2vol, image_extents, (detail::ImageOf<E, 1>))

#undef PLEAT_KNOWN_MERGE

template <Expression E, detail::IndexArgument... Is>
auto unfold_backward(const E& e, const detail::IndexTuple<Is...>& input_sizes,
                     detail::AnyInteger dim, detail::AnyInteger size, detail::AnyInteger step) {
  return detail::with_extents<detail::checked_sizes<Is...>()>(
      pleat::unfold_backward(e, detail::to_shape(input_sizes), dim, size, step));
}

}  // namespace pleat
