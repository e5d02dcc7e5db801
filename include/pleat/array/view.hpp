#pragma once

#include <pleat/array/iterator.hpp>
#include <pleat/array/memory.hpp>

namespace pleat {

/// A pointer, sizes and strides. Like a pointer, a const view can write; a view of `const T`
/// cannot. Constant arguments give a view whose `Known` holds what they tell; it converts to a
/// plain one.
template <class T, std::size_t N, class Known = detail::NoFacts>
class View : public detail::Memory<View<T, N, Known>, T, N> {
  using Base = detail::Memory<View<T, N, Known>, T, N>;
  static constexpr bool is_plain = !detail::WithFacts<Known>;
  using Value = std::remove_const_t<T>;
  using Cursor = detail::ElementCursor<T, N>;

 public:
  using iterator = detail::Iterator<Cursor>;

  View()
    requires is_plain
  = default;
  View(const View&) = default;
  // Any other view is copied instead, as it may never be empty.
  View(View&& other) noexcept
    requires is_plain
  {
    swap(other);
  }
  ~View() = default;

  /// From a `Tensor`, or from a view that can write.
  template <detail::InMemory E>
    requires(is_plain && detail::rank_of<E> == N && !std::same_as<std::remove_cvref_t<E>, View> &&
             std::convertible_to<decltype(std::declval<E&>().data()), T*>)
  View(E&& source) : View(detail::Access::leaf(source), detail::Access::bounds(source)) {}

  /// For the library's own use.
  View(detail::Strided<Value, N> leaf, detail::Bounds<Value> bounds)
      : Base(std::move(leaf)), bounds_(bounds) {}

  /// Makes this handle refer to the memory of `other`.
  void rebind(View other) noexcept { swap(other); }
  void swap(View& other) noexcept {
    std::swap(this->leaf_, other.leaf_);
    std::swap(bounds_, other.bounds_);
  }
  friend void swap(View& a, View& b) noexcept { a.swap(b); }

  /// Writes the elements, broadcasting `value`.
  template <detail::Argument X>
  const View& assign(const X& value) const {
    this->write(value);
    return *this;
  }

  template <detail::Argument X>
  const View& assign(const X& value, const Hints& hints) const {
    this->write(value, hints);
    return *this;
  }

  /// A view that cannot write has only one meaning for `=`, which is `rebind`.
  View& operator=(View other) & noexcept
    requires std::is_const_v<T>
  {
    swap(other);
    return *this;
  }
  template <detail::InMemory E>
    requires(std::is_const_v<T> && !std::same_as<std::remove_cvref_t<E>, View> &&
             std::convertible_to<E, View>)
  View& operator=(E&& source) & {
    rebind(std::forward<E>(source));
    return *this;
  }

  // NOLINTBEGIN(*-unhandled-self-assignment): these write elements.
  template <detail::Argument X>
  const View& operator=(const X& value) const& {
    if constexpr (!std::is_const_v<T> && requires {
                    []<class U, std::size_t M, class K>(const View<U, M, K>&) {}(value);
                  }) {
      static_assert(sizeof(X) == 0,
                    "pleat: = from a View to a named View is ambiguous; use assign to copy the "
                    "elements, or rebind to change the handle");
    } else {
      assign(value);
    }
    return *this;
  }
  template <detail::Argument X>
  const View& operator=(const X& value) const&& {
    return assign(value);
  }
  const View& operator=(const View& value) const& { return this->template operator= <View>(value); }
  const View& operator=(const View& value) const&& { return assign(value); }
  // NOLINTEND(*-unhandled-self-assignment)

  T* data() const { return this->first(); }

  template <class... Ss>
    requires detail::Slicing<Ss...>
  auto operator()(Ss... subscripts) const {
    return ExpressionBase<View>::operator()(subscripts...);
  }

  template <detail::IndexArgument... Is>
  [[gnu::always_inline]] T& operator()(Is... indices) const {
    return this->element(indices...);
  }

  iterator begin() const { return {cursor(), 0}; }
  iterator end() const { return {cursor(), detail::volume(this->sizes())}; }

 private:
  friend detail::Access;

  detail::Bounds<Value> bounds() const { return bounds_; }
  Cursor cursor() const { return {data(), this->leaf().shape, this->strides()}; }

  detail::Bounds<Value> bounds_;
};

template <detail::InMemory E>
View(E&& source) -> View<std::remove_pointer_t<decltype(source.data())>, detail::rank_of<E>>;

namespace detail {

template <class T, std::size_t N, auto Layout>
inline constexpr auto layout_in_type<View<T, N, Facts<Layout>>> = Layout;

/// The view that a move on `e` gives: `leaf`, writable if `e` is.
template <InMemory E, class T, std::size_t N>
auto view_like(E& e, Strided<T, N> leaf) {
  return View<std::remove_pointer_t<decltype(e.data())>, N>(std::move(leaf), Access::bounds(e));
}

/// The same view or expression, with a layout that has been checked to be this.
template <auto Layout, Expression E>
auto with_layout(E&& e) {
  if constexpr (!InMemory<E>) {
    return detail::with_extents<Layout.extents>(detail::formula_of(std::forward<E>(e)));
  } else if constexpr (Layout.extents == filled<rank_of<E>>(dynamic) && !Layout.has_strides) {
    return view_like(e, Access::leaf(e));
  } else {
    return View<std::remove_pointer_t<decltype(e.data())>, rank_of<E>, Facts<Layout>>(
        Access::leaf(e), Access::bounds(e));
  }
}

template <class E>
constexpr KnownLayout<rank_of<E>> known_layout() {
  if constexpr (HasLayout<E>) {
    return layout_in_type<std::remove_cvref_t<E>>;
  } else {
    return {known_extents<E>};
  }
}

}  // namespace detail
}  // namespace pleat
