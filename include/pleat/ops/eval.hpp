#pragma once

// Computing now.

#include <pleat/array/tensor.hpp>
#include <tuple>

namespace pleat {
namespace detail {

template <class T, std::size_t N, class E>
View<T, N> evaluated_view(const E& e, const Shape<N>& strides) {
  const auto leaf = allocate<T>(e.sizes(), strides);
  assign_to(leaf, e);
  return {leaf, {leaf.data, leaf.data + volume(leaf.shape)}};
}

}  // namespace detail

template <Expression E>
Tensor<detail::ValueOf<E>, detail::rank_of<E>> eval(const E& e) {
  return e;
}

/// Values of the same sizes are computed in one pass.
template <Expression... Es>
  requires(sizeof...(Es) > 1)
auto eval(const Es&... es) {
  if constexpr ((detail::check_untraced<Es>() && ...)) {
    std::tuple results{
        Tensor<detail::ValueOf<Es>, detail::rank_of<Es>>(detail::Unfilled{}, es.sizes())...};
    const auto fill = [&](const auto&... each) {
      const std::tuple all{detail::Assignment(detail::Access::leaf(each), detail::tree_of(es))...};
      detail::with_outputs(all, [](const auto& outputs) { detail::fill_fresh_outputs(outputs); });
    };
    std::apply(fill, results);
    return results;
  }
}

template <Expression... Es>
auto eval(const std::tuple<Es...>& es) {
  if constexpr (sizeof...(Es) > 1) {
    return std::apply([](const auto&... each) { return eval(each...); }, es);
  } else {
    return std::apply([](const auto&... each) { return std::tuple{eval(each)...}; }, es);
  }
}

/// A copy in memory of its own, with the axes in the same order in memory as the source's.
template <Expression E>
auto clone(const E& e) {
  if constexpr (detail::Traced<E>) {
    return e;
  } else if constexpr (detail::InMemory<E>) {
    auto strides = e.strides();
    for (Index& stride : strides)
      stride = stride < -detail::max_index ? 0 : detail::magnitude(stride);
    return detail::evaluated_view<detail::ValueOf<E>>(e, infer_dense_strides(e.sizes(), strides));
  } else {
    return detail::evaluated_view<detail::ValueOf<E>>(e, detail::row_major_strides(e.sizes()));
  }
}

/// The same memory if it is row-major already, and otherwise a row-major copy.
template <Expression E>
auto contiguous(E&& e) {
  if constexpr (detail::InMemory<E>) {
    auto same = detail::view_like(e, detail::Access::leaf(e));
    if (e.is_contiguous()) return same;
    return decltype(same)(
        detail::evaluated_view<detail::ValueOf<E>>(e, detail::row_major_strides(e.sizes())));
  } else {
    return pleat::clone(e);
  }
}

/// The same values, which an evaluation stores whole before it reads them.
template <Expression E>
auto materialize(E&& e) {
  return detail::shared(detail::tree_of(std::forward<E>(e)), true);
}

}  // namespace pleat
