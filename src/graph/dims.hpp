#pragma once

#include <algorithm>
#include <pleat/geometry/affine.hpp>

namespace pleat::detail {

/// A list with one entry for each of some axes, on the stack.
template <class T>
class PerAxisList {
 public:
  PerAxisList() = default;
  explicit PerAxisList(std::size_t count, T value = {}) : count_(count) { values_.fill(value); }
  PerAxisList(std::initializer_list<T> values) { append(values); }
  PerAxisList(std::span<const T> values) { append(values); }

  std::size_t size() const { return count_; }
  T* begin() { return values_.data(); }
  T* end() { return begin() + count_; }
  const T* begin() const { return values_.data(); }
  const T* end() const { return begin() + count_; }
  T& operator[](std::size_t axis) { return values_[axis]; }
  const T& operator[](std::size_t axis) const { return values_[axis]; }
  operator std::span<const T>() const { return {begin(), count_}; }
  operator std::span<T>() { return {begin(), count_}; }

  void append(std::span<const T> more) {
    std::copy(more.begin(), more.end(), end());
    count_ += more.size();
  }

 private:
  std::array<T, max_rank> values_{};
  std::size_t count_ = 0;
};

using Dims = PerAxisList<Index>;

inline Dims joined(std::initializer_list<Extents> parts) {
  Dims all;
  for (const Extents part : parts) all.append(part);
  return all;
}

inline bool same(Extents a, Extents b) {
  // With a predicate it is a short loop, and not a call of `memcmp`.
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::equal_to());
}

/// A `Move` of any ranks.
struct AnyMove {
  AnyMove(Extents result, std::size_t from) : sizes(result), source(from) {}
  AnyMove(std::size_t to, std::size_t from) : sizes(to), source(from) {}

  MoveRef ref() const { return {sizes, source}; }
  MoveSlots slots() { return {sizes, source}; }

  Dims sizes;
  PerAxisList<Coordinate> source;
};

}  // namespace pleat::detail
