#pragma once

#include <compare>
#include <iterator>
#include <pleat/core/index.hpp>

namespace pleat::detail::types {

/// A random-access iterator over what a `Cursor` can `seek`, `step` to and `read`.
template <class Cursor>
class Iterator {
 public:
  using reference = decltype(std::declval<const Cursor&>().read());
  using value_type = std::remove_cvref_t<reference>;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  Iterator() = default;
  Iterator(const Cursor& cursor, Index position) : cursor_(cursor) { *this += position; }

  reference operator*() const { return cursor_.read(); }
  auto* operator->() const
    requires std::is_reference_v<reference>
  {
    return &cursor_.read();
  }
  reference operator[](difference_type n) const { return *(*this + n); }

  Iterator& operator++() {
    ++position_;
    cursor_.step();
    return *this;
  }
  Iterator& operator+=(difference_type n) {
    cursor_.seek(position_ += n);
    return *this;
  }
  Iterator& operator-=(difference_type n) { return *this += -n; }
  Iterator& operator--() { return *this += -1; }
  Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
  Iterator operator--(int) { return std::exchange(*this, *this - 1); }

  friend Iterator operator+(Iterator it, difference_type n) { return it += n; }
  friend Iterator operator+(difference_type n, Iterator it) { return it += n; }
  friend Iterator operator-(Iterator it, difference_type n) { return it -= n; }
  friend difference_type operator-(const Iterator& a, const Iterator& b) {
    return a.position_ - b.position_;
  }
  friend bool operator==(const Iterator& a, const Iterator& b) {
    return a.position_ == b.position_;
  }
  friend auto operator<=>(const Iterator& a, const Iterator& b) {
    return a.position_ <=> b.position_;
  }

 private:
  Cursor cursor_{};
  Index position_ = 0;
};

/// Walks strided memory in row-major order.
template <class T, std::size_t N>
struct ElementCursor {
  T* data = nullptr;
  Shape<N> sizes{};
  Shape<N> strides{};
  Shape<N> index{};
  Index offset = 0;

  T& read() const { return data[offset]; }

  void step() {
    for (std::size_t axis = N; axis-- != 0;) {
      const bool wraps = ++index[axis] == sizes[axis];
      offset += (wraps ? 1 - sizes[axis] : 1) * strides[axis];
      if (!wraps) return;
      index[axis] = 0;
    }
  }

  void seek(Index position) {
    offset = 0;
    for (std::size_t axis = N; axis-- != 0 && sizes[axis] != 0; position /= sizes[axis]) {
      index[axis] = position % sizes[axis];
      offset += index[axis] * strides[axis];
    }
  }
};

}  // namespace pleat::detail::types
