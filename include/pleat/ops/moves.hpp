#pragma once

// The strided moves. On a `Tensor` or `View` each gives a `View`; on any other expression it is
// lazy.

#include <pleat/array/view.hpp>

namespace pleat {
namespace detail {

template <Expression E, std::size_t N, std::size_t M>
auto moved(const char* operation, E&& e, const Move<N, M>& move) {
  if constexpr (InMemory<E>) {
    return view_like(e, selected(operation, Access::leaf(e), move));
  } else {
    return selected(operation, tree_of(std::forward<E>(e)), move);
  }
}

/// Applies the move that `rule` makes of the sizes, which needs at least `Least` axes.
template <std::size_t Least, Expression E, class Rule>
auto moved_by(const char* operation, E&& e, Rule rule) {
  static_assert(rank_of<E> >= Least, "pleat: the expression has too few axes for this move");
  if constexpr (rank_of<E> >= Least) {
    const auto move = rule(e.sizes());
    return moved(operation, std::forward<E>(e), move);
  } else {
    return e;
  }
}

}  // namespace detail

/// Repeats axes of extent 1 and adds leading ones. A size of -1 keeps the extent.
template <Expression E, std::size_t M = 0>
auto expand(E&& e, const Shape<M>& sizes) {
  const Shape<M> target = detail::expanded_sizes(e.sizes(), sizes);
  if constexpr (M >= detail::rank_of<E>) {
    return detail::moved("expand", std::forward<E>(e), detail::broadcast_move(e.sizes(), target));
  } else {
    return e;
  }
}

template <Expression E, std::size_t M>
auto expand(E&& e, const detail::BracedList<M>& sizes) {
  return pleat::expand(std::forward<E>(e), detail::to_shape(sizes));
}

template <Expression E>
auto narrow(E&& e, detail::AnyInteger dim, detail::AnyInteger start, detail::AnyInteger length) {
  return detail::moved_by<1>("narrow", std::forward<E>(e), [&](const auto& sizes) {
    return detail::narrow_move(sizes, dim, start, length);
  });
}

template <Expression E>
auto select(E&& e, detail::AnyInteger dim, detail::AnyInteger index) {
  return detail::moved_by<1>("select", std::forward<E>(e), [&](const auto& sizes) {
    return detail::select_move(sizes, dim, index);
  });
}

/// Python's `start:stop:step`; the bounds are clamped.
template <Expression E>
auto slice(E&& e, detail::AnyInteger dim, detail::AnyInteger start, detail::AnyInteger stop,
           detail::AnyInteger step = 1) {
  return detail::moved_by<1>("slice", std::forward<E>(e), [&](const auto& sizes) {
    return detail::slice_move(sizes, dim, start, stop, step);
  });
}

template <Expression E>
auto transpose(E&& e, detail::AnyInteger dim0, detail::AnyInteger dim1) {
  return detail::moved("transpose", std::forward<E>(e),
                       detail::transpose_move(e.sizes(), dim0, dim1));
}

template <Expression E, std::size_t M = 0>
auto permute(E&& e, const Shape<M>& dims) {
  return detail::moved("permute", std::forward<E>(e),
                       detail::permute_move(e.sizes(), detail::exactly<detail::rank_of<E>>(dims)));
}

template <Expression E, std::size_t M>
auto permute(E&& e, const detail::BracedList<M>& dims) {
  return pleat::permute(std::forward<E>(e), detail::to_shape(dims));
}

template <Expression E>
auto movedim(E&& e, detail::AnyInteger from, detail::AnyInteger to) {
  return detail::moved("movedim", std::forward<E>(e), detail::movedim_move(e.sizes(), from, to));
}

template <Expression E>
auto flip(E&& e, detail::AnyInteger dim) {
  return detail::moved("flip", std::forward<E>(e), detail::flip_move(e.sizes(), dim));
}

template <Expression E>
auto unsqueeze(E&& e, detail::AnyInteger dim) {
  return detail::moved("unsqueeze", std::forward<E>(e), detail::unsqueeze_move(e.sizes(), dim));
}

/// Refuses an extent other than 1, since the rank cannot depend on it.
template <Expression E>
auto squeeze(E&& e, detail::AnyInteger dim) {
  return detail::moved_by<1>("squeeze", std::forward<E>(e),
                             [&](const auto& sizes) { return detail::squeeze_move(sizes, dim); });
}

template <Expression E>
auto diagonal(E&& e, detail::AnyInteger offset, detail::AnyInteger dim0 = 0,
              detail::AnyInteger dim1 = 1) {
  return detail::moved_by<2>("diagonal", std::forward<E>(e), [&](const auto& sizes) {
    return detail::diagonal_move(sizes, offset, dim0, dim1);
  });
}

template <Expression E>
auto diagonal(E&& e) {
  // Unqualified, to find the overload for constant extents too.
  return diagonal(std::forward<E>(e), detail::Default<0>{});
}

/// Windows of `size` along `dim`, as a new last axis.
template <Expression E>
auto unfold(E&& e, detail::AnyInteger dim, detail::AnyInteger size, detail::AnyInteger step) {
  const detail::WindowAxes<1> axes{detail::unfold_axis("unfold", e.sizes(), dim, size, step)};
  if constexpr (detail::rank_of<E> == 0) {
    return detail::moved("unfold", std::forward<E>(e), detail::Move<1, 0>{{size}, {}});
  } else if constexpr (detail::InMemory<E>) {
    return detail::view_like(e, detail::slid("unfold", detail::Access::leaf(e), axes));
  } else {
    return detail::slid("unfold", detail::tree_of(std::forward<E>(e)), axes);
  }
}

/// The same values, as a lazy expression that cannot be written.
template <Expression E>
auto identity(E&& e) {
  return detail::TreeOf<E>(detail::tree_of(std::forward<E>(e)));
}

}  // namespace pleat
