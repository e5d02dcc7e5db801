#pragma once

// The tensors of Eigen's unsupported Tensor module, both ways.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <pleat/interop/lending.hpp>
#include <unsupported/Eigen/CXX11/Tensor>

namespace pleat {
namespace detail {

template <class X>
inline constexpr bool is_eigen_tensor = false;
template <class T, int Rank, int Options, class I>
inline constexpr bool is_eigen_tensor<Eigen::Tensor<T, Rank, Options, I>> = true;
template <class T, class Sizes, int Options, class I>
inline constexpr bool is_eigen_tensor<Eigen::TensorFixedSize<T, Sizes, Options, I>> = true;

template <class X>
inline constexpr bool is_eigen_tensor_map = false;
template <class Plain, int Options>
inline constexpr bool is_eigen_tensor_map<Eigen::TensorMap<Plain, Options>> = true;

template <class X>
concept EigenTensor =
    is_eigen_tensor<std::remove_cvref_t<X>> || is_eigen_tensor_map<std::remove_cvref_t<X>>;

}  // namespace detail

/// A view of an `Eigen::Tensor`, `TensorFixedSize` or `TensorMap`, with the same indices.
template <detail::EigenTensor X>
auto borrow(X&& source) {
  using Plain = std::remove_cvref_t<X>;
  static_assert(std::is_lvalue_reference_v<X> || detail::is_eigen_tensor_map<Plain>,
                "pleat: a view of a temporary Eigen tensor would dangle");
  constexpr auto rank = static_cast<std::size_t>(Plain::NumIndices);
  constexpr bool row_major = static_cast<int>(Plain::Layout) == static_cast<int>(Eigen::RowMajor);
  Shape<rank> sizes{};
  Shape<rank> strides{};
  if constexpr (rank != 0) {
    const Eigen::DSizes<Eigen::Index, rank> extents(source.dimensions());
    Index stride = 1;
    for (std::size_t n = 0; n != rank; ++n) {
      const std::size_t axis = row_major ? rank - 1 - n : n;
      sizes[axis] = extents[axis];
      strides[axis] = std::exchange(stride, stride * sizes[axis]);
    }
  }
  return pleat::borrow(source.data(), sizes, strides);
}

/// An `Eigen::TensorMap` of the same memory, which must be dense in that order.
template <Eigen::StorageOptions Order = Eigen::RowMajor, Expression E>
  requires(Order == Eigen::RowMajor || Order == Eigen::ColMajor)
auto as_eigen_tensor(E&& source) {
  if constexpr (detail::check_lendable<E>()) {
    constexpr std::size_t rank = detail::rank_of<E>;
    detail::require_dense("as_eigen_tensor", source.sizes(), source.strides(),
                          Order == Eigen::RowMajor);
    auto* const data = detail::lent_data<E>("as_eigen_tensor", source);
    using Plain = Eigen::Tensor<detail::ValueOf<E>, rank, Order>;
    constexpr bool is_const = std::is_const_v<std::remove_pointer_t<decltype(data)>>;
    return std::apply(
        [data](auto... sizes) {
          return Eigen::TensorMap<std::conditional_t<is_const, const Plain, Plain>>(data, sizes...);
        },
        source.sizes());
  }
}

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
