#pragma once

// `std::mdspan`, both ways. It needs C++23.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <mdspan>
#include <pleat/interop/lending.hpp>

namespace pleat {
namespace detail {

/// The same layout, in strides that meet the preconditions of `std::layout_stride`.
template <std::size_t N>
Shape<N> nested_strides(const Shape<N>& sizes, Shape<N> strides) {
  if (volume(sizes) == 0) return row_major_strides(sizes);
  std::array<std::pair<Index, Index>, N> axes{};
  for (std::size_t axis = 0; axis != N; ++axis)
    axes[axis] = {sizes[axis] == 1 ? 1 : strides[axis], sizes[axis]};
  auto inner_first = axes;
  std::ranges::sort(inner_first);
  WideIndex least = 1;
  for (const auto& [stride, extent] : inner_first) {
    if (stride < least) {
      fail("as_mdspan", {"sizes ", sizes, " with strides ", strides,
                         " are not a layout_stride, in which each stride is positive and spans "
                         "the axes with shorter ones"});
    }
    least = WideIndex{stride} * extent;
  }
  std::ranges::transform(axes, strides.begin(), &std::pair<Index, Index>::first);
  return strides;
}

}  // namespace detail

/// A view of the same memory, for any strided layout.
template <class T, class Sizes, class Layout, class Accessor>
auto borrow(const std::mdspan<T, Sizes, Layout, Accessor>& source) {
  static_assert(std::same_as<Accessor, std::default_accessor<T>> &&
                    Layout::template mapping<Sizes>::is_always_strided(),
                "pleat: borrow needs an mdspan with a strided layout and the default accessor");
  constexpr std::size_t rank = Sizes::rank();
  Shape<rank> sizes{};
  Shape<rank> strides{};
  if constexpr (rank != 0) {
    for (std::size_t axis = 0; axis != rank; ++axis) {
      sizes[axis] = detail::AnyInteger(source.extent(axis));
      strides[axis] = detail::AnyInteger(source.stride(axis));
    }
  }
  // A layout may put its first element anywhere.
  T* const first = source.empty() ? source.data_handle()
                                  : &source[std::array<typename Sizes::index_type, rank>{}];
  return pleat::borrow(first, sizes, strides);
}

/// An `mdspan` of the same memory. `Layout` is `layout_stride`, `layout_right` or `layout_left`.
template <class Layout = std::layout_stride, Expression E>
  requires detail::OneOf<Layout, std::layout_stride, std::layout_right, std::layout_left>
auto as_mdspan(E&& source) {
  if constexpr (detail::check_lendable<E>()) {
    using Sizes = std::dextents<Index, detail::rank_of<E>>;
    using Mapping = typename Layout::template mapping<Sizes>;
    auto* const data = detail::lent_data<E>("as_mdspan", source);
    const Sizes sizes(source.sizes());
    if constexpr (std::same_as<Layout, std::layout_stride>) {
      return std::mdspan(data,
                         Mapping(sizes, detail::nested_strides(source.sizes(), source.strides())));
    } else {
      detail::require_dense("as_mdspan", source.sizes(), source.strides(),
                            std::same_as<Layout, std::layout_right>);
      return std::mdspan(data, Mapping(sizes));
    }
  }
}

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
