#pragma once

// Which part of an input a part of the result reads.

#include <optional>
#include <pleat/ops/moves.hpp>
#include <pleat/run/trace_reads.hpp>

namespace pleat {

/// On each axis, the indices from `origin` up to `origin + sizes`.
template <std::size_t N>
struct IndexBox {
  Shape<N> origin{};
  Shape<N> sizes{};

  friend constexpr bool operator==(const IndexBox&, const IndexBox&) = default;
};

namespace detail {

template <std::size_t N>
constexpr void check_box(const char* operation, const IndexBox<N>& box, const Shape<N>& sizes) {
  for (std::size_t axis = 0; axis != N; ++axis) {
    const Index first = box.origin[axis];
    if (first < 0 || box.sizes[axis] < 0 || box.sizes[axis] > sizes[axis] - first) {
      fail(operation, {"the box of sizes ", box.sizes, " at ", box.origin,
                       " does not lie within sizes ", sizes});
    }
  }
}

}  // namespace detail

/// `narrow` on every axis at once.
template <Expression E>
auto crop(E&& e, const IndexBox<detail::rank_of<E>>& box) {
  detail::check_box("crop", box, e.sizes());
  detail::Move<detail::rank_of<E>, detail::rank_of<E>> move;
  detail::take_box(move.slots(), box.origin, box.sizes);
  return detail::moved("crop", std::forward<E>(e), move);
}

/// A box of `input` outside which no element affects `crop(e, box)`; none if no element does.
/// The input is recognised by its memory, so it may be any view of what `e` reads. Nothing is
/// computed.
template <Expression E, Expression Input>
std::optional<IndexBox<detail::rank_of<Input>>> footprint(const E& e,
                                                          const IndexBox<detail::rank_of<E>>& box,
                                                          const Input& input) {
  static_assert(detail::InMemory<Input>, "pleat: the input of footprint is a Tensor or a View");
  if constexpr (detail::InMemory<Input>) {
    detail::check_box("footprint", box, e.sizes());
    IndexBox<detail::rank_of<Input>> read;
    if (detail::volume(box.sizes) != 0 && detail::volume(input.sizes()) != 0 &&
        detail::trace_reads(detail::final_node_of(detail::formula_of(e)), box.origin, box.sizes,
                            detail::Access::leaf(input).memory(), read.origin, read.sizes)) {
      return read;
    }
  }
  return std::nullopt;
}

}  // namespace pleat
