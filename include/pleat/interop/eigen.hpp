#pragma once

// Eigen's matrices, arrays, maps and blocks, both ways.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <Eigen/Core>
#include <pleat/interop/lending.hpp>

namespace pleat {
namespace detail {

template <class Derived>
void accept_dense(const Eigen::DenseBase<Derived>&);

template <class M>
concept EigenDense = requires(M& m) { detail::accept_dense(m); };

/// Such a `Ref` may hold the values of an expression, or a copy in another layout.
template <class Plain, int Options, class Stride>
void accept_const_ref(const Eigen::Ref<const Plain, Options, Stride>&);

template <class M>
concept MayOwnMemory = std::is_base_of_v<Eigen::PlainObjectBase<M>, M> ||
                       requires(M& m) { detail::accept_const_ref(m); };

template <class M>
auto borrow_eigen(M&& source) {
  using Plain = std::remove_cvref_t<M>;
  constexpr bool in_memory = (Plain::Flags & Eigen::DirectAccessBit) != 0;
  static_assert(in_memory, "pleat: this Eigen expression has no memory to view; evaluate it first");
  static_assert(std::is_lvalue_reference_v<M> || !MayOwnMemory<Plain>,
                "pleat: a view of a temporary Eigen matrix or Ref<const> would dangle");
  if constexpr (in_memory && Plain::IsVectorAtCompileTime) {
    return pleat::borrow(source.data(), {source.size()}, {source.innerStride()});
  } else if constexpr (in_memory) {
    return pleat::borrow(source.data(), {source.rows(), source.cols()},
                         {source.rowStride(), source.colStride()});
  }
}

/// A map of a vector at rank 1, and of a matrix at rank 2.
template <int Order, class Stride, class T, std::size_t N>
auto eigen_map(T* data, const Shape<N>& sizes, const Stride& stride) {
  static_assert(N == 1 || N == 2, "pleat: as_eigen needs rank 1 or 2; as_eigen_tensor takes any");
  using Matrix = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, N == 1 ? 1 : Eigen::Dynamic,
                               N == 1 ? int{Eigen::ColMajor} : Order>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Matrix, Matrix>, Eigen::Unaligned,
                    Stride>(data, sizes.front(), N == 1 ? 1 : sizes.back(), stride);
}

/// Parts of Eigen read a stride of 0 as "dense", so none is handed over.
template <std::size_t N>
Shape<N> eigen_strides(const Shape<N>& sizes, const Shape<N>& strides) {
  Shape<N> result = filled<N>(1);
  for (std::size_t axis = 0; axis != N; ++axis) {
    if (sizes[axis] == 1 || volume(sizes) == 0) continue;
    if (strides[axis] == 0)
      fail("as_eigen", {"sizes ", sizes, " with strides ", strides, " repeat elements"});
    result[axis] = strides[axis];
  }
  return result;
}

}  // namespace detail

/// A view of the same memory: of rank 1 for a type that is a vector, and otherwise of rank 2.
template <detail::EigenDense M>
auto borrow(M&& source) {
  return detail::borrow_eigen(std::forward<M>(source));
}

/// From Eigen 5 on, a dense vector is a contiguous range too.
template <detail::EigenDense M>
  requires detail::ContiguousRange<M>
auto borrow(M&& source) {
  return detail::borrow_eigen(std::forward<M>(source));
}

/// An `Eigen::Map` of the same memory, with any strides.
template <Expression E>
auto as_eigen(E&& source) {
  if constexpr (detail::check_lendable<E>()) {
    const auto strides = detail::eigen_strides(source.sizes(), source.strides());
    return detail::eigen_map<Eigen::RowMajor>(
        detail::lent_data<E>("as_eigen", source), source.sizes(),
        Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>(strides.front(), strides.back()));
  }
}

/// A map whose rows (`Eigen::RowMajor`) or columns are dense, so that Eigen can vectorize.
template <Eigen::StorageOptions Order, Expression E>
  requires(Order == Eigen::RowMajor || Order == Eigen::ColMajor)
auto as_eigen(E&& source) {
  if constexpr (detail::check_lendable<E>()) {
    const auto strides = detail::eigen_strides(source.sizes(), source.strides());
    const std::size_t inner = Order == Eigen::RowMajor ? strides.size() - 1 : 0;
    const std::size_t outer = strides.size() - 1 - inner;
    if (strides[inner] != 1) {
      detail::fail("as_eigen", {"dim ", inner, " needs stride 1, but sizes ", source.sizes(),
                                " have strides ", source.strides()});
    }
    // BLAS and Eigen's products want an outer stride that spans a line, even if there is only one.
    const bool one_line = inner == outer || source.sizes()[outer] == 1 || source.numel() == 0;
    return detail::eigen_map<Order>(
        detail::lent_data<E>("as_eigen", source), source.sizes(),
        Eigen::OuterStride<>(one_line ? source.sizes()[inner] : strides[outer]));
  }
}

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
