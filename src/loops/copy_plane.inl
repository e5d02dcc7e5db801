// The copy of a plane, by element size.

#if HWY_TARGET != HWY_SCALAR
#include "loops/copy_rows.inl"
// It uses the loads and stores above.
#include "loops/copy_transposes.inl"
// And this uses both.
#include "loops/copy_lanes.inl"
#endif

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <Index Bytes>
void copy_elements(const Plane& plane) {
  // The longer side goes innermost, unless that would stride through the cache.
  const bool turn = plane.columns < 8 && plane.rows > plane.columns;
  const Plane p = !turn ? plane : Plane{plane.to,          plane.from,      plane.columns,
                                        plane.rows,        plane.to_column, plane.to_row,
                                        plane.from_column, plane.from_row,  false};
  const Index block = turn ? 256 : p.columns;
  for (Index first = 0; first < p.columns; first += block) {
    const Index count = std::min(block, p.columns - first);
    for (Index row = 0; row != p.rows; ++row) {
      std::byte* const to = p.to + row * p.to_row + first * p.to_column;
      const std::byte* const from = p.from + row * p.from_row + first * p.from_column;
#pragma GCC unroll 4
      for (Index i = 0; i != count; ++i) {
        std::memcpy(to + i * p.to_column, from + i * p.from_column, Bytes);
      }
    }
  }
}

#if HWY_TARGET == HWY_SCALAR

void stream_run(std::byte* to, const std::byte* from, Index bytes) {
  std::memcpy(to, from, static_cast<std::size_t>(bytes));
}

#endif

template <Index Bytes>
void copy_plane(const Plane& p) {
  const bool dense_rows = p.to_column == Bytes && p.from_column == Bytes && p.columns * Bytes >= 16;
#if HWY_TARGET == HWY_SCALAR
  if (dense_rows) {
    for (Index row = 0; row != p.rows; ++row) {
      std::memcpy(p.to + row * p.to_row, p.from + row * p.from_row,
                  static_cast<std::size_t>(p.columns * Bytes));
    }
    return;
  }
#else
  if (dense_rows) return copy_rows(p, p.columns * Bytes);
  if constexpr (Bytes <= 8) {
    if (p.to_column == Bytes && Lanewise<hwy::UnsignedFromSize<Bytes>>::copy(p)) return;
  }
#endif
  copy_elements<Bytes>(p);
}

/// Planes of rows that are too short to repay a call for each plane.
template <Index Width = short_row_bytes / 2>
void copy_rows_within(CopyNest::Addresses at, CopyNest::Loop planes, CopyNest::Loop rows,
                      Index bytes) {
  if constexpr (Width > 8) {
    if (bytes < Width) return copy_rows_within<Width / 2>(at, planes, rows, bytes);
  }
  const auto move = [](std::byte* to, const std::byte* from) HWY_ATTR {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (Width >= 16) return copy_run<std::min(Width, vector_bytes)>(to, from, Width);
#endif
    std::memcpy(to, from, Width);
  };
  for (Index plane = 0; plane != planes.extent; ++plane) {
    for (Index row = 0; row != rows.extent; ++row) {
      std::byte* const to = pointer_to(advance(at[0], row, rows.stride[0]));
      const std::byte* const from = pointer_to(advance(at[1], row, rows.stride[1]));
      move(to, from);
      move(to + bytes - Width, from + bytes - Width);
    }
    at = {advance(at[0], 1, planes.stride[0]), advance(at[1], 1, planes.stride[1])};
  }
}

constexpr auto copy_short_rows = copy_rows_within<>;

constexpr std::array<PlaneCopy, 5> plane_copies{copy_plane<1>, copy_plane<2>, copy_plane<4>,
                                                copy_plane<8>, copy_plane<16>};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
