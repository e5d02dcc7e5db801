#pragma once

// Computing now.

#include <pleat/array/tensor.hpp>
#include <pleat/core/deferred.hpp>
#include <pleat/ops/stage.hpp>
#include <tuple>

namespace pleat {
namespace detail {

template <class T, std::size_t N, class E>
View<T, N> evaluated_view(const E& e, const Shape<N>& strides) {
  const auto leaf = allocate<T>(e.sizes(), strides);
  assign_to(leaf, e);
  return {leaf, {leaf.data, leaf.data + volume(leaf.shape)}};
}

template <Expression E>
auto unfilled_like(const E& e) {
  check_untraced<E>();
  return Tensor<ValueOf<E>, E::rank>(Unfilled{}, e.sizes());
}

template <ExpressionRange R>
auto unfilled_like(const R& range) {
  std::vector<Tensor<ValueOf<PartOf<const R>>, PartOf<const R>::rank>> all;
  all.reserve(static_cast<std::size_t>(std::ranges::distance(range)));
  for (const auto& e : range) all.push_back(unfilled_like(e));
  return all;
}

template <class Outputs, class T, std::size_t N, Expression E>
void add_outputs(Outputs& outputs, const Tensor<T, N>& result, const E& e) {
  outputs.push_back(output_of(Access::leaf(result), e));
}

template <class Outputs, class Result, class R>
void add_outputs(Outputs& outputs, const std::vector<Result>& results, const R& range) {
  auto result = results.begin();
  for (const auto& e : range) add_outputs(outputs, *result++, e);
}

template <class... Xs>
auto evaluated_together(const Xs&... xs) {
  std::tuple<decltype(unfilled_like(xs))...> results{unfilled_like(xs)...};
  Deferred<std::vector<Output>, decltype(results)> outputs;
  std::apply([&](const auto&... each) { (detail::add_outputs(outputs, each, xs), ...); }, results);
  assign_outputs(outputs, {});
  return results;
}

}  // namespace detail

template <Expression E>
Tensor<detail::ValueOf<E>, E::rank> eval(const E& e) {
  return e;
}

/// What several values have in common is computed once.
template <detail::Expressions... Xs>
  requires(sizeof...(Xs) > 1)
auto eval(const Xs&... xs) {
  return detail::evaluated_together(xs...);
}

template <detail::Expressions... Xs>
auto eval(const std::tuple<Xs...>& xs) {
  return std::apply(detail::evaluated_together<Xs...>, xs);
}

/// A `std::vector` of tensors. It takes a pack, so that a program's own `eval` of a range is the
/// better match.
template <class... R>
  requires(sizeof...(R) == 1 && (detail::ExpressionRange<const R> && ...))
auto eval(const R&... range) {
  return std::get<0>(detail::evaluated_together(range...));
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
auto materialize(const E& e) {
  using T = detail::ValueOf<E>;
  return detail::with_extents_of<detail::FormulaOf<E>>(
      detail::read_stage<T, E::rank, detail::moving<E::rank>, E>(
          detail::nodes::materialize(detail::node_as<T>(e))));
}

}  // namespace pleat
