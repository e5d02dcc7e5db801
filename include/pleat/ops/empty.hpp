#pragma once

#include <pleat/array/tensor.hpp>

namespace pleat {

/// A `Tensor` whose elements are not filled.
template <Element T = float, std::size_t N = 0>
Tensor<T, N> empty(const Shape<N>& sizes) {
  return {detail::Unfilled{}, sizes};
}

template <Element T = float, std::size_t N>
Tensor<T, N> empty(const detail::BracedList<N>& sizes) {
  return pleat::empty<T>(detail::to_shape(sizes));
}

}  // namespace pleat
