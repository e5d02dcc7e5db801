#pragma once

#include <pleat/array/iterator.hpp>
#include <pleat/array/memory.hpp>

namespace pleat {

/// A pointer, sizes and strides. Like a pointer, a const view can write; a view of `const T`
/// cannot.
template <class T, std::size_t N>
class View : public detail::Memory<View<T, N>, T, N> {
  using Base = detail::Memory<View<T, N>, T, N>;
  using Value = std::remove_const_t<T>;
  using Cursor = detail::ElementCursor<T, N>;

 public:
  using iterator = detail::Iterator<Cursor>;

  View() = default;
  View(const View&) = default;
  View(View&& other) noexcept { swap(other); }
  ~View() = default;

  /// From a `Tensor`, or from a view that can write.
  template <detail::InMemory E>
    requires(detail::rank_of<E> == N && !std::same_as<std::remove_cvref_t<E>, View> &&
             std::convertible_to<decltype(std::declval<E&>().data()), T*>)
  View(E&& source) : View(source.leaf(), source.bounds()) {}

  /// For the library's own use.
  View(detail::Strided<Value, N> leaf, detail::Bounds<Value> bounds)
      : Base(std::move(leaf)), bounds_(bounds) {}
  detail::Bounds<Value> bounds() const { return bounds_; }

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

  // NOLINTBEGIN(*-unhandled-self-assignment): these write
  // elements.
  template <detail::Argument X>
  const View& operator=(const X& value) const& {
    if constexpr (requires { []<class U, std::size_t M>(const View<U, M>&) {}(value); }) {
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

  template <std::integral... Is>
  T& operator()(Is... indices) const {
    return this->element(indices...);
  }

  iterator begin() const { return {cursor(), 0}; }
  iterator end() const { return {cursor(), detail::volume(this->sizes())}; }

 private:
  Cursor cursor() const { return {data(), this->leaf().shape, this->strides()}; }

  detail::Bounds<Value> bounds_;
};

template <detail::InMemory E>
View(E&& source) -> View<std::remove_pointer_t<decltype(source.data())>, detail::rank_of<E>>;

namespace detail {

/// The view that a move on `e` gives: `leaf`, writable if `e` is.
template <InMemory E, class T, std::size_t N>
auto view_like(E& e, Strided<T, N> leaf) {
  return View<std::remove_pointer_t<decltype(e.data())>, N>(std::move(leaf), e.bounds());
}

}  // namespace detail
}  // namespace pleat
