#pragma once

// `cat` and `stack`.

#include <pleat/ops/moves.hpp>

namespace pleat {
namespace detail {

template <class R>
concept ExpressionRange = requires(R& range) {
  std::ranges::end(range);
  { *std::ranges::begin(range) } -> Expression;
};

template <std::size_t N>
void append_part(const char* operation, Shape<N>& total, const Shape<N>& part, std::size_t axis) {
  for (std::size_t a = 0; a != N; ++a) {
    if (a != axis && part[a] != total[a]) {
      fail(operation, {"a part has sizes ", part, ", but dim ", a,
                       " must have the first part's extent ", total[a]});
    }
  }
  total[axis] = checked_index(operation, WideIndex{total[axis]} + part[axis]);
}

template <class First, class... Rest>
auto joined(const char* operation, Index dim, First&& first, Rest&&... rest) {
  constexpr std::size_t rank = rank_of<First>;
  constexpr bool valid = rank >= 1 && ((rank_of<Rest> == rank) && ...);
  static_assert(valid,
                "pleat: the parts to join need the same rank, and cat needs at least one axis");
  if constexpr (valid) {
    using T = Common<First, Rest...>;
    const std::size_t axis = wrap_axis(operation, dim, rank);
    Shape<rank> sizes = first.sizes();
    (append_part(operation, sizes, rest.sizes(), axis), ...);
    return make_node<T>(operation, op::Join{{}, axis}, sizes, as<T>(std::forward<First>(first)),
                        as<T>(std::forward<Rest>(rest))...);
  } else {
    return pleat::identity(std::forward<First>(first));
  }
}

template <class R, class MakePart>
auto joined_range(const char* operation, Index dim, R& range, MakePart make_part) {
  using Part = decltype(make_part(*std::ranges::begin(range)));
  static_assert(Part::rank >= 1, "pleat: cat needs at least one axis");
  Parts<Part> all{{}, wrap_axis(operation, dim, Part::rank), {}};
  for (const auto& part : range) {
    all.parts.push_back(make_part(part));
    if (all.parts.size() == 1) {
      all.shape = all.parts.back().sizes();
    } else {
      append_part(operation, all.shape, all.parts.back().sizes(), all.axis);
    }
  }
  if (all.parts.empty()) fail(operation, {"there must be at least one part"});
  check_sizes(operation, all.shape, bytes_of<ValueOf<Part>>);
  return box(std::move(all));
}

template <Expression E>
auto with_stacking_axis(const E& e, Index dim) {
  constexpr std::size_t rank = rank_of<E> + 1;
  return selected("stack", tree_of(e),
                  keep_axes<rank>(e.sizes(), wrap_axis("stack", dim, rank), 1));
}

}  // namespace detail

template <Expression... Es>
  requires(sizeof...(Es) > 0)
auto cat(detail::AnyInteger dim, Es&&... parts) {
  return detail::joined("cat", dim, std::forward<Es>(parts)...);
}

template <detail::ExpressionRange R>
auto cat(detail::AnyInteger dim, R&& parts) {
  return detail::joined_range("cat", dim, parts,
                              [](const auto& part) { return pleat::identity(part); });
}

template <Expression... Es>
  requires(sizeof...(Es) > 0)
auto stack(detail::AnyInteger dim, const Es&... parts) {
  return detail::joined("stack", dim, detail::with_stacking_axis(parts, dim)...);
}

template <detail::ExpressionRange R>
auto stack(detail::AnyInteger dim, R&& parts) {
  return detail::joined_range("stack", dim, parts, [dim](const auto& part) {
    return detail::with_stacking_axis(part, dim);
  });
}

}  // namespace pleat
