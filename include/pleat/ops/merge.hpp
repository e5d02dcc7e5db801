#pragma once

// The adjoints of windows: each cell folds the taps that cover it.

#include <pleat/ops/arithmetic.hpp>
#include <pleat/ops/reshape.hpp>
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

template <class Fn, class E, std::size_t N, std::size_t K>
auto merged_by(const char* operation, E&& tree, const Shape<N>& sizes, const WindowAxes<K>& axes) {
  return make_node<ValueOf<E>>(operation, op::Merge<Fn, K>{{}, axes}, sizes, std::forward<E>(tree));
}

/// How many taps cover each cell: a product of counts along each axis.
template <class T, std::size_t N, std::size_t K>
auto coverage(const char* operation, const Shape<N>& sizes, const WindowAxes<K>& axes) {
  const auto along_axis = [&](WindowAxis w) {
    Move<N, 1> place{filled<N>(1), {along(w.axis)}};
    place.sizes[w.axis] = sizes[w.axis];
    const Shape<1> extent{sizes[std::exchange(w.axis, 0)]};
    return selected(operation,
                    merged_by<fn::Add>(operation, constant_node(T{1}, Shape<2>{w.blocks, w.kernel}),
                                       extent, WindowAxes<1>{w}),
                    place);
  };
  return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
    return (along_axis(axes[Ks]) * ...);
  }(std::make_index_sequence<K>{});
}

/// `tree` has the blocks in place of the window axes of `sizes`, and then the taps.
template <MergeKind How, class E, std::size_t N, std::size_t K>
auto merged(const char* operation, E&& tree, const Shape<N>& sizes, const WindowAxes<K>& axes) {
  using T = ValueOf<E>;
  using Sum = AccumulatorOf<T>;
  auto taps = as<Sum>(std::forward<E>(tree));
  if constexpr (std::same_as<How, merge::Sum>) {
    return pleat::cast<T>(merged_by<fn::Add>(operation, std::move(taps), sizes, axes));
  } else if constexpr (std::same_as<How, merge::Mean>) {
    static_assert(Inexact<T>, "pleat: merge::mean needs floating or complex elements");
    const auto count = pleat::maximum(coverage<RealOf<Sum>>(operation, sizes, axes), 1);
    return pleat::cast<T>(merged_by<fn::Add>(operation, std::move(taps), sizes, axes) / count);
  } else {
    static_assert(!Complex<T>, "pleat: complex numbers have no order");
    using Fn = std::conditional_t<std::same_as<How, merge::Max>, fn::Maximum, fn::Minimum>;
    return pleat::cast<T>(pleat::where(coverage<float>(operation, sizes, axes) > 0,
                                       merged_by<Fn>(operation, std::move(taps), sizes, axes), 0));
  }
}

template <std::size_t N, std::size_t K>
void check_windows(const char* operation, const Shape<N + K>& given, const Shape<N>& sizes,
                   const WindowAxes<K>& axes) {
  const auto expected = slide_move(sizes, axes).sizes;
  if (given != expected) {
    fail(operation, {"the windows have sizes ", given, ", but those of an array of sizes ", sizes,
                     " have ", expected});
  }
}

template <MergeKind How, class E, std::size_t K>
auto from_columns(const char* operation, E&& e, const Shape<K>& spatial, const Window<K>& window) {
  constexpr std::size_t rank = rank_of<E>;
  static_assert(rank == 2 || rank == 3,
                "pleat: col2im needs an optional batch axis, then rows and columns");
  if constexpr (rank == 2 || rank == 3) {
    const Shape<rank> given = e.sizes();
    require_elements(operation, "the input", given, 2);
    auto sizes = concat(take<rank - 2>(given), Shape<1>{1}, spatial);
    const auto axes = settle(operation, sizes, window);
    const Shape<K> blocks = blocks_of(axes);
    check_sizes(operation, concat(blocks, window.kernel.values));
    const Index taps = volume(window.kernel.values);
    if (given[rank - 2] % taps != 0) {
      fail(operation, {"the ", given[rank - 2], " rows are not a multiple of the ", taps,
                       " taps of kernel ", window.kernel.values});
    }
    if (given[rank - 1] != volume(blocks)) {
      fail(operation, {"there are ", given[rank - 1], " columns, but sizes ", spatial, " have ",
                       blocks, " windows"});
    }
    sizes[rank - 2] = given[rank - 2] / taps;
    const auto apart = concat(take<rank - 1>(sizes), window.kernel.values, blocks);
    return merged<How>(operation,
                       selected(operation, reshaped(operation, tree_of(std::forward<E>(e)), apart),
                                swap_last_groups<K>(apart)),
                       sizes, axes);
  } else {
    return e;
  }
}

}  // namespace detail

