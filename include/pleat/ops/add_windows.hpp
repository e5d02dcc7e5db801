#pragma once

#include <pleat/core/deferred.hpp>
#include <pleat/ops/eval.hpp>
#include <pleat/ops/footprint.hpp>
#include <pleat/ops/merge.hpp>
#include <pleat/ops/prepare.hpp>
#include <pleat/ops/reshape.hpp>

namespace pleat {
namespace detail {

/// The most consecutive windows from number `first`, up to `count`, that form a box of blocks.
template <std::size_t K>
IndexBox<K> next_box_of_blocks(const Shape<K>& blocks, Index first, Index count) {
  const Shape<K> origin = unravel_index(first, blocks);
  Shape<K> extents = filled<K>(1);
  for (std::size_t k = K; k-- != 0; count /= blocks[k]) {
    extents[k] = count < blocks[k] - origin[k] ? (count > 0 ? count : 1) : blocks[k] - origin[k];
    if (extents[k] != blocks[k]) break;
  }
  return {origin, extents};
}

/// Prepares to add `tiles`, whose blocks are `box`, into the cells of `destination` that they
/// reach.
template <class T, std::size_t N, std::size_t K>
Prepared add_box_of_windows(const View<T, N>& destination, const View<const T, N + 1>& tiles,
                            std::array<WindowAxis, K> axes, const IndexBox<K>& box) {
  constexpr const char* name = "add_windows";
  Shape<N> origin{};
  Shape<N> sizes = destination.sizes();
  for (std::size_t k = 0; k != K; ++k) {
    WindowAxis& w = axes[k];
    const Index start = w.stride * box.origin[k] - w.padding;
    w.blocks = box.sizes[k];
    const Index end = start + window_span(name, w);
    origin[w.axis] = start > 0 ? start : 0;
    sizes[w.axis] = (end < sizes[w.axis] ? end : sizes[w.axis]) - origin[w.axis];
    if (sizes[w.axis] <= 0) return {};
    w.padding = origin[w.axis] - start;
  }
  const auto apart = pleat::unflatten(tiles, 0, box.sizes);
  Shape<N + K> dims{};
  for (std::size_t axis = 0; axis != N + K; ++axis) {
    dims[axis] = static_cast<Index>(axis < N - K ? axis + K : axis < N ? axis - (N - K) : axis);
  }
  const auto cells = pleat::crop(destination, {origin, sizes});
  const auto taps = pleat::permute(apart, dims);
  const Handle sums = nodes::merge(name, taps_of<merge::Sum>(taps), FoldKind::sum, sizes, axes);
  return pleat::prepare(cells, cells + merged<merge::Sum, N, K, View<const T, N + K>>(sums));
}

}  // namespace detail

/// Adds the windows `(n, ..., k1..kK)` into `destination`, now. Windows are numbered in row-major
/// order of their blocks, and these are the `n` from number `first`.
template <detail::InMemory D, Expression E, std::size_t K = (detail::rank_of<D> < 2 ? 1 : 2)>
void add_windows(D&& destination, const E& tiles, const Window<K>& window,
                 detail::AnyInteger first) {
  constexpr const char* name = "add_windows";
  constexpr std::size_t rank = detail::rank_of<D>;
  using T = detail::ValueOf<D>;
  static_assert(
      rank >= K && detail::rank_of<E> == rank + 1,
      "pleat: the tiles need an axis that counts them, and then one for each of the destination's");
  const auto target = detail::view_like(destination, detail::Access::leaf(destination));
  const auto [axes, blocks] = detail::SettledWindow(name, target.sizes(), window);
  detail::check_sizes(name, blocks);
  const Index count = tiles.sizes()[0];
  const auto expected =
      detail::concat(Shape<1>{count}, detail::take<rank - K>(target.sizes()), window.kernel.values);
  if (tiles.sizes() != expected)
    detail::fail(name, {"the tiles have sizes ", tiles.sizes(), ", but need ", expected});
  if (first < 0 || count > detail::volume(blocks) - first) {
    detail::fail(
        name, {count, " tiles from number ", first.value, " do not fit the ", blocks, " windows"});
  }
  detail::check_destination(detail::Access::leaf(target).memory());

  // Several boxes are added in turn, so none may read what an earlier one has written.
  View<const T, rank + 1> values;
  if constexpr (detail::InMemory<E> && std::same_as<detail::ValueOf<E>, T>) {
    if (!detail::may_share_memory(detail::Access::leaf(target).memory(),
                                  detail::Access::leaf(tiles).memory()))
      values.rebind(tiles);
  }
  if (values.data() == nullptr) values.rebind(Tensor<T, rank + 1>(tiles));
  // All are prepared before any runs, so that exhausted memory leaves nothing half added.
  detail::Deferred<std::vector<Prepared>, E> additions;
  for (Index done = 0; done != count;) {
    const auto box = detail::next_box_of_blocks(blocks, first + done, count - done);
    const Index taken = detail::volume(box.sizes);
    additions.push_back(
        detail::add_box_of_windows(target, pleat::narrow(values, 0, done, taken), axes, box));
    done += taken;
  }
  for (auto& addition : additions) addition();
}

}  // namespace pleat
