#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <pleat/core/types.hpp>
#include <span>
#include <utility>

namespace pleat {

using Index = std::int64_t;

template <std::size_t N>
using Shape = std::array<Index, N>;

inline constexpr std::size_t max_rank = 12;

/// An extent that is known only at run time.
inline constexpr Index dynamic = -1;

namespace detail {

inline constexpr Index max_index = std::numeric_limits<Index>::max();

/// A shape of any rank, for code that is compiled once.
using Extents = std::span<const Index>;

/// Holds any product or sum of two indices exactly.
__extension__ using WideIndex = __int128;

template <class I>
constexpr I floor_div(I dividend, I positive_divisor) {
  return dividend / positive_divisor - (dividend % positive_divisor < 0 ? 1 : 0);
}

template <class I>
constexpr I ceil_div(I dividend, I positive_divisor) {
  return dividend / positive_divisor + (dividend % positive_divisor > 0 ? 1 : 0);
}

constexpr Index least(Index a, Index b) { return a < b ? a : b; }
constexpr Index greatest(Index a, Index b) { return a < b ? b : a; }

constexpr Index magnitude(Index value) { return value < 0 ? -value : value; }

/// For offsets whose terms may overflow although their total is in range.
constexpr Index wrapping_mul_add(Index a, Index b, Index c) {
  using Bits = std::uint64_t;
  return static_cast<Index>(static_cast<Bits>(a) * static_cast<Bits>(b) + static_cast<Bits>(c));
}

template <std::size_t... Ns>
inline constexpr std::size_t highest = [] {
  std::size_t most = 0;
  ((most = Ns > most ? Ns : most), ...);
  return most;
}();

template <std::size_t N>
constexpr Shape<N> filled(Index value) {
  Shape<N> result{};
  result.fill(value);
  return result;
}

/// Entries `first` to `first + M` of `values`.
template <std::size_t M>
constexpr Shape<M> take(Extents values, std::size_t first = 0) {
  Shape<M> result{};
  for (std::size_t i = 0; i != M; ++i) result[i] = values[first + i];
  return result;
}

template <std::size_t... Ns>
constexpr Shape<(Ns + ... + 0)> concat(const Shape<Ns>&... parts) {
  Shape<(Ns + ... + 0)> result{};
  std::size_t next = 0;
  for (const Extents part : {Extents(parts)...}) {
    for (const Index value : part) result[next++] = value;
  }
  return result;
}

}  // namespace detail
}  // namespace pleat
