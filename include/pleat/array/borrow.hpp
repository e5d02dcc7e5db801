#pragma once

// Views of memory that the caller owns and keeps alive.

#include <pleat/array/fixed_tensor.hpp>

namespace pleat {
namespace detail {

/// `data()` and `size()` are not enough: a strided view has both.
template <class R>
concept ContiguousRange = std::ranges::contiguous_range<R> && requires(R& range) {
  std::ranges::size(range);
  requires Element<std::remove_cvref_t<decltype(*std::ranges::data(range))>>;
};

template <class P>
concept ElementPointer =
    std::is_pointer_v<P> && Element<std::remove_const_t<std::remove_pointer_t<P>>>;

}  // namespace detail

template <class T, std::size_t N = 0>
  requires Element<std::remove_const_t<T>>
View<T, N> borrow(T* data, const Shape<N>& sizes, const detail::Matching<N>& steps) {
  const Shape<N>& strides = steps.values;
  const detail::Reach reach = detail::reach_of("borrow", sizes, strides, detail::bytes_of<T>);
  if (data == nullptr && reach.end != 0)
    detail::fail("borrow", {"the pointer is null, but the sizes are ", sizes});
  return {{data, sizes, strides, nullptr}, {data + reach.first, data + reach.end}};
}

template <class T, std::size_t N>
auto borrow(T* data, const detail::BracedList<N>& sizes, const detail::Matching<N>& strides) {
  return borrow(data, detail::to_shape(sizes), strides);
}

/// Row-major. A range must hold at least the elements that `sizes` need.
template <class Source, std::size_t N = 0>
  requires detail::ContiguousRange<Source> || detail::ElementPointer<std::remove_cvref_t<Source>>
auto borrow(Source&& source, const Shape<N>& sizes) {
  detail::check_sizes("borrow", sizes);
  if constexpr (detail::ContiguousRange<Source>) {
    static_assert(std::ranges::borrowed_range<Source>,
                  "pleat: a view of a temporary container would dangle");
    auto* const data = std::ranges::data(source);
    const auto count = static_cast<Index>(std::ranges::size(source));
    if (detail::volume(sizes) > count) {
      detail::fail("borrow", {"sizes ", sizes, " need more than the range's ", count, " elements"});
    }
    const auto view = borrow(data, sizes);
    return std::remove_const_t<decltype(view)>(detail::Access::leaf(view), {data, data + count});
  } else {
    return borrow(source, sizes, detail::row_major_strides(sizes));
  }
}

template <class Source, std::size_t N>
auto borrow(Source&& source, const detail::BracedList<N>& sizes) {
  return borrow(std::forward<Source>(source), detail::to_shape(sizes));
}

/// The view's type knows the constant sizes.
template <class Source, detail::IndexArgument... Is>
auto borrow(Source&& source, const detail::IndexTuple<Is...>& sizes) {
  return detail::with_layout<detail::row_major_layout(detail::checked_sizes<Is...>())>(
      borrow(std::forward<Source>(source), detail::to_shape(sizes)));
}

template <class T, detail::IndexArgument... Is, detail::IndexArgument... Steps>
auto borrow(T* data, const detail::IndexTuple<Is...>& sizes,
            const boost::hana::tuple<Steps...>& strides) {
  constexpr std::size_t rank = sizeof...(Is);
  constexpr Shape<rank> extents = detail::checked_sizes<Is...>();
  constexpr bool complete = detail::all_known(extents) && (detail::IndexConstant<Steps> && ...);
  constexpr Shape<rank> steps =
      complete ? detail::exactly<rank>(detail::known_sizes<Steps...>) : Shape<rank>{};
  return detail::with_layout<detail::KnownLayout<rank>{extents, steps, complete}>(
      borrow(data, detail::to_shape(sizes), detail::to_shape(strides)));
}

template <detail::ContiguousRange A>
  requires detail::FixedArray<A>
auto borrow(A&& array) {
  static_assert(std::is_lvalue_reference_v<A>,
                "pleat: a view of a temporary container would dangle");
  using Known = detail::Facts<detail::layout_in_type<std::remove_cvref_t<A>>>;
  return View<std::remove_pointer_t<decltype(array.data())>, detail::rank_of<A>, Known>(
      detail::Access::leaf(array), {array.begin(), array.end()});
}

template <detail::ContiguousRange R>
auto borrow(R&& range) {
  const Shape<1> sizes{static_cast<Index>(std::ranges::size(range))};
  return borrow(std::forward<R>(range), sizes);
}

}  // namespace pleat
