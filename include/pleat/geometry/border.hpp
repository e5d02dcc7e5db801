#pragma once

#include <pleat/geometry/moves.hpp>

namespace pleat {

/// What lies beyond the ends of `[1, 2, 3]`: `3, 2 |`, `1, 1 |` or `2, 3 |`.
enum class border : std::uint8_t { reflect, replicate, circular };

namespace detail {

/// The three runs of the source that make up a bordered axis. The amounts are not negative.
template <std::size_t N>
constexpr std::array<Move<N, N>, 3> border_moves(const char* operation, const Shape<N>& sizes,
                                                 std::size_t axis, Index before, Index after,
                                                 border mode) {
  const Index extent = sizes[axis];
  const auto pieces = [&](const char* name, Index most, Index left, Index right, Index step) {
    if ((before > 0 || after > 0) && (before > most || after > most)) {
      fail(operation, {name, " padding of ", before, " before and ", after,
                       " after is too much for dim ", axis, " of ", sizes});
    }
    return std::array{range_move(sizes, axis, left, before, step), keep_axes<N>(sizes),
                      range_move(sizes, axis, right, after, step)};
  };
  switch (mode) {
    case border::reflect:
      return pieces("reflect", extent - 1, before, extent - 2, -1);
    case border::replicate:
      return pieces("replicate", extent == 0 ? 0 : max_index, 0, extent - 1, 0);
    case border::circular:
      return pieces("circular", extent, extent - before, 0, 1);
  }
  fail(operation, {"the border mode is not one of reflect, replicate and circular"});
}

}  // namespace detail
}  // namespace pleat
