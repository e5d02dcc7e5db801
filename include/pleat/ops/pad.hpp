#pragma once

#include <pleat/geometry/border.hpp>
#include <pleat/ops/moves.hpp>

namespace pleat {
namespace detail {

/// A fill value, or a `border`.
template <class Mode>
concept PadMode = Element<Mode> || std::same_as<Mode, border>;

template <std::size_t N>
Shape<N> grown(const char* operation, Shape<N> sizes, const Shape<N>& before,
               const Shape<N>& after) {
  for (std::size_t axis = 0; axis != N; ++axis) {
    sizes[axis] = checked_index(operation, WideIndex{sizes[axis]} + before[axis] + after[axis]);
  }
  return sizes;
}

template <class E>
auto bordered(const char* operation, E&& tree, std::size_t axis, Index before, Index after,
              border mode) {
  constexpr std::size_t rank = rank_of<E>;
  Shape<rank> sizes = tree.sizes();
  const op::Border<rank> primitive{
      {}, axis, border_moves(operation, sizes, axis, before, after, mode)};
  sizes[axis] = checked_index(operation, WideIndex{sizes[axis]} + before + after);
  return make_node<ValueOf<E>>(operation, primitive, sizes, std::forward<E>(tree));
}

/// Pads the last `K` axes by amounts that are not negative.
template <std::size_t K, class E, PadMode Mode, std::size_t N>
auto padded(const char* operation, E&& tree, const Shape<N>& before, const Shape<N>& after,
            Mode mode) {
  if constexpr (Element<Mode>) {
    const Shape<N> sizes = grown(operation, tree.sizes(), before, after);
    return embedded(operation, std::forward<E>(tree), box_move(before, sizes).source, sizes,
                    convert_value<ValueOf<E>>(mode));
  } else if constexpr (K == 1) {
    return bordered(operation, std::forward<E>(tree), N - 1, before[N - 1], after[N - 1], mode);
  } else {
    return bordered(operation, padded<K - 1>(operation, std::forward<E>(tree), before, after, mode),
                    N - K, before[N - K], after[N - K], mode);
  }
}

/// Removes what the negative ones among the amounts ask for.
template <class E>
auto cropped(E&& tree, std::size_t axis, Index before, Index after) {
  const WideIndex first = before < 0 ? -WideIndex{before} : 0;
  const WideIndex length = tree.sizes()[axis] - first + (after < 0 ? after : 0);
  if (length < 0) {
    fail("pad", {"amounts ", before, " and ", after, " crop more than dim ", axis, " of ",
                 tree.sizes(), " holds"});
  }
  const auto move =
      range_move(tree.sizes(), axis, static_cast<Index>(first), static_cast<Index>(length));
  return selected("pad", std::forward<E>(tree), move);
}

}  // namespace detail

/// A negative amount crops.
template <Expression E, detail::PadMode Mode = int>
auto pad(E&& e, detail::AnyInteger dim, detail::AnyInteger before, detail::AnyInteger after,
         Mode mode = 0) {
  constexpr std::size_t rank = detail::rank_of<E>;
  static_assert(rank >= 1, "pleat: pad needs at least one axis");
  const std::size_t axis = detail::wrap_axis("pad", dim, rank);
  Shape<rank> added_before{};
  Shape<rank> added_after{};
  added_before[axis] = before > 0 ? before.value : 0;
  added_after[axis] = after > 0 ? after.value : 0;
  if constexpr (Element<Mode>) {
    return detail::padded<rank>(
        "pad", detail::cropped(detail::tree_of(std::forward<E>(e)), axis, before, after),
        added_before, added_after, mode);
  } else {
    // A circular border wraps what the crop leaves; the others read the uncropped axis.
    const Index early = mode == border::circular ? 1 : 0;
    auto inner =
        detail::cropped(detail::tree_of(std::forward<E>(e)), axis, early * before, early * after);
    return detail::cropped(detail::bordered("pad", std::move(inner), axis, added_before[axis],
                                            added_after[axis], mode),
                           axis, (1 - early) * before, (1 - early) * after);
  }
}

/// Element `i` moves to `i + shift`, and wraps round.
template <Expression E>
auto roll(E&& e, detail::AnyInteger shift, detail::AnyInteger dim) {
  constexpr std::size_t rank = detail::rank_of<E>;
  static_assert(rank >= 1, "pleat: roll needs at least one axis");
  const std::size_t axis = detail::wrap_axis("roll", dim, rank);
  const Shape<rank> sizes = e.sizes();
  const Index extent = sizes[axis];
  const Index turn = extent == 0 ? 0 : shift % extent;
  const Index wrapped = turn < 0 ? turn + extent : turn;
  const detail::op::Border<rank> pieces{{},
                                        axis,
                                        {detail::range_move(sizes, axis, extent - wrapped, wrapped),
                                         detail::range_move(sizes, axis, 0, extent - wrapped),
                                         detail::range_move(sizes, axis, 0, 0)}};
  return detail::make_node<detail::ValueOf<E>>("roll", pieces, sizes,
                                               detail::tree_of(std::forward<E>(e)));
}

}  // namespace pleat