/// `(..., B1..BK, k1..kK)` back to `(..., S1..SK)`.
template <Expression E, std::size_t M, std::size_t K = M, detail::MergeKind How = merge::Sum>
auto merge_windows(E&& e, const Shape<M>& sizes, const Window<K>& window, How /*how*/ = {}) {
  constexpr std::size_t rank = detail::rank_of<E>;
  static_assert(rank >= 2 * K,
                "pleat: merge_windows needs an axis of blocks and one of taps for each size");
  if constexpr (rank >= 2 * K) {
    const auto result =
        detail::concat(detail::take<rank - 2 * K>(e.sizes()), detail::exactly<K>(sizes));
    const auto axes = detail::settle("merge_windows", result, window);
    detail::check_windows("merge_windows", e.sizes(), result, axes);
    return detail::merged<How>("merge_windows", detail::tree_of(std::forward<E>(e)), result, axes);
  } else {
    return e;
  }
}

template <Expression E, std::size_t M, std::size_t K = M, detail::MergeKind How = merge::Sum>
auto merge_windows(E&& e, const detail::BracedList<M>& sizes, const Window<K>& window,
                   How how = {}) {
  return pleat::merge_windows(std::forward<E>(e), detail::to_shape(sizes), window, how);
}

/// The reverse of `im2col`, as `F.fold`.
template <Expression E, std::size_t M, std::size_t K = M, detail::MergeKind How = merge::Sum>
auto col2im(E&& e, const Shape<M>& sizes, const Window<K>& window, How /*how*/ = {}) {
  return detail::from_columns<How>("col2im", std::forward<E>(e), detail::exactly<K>(sizes), window);
}

template <Expression E, std::size_t M, std::size_t K = M, detail::MergeKind How = merge::Sum>
auto col2im(E&& e, const detail::BracedList<M>& sizes, const Window<K>& window, How how = {}) {
  return pleat::col2im(std::forward<E>(e), detail::to_shape(sizes), window, how);
}

template <Expression E, std::size_t M, detail::MergeKind How = merge::Sum>
auto col2vol(E&& e, const Shape<M>& sizes, const Window<3>& window, How /*how*/ = {}) {
  return detail::from_columns<How>("col2vol", std::forward<E>(e), detail::exactly<3>(sizes),
                                   window);
}

template <Expression E, std::size_t M, detail::MergeKind How = merge::Sum>
auto col2vol(E&& e, const detail::BracedList<M>& sizes, const Window<3>& window, How how = {}) {
  return pleat::col2vol(std::forward<E>(e), detail::to_shape(sizes), window, how);
}

/// The adjoint of `unfold(dim, size, step)` on an array of `input_sizes`.
template <Expression E, std::size_t N = 0>
auto unfold_backward(E&& e, const Shape<N>& input_sizes, detail::AnyInteger dim,
                     detail::AnyInteger size, detail::AnyInteger step) {
  constexpr const char* name = "unfold_backward";
  static_assert(detail::rank_of<E> == N + 1,
                "pleat: unfold_backward needs one axis more than input_sizes has");
  detail::check_sizes(name, input_sizes);
  const detail::WindowAxes<1> axes{detail::unfold_axis(name, input_sizes, dim, size, step)};
  if constexpr (detail::rank_of<E> != N + 1) {
    return e;
  } else if constexpr (N == 0) {
    if (e.sizes()[0] != size)
      detail::fail(name, {"the windows have sizes ", e.sizes(), ", but size is ", size.value});
    using T = detail::ValueOf<E>;
    return pleat::cast<T>(detail::reduced<detail::fn::Add>(
        name, detail::as<detail::AccumulatorOf<T>>(std::forward<E>(e)), 1, input_sizes));
  } else {
    detail::check_windows(name, e.sizes(), input_sizes, axes);
    return detail::merged<merge::Sum>(name, detail::tree_of(std::forward<E>(e)), input_sizes, axes);
  }
}

template <Expression E, std::size_t N>
auto unfold_backward(E&& e, const detail::BracedList<N>& input_sizes, detail::AnyInteger dim,
                     detail::AnyInteger size, detail::AnyInteger step) {
  return pleat::unfold_backward(std::forward<E>(e), detail::to_shape(input_sizes), dim, size, step);
}

}  // namespace pleat
