#include "loops/resample.hpp"

#include <pleat/kernel/compiled.hpp>

#include "loops/elements.hpp"

namespace pleat::detail {
namespace {

/// Room for the vectors that reach past the end of a line.
constexpr Index resize_slack = 128;

template <class T>
using WeightOf = std::conditional_t<std::same_as<T, double>, double, float>;

/// For `uint8`, `float` and `double`.
struct ResampleLoops {
  std::array<void (*)(const PlaneBox&, const PlaneBox&, const std::array<Rescaling, 2>&, Index,
                      Address),
             3>
      resize;
  std::array<void (*)(const WarpRows&, const Warp&), 3> warp;
};

}  // namespace
}  // namespace pleat::detail

#define PLEAT_PER_TARGET_FILE "loops/resample.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

const ResampleLoops& resample_loops() {
  static constexpr std::array by_level{baseline::resample_code, avx2::resample_code,
                                       avx512::resample_code};
  return by_level[current_level()];
}

}  // namespace

Rescaling::Rescaling(Index from, Index to, bool aligns_corners) : extent(from) {
  const auto source = static_cast<double>(from);
  const auto result = static_cast<double>(to);
  slope = aligns_corners ? source - 1 : 2 * source;
  offset = aligns_corners ? 0 : source - result;
  divisor = aligns_corners ? std::max(result - 1, 1.0) : 2 * result;
}

Rescaling::Between Rescaling::at(Index result) const {
  const double place = std::max((static_cast<double>(result) * slope + offset) / divisor, 0.0);
  const auto lower = convert_value<Index>(place);
  if (lower >= extent - 1) return {extent - 1, extent - 1, 0};
  return {lower, lower + 1, place - static_cast<double>(lower)};
}

Index Rescaling::reach(Index count) const {
  if (count == 1) return std::min<Index>(extent, 2);
  // Far along a very long axis, the places round by more than an element.
  const double rounding = 0x1p-49 * static_cast<double>(extent);
  return std::min(extent, convert_value<Index>(static_cast<double>(count - 1) * slope / divisor +
                                               rounding + 3));
}

Index resize_workspace_bytes(Index columns) {
  const Index elements =
      std::min(std::min(columns, widest_resize) * most_resized_channels, widest_resize);
  return 3 * round_up((elements + resize_slack) * bytes_of<double>, cache_line);
}

void resize_plane(const PlaneBox& to, const PlaneBox& from, const std::array<Rescaling, 2>& axes,
                  Index channels, ElementType type, Address workspace) {
  resample_loops().resize[type.bytes / 4U](to, from, axes, channels, workspace);
}

void warp_rows(const WarpRows& rows, const Warp& warp) {
  resample_loops().warp[warp.type.bytes / 4U](rows, warp);
}

}  // namespace pleat::detail
