#pragma once

// `chunk` and `split`.

#include <pleat/ops/moves.hpp>

namespace pleat {
namespace detail {

namespace types {

/// A random-access range of consecutive pieces of one axis. Only the last may be shorter.
template <class Whole>
class Pieces {
  struct Cursor {
    const Pieces* pieces = nullptr;
    Index number = 0;

    auto read() const { return (*pieces)[number]; }
    void step() { ++number; }
    void seek(Index position) { number = position; }
  };

 public:
  Pieces(Whole whole, std::size_t axis, Index length, Index count)
      : whole_(std::move(whole)), axis_(axis), length_(length), count_(count) {}

  std::size_t size() const { return static_cast<std::size_t>(count_); }

  auto operator[](AnyInteger number) const {
    const Index start = wrap_index("piece", number, Shape<1>{count_}, 0) * length_;
    const Index rest = whole_.sizes()[axis_] - start;
    return pleat::narrow(whole_, axis_, start, rest < length_ ? rest : length_);
  }

  Iterator<Cursor> begin() const { return {{this}, 0}; }
  Iterator<Cursor> end() const { return {{this}, count_}; }

 private:
  Whole whole_;
  std::size_t axis_;
  Index length_;
  Index count_;
};

}  // namespace types

template <class E>
auto pieces_of(E&& e, std::size_t axis, Index length, Index count) {
  static_assert(rank_of<E> >= 1, "pleat: chunk and split need at least one axis");
  if constexpr (InMemory<E>) {
    return Pieces(view_like(e, Access::leaf(e)), axis, length, count);
  } else {
    return Pieces(pleat::identity(std::forward<E>(e)), axis, length, count);
  }
}

}  // namespace detail

/// Pieces of `size` along `dim`.
template <Expression E>
auto split(E&& e, detail::AnyInteger size, detail::AnyInteger dim = 0) {
  const std::size_t axis = detail::wrap_axis("split", dim, detail::rank_of<E>);
  const Index extent = e.sizes()[axis];
  detail::require_at_least("split", "size", size.value, extent == 0 ? 0 : 1);
  return detail::pieces_of(std::forward<E>(e), axis, size,
                           extent == 0 ? 1 : detail::ceil_div(extent, size.value));
}

/// At most `count` pieces of equal length along `dim`.
template <Expression E>
auto chunk(E&& e, detail::AnyInteger count, detail::AnyInteger dim = 0) {
  const std::size_t axis = detail::wrap_axis("chunk", dim, detail::rank_of<E>);
  detail::require_at_least("chunk", "count", count.value, 1);
  const Index extent = e.sizes()[axis];
  const Index length = detail::ceil_div(extent, count.value);
  return detail::pieces_of(std::forward<E>(e), axis, length,
                           extent == 0 ? count.value : detail::ceil_div(extent, length));
}

/// Exactly `Count` pieces, as an array.
template <std::size_t Count, Expression E>
auto chunk(E&& e, detail::AnyInteger dim = 0) {
  static_assert(Count >= 1, "pleat: chunk needs at least one piece");
  const auto sizes = e.sizes();
  const auto pieces = pleat::chunk(std::forward<E>(e), Count, dim);
  if (pieces.size() != Count) {
    detail::fail("chunk", {"dim ", dim.value, " of ", sizes, " gives ", pieces.size(),
                           " pieces, not ", Count});
  }
  return [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    return std::array{pieces[Is]...};
  }(std::make_index_sequence<Count>{});
}

}  // namespace pleat
