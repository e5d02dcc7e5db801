#pragma once

// Words that read between the elements.

#include <pleat/ops/indexing.hpp>

namespace pleat {
namespace detail {

/// The type in which `T`s are interpolated. With `KeepsBytes`, the loops convert `uint8`
/// themselves.
template <class T, bool KeepsBytes>
using SampleOf = std::conditional_t<
    KeepsBytes && std::same_as<T, std::uint8_t>, T,
    std::conditional_t<(sizeof(T) <= 2 || std::same_as<T, float>), float, double>>;

/// Integers round to the nearest.
template <class T, class F>
auto from_samples(F samples) {
  static_assert(Floating<T> || Integer<T>, "pleat: linear interpolation needs real numbers");
  if constexpr (Integer<T> && Floating<ValueOf<F>>) {
    return as<T>(pleat::round(std::move(samples)));
  } else {
    return as<T>(std::move(samples));
  }
}

namespace types {

struct Nearest {};
struct Linear {};
struct AlignCorners {};

template <class... How>
inline constexpr bool is_interpolation = false;
template <>
inline constexpr bool is_interpolation<Nearest> = true;
template <>
inline constexpr bool is_interpolation<Linear> = true;
template <>
inline constexpr bool is_interpolation<Linear, AlignCorners> = true;

struct Interpolate {
  template <Expression E, std::size_t K, OneOf<Nearest, Linear, AlignCorners>... How>
  auto operator()(const E& x, const Shape<K>& sizes, How... /*how*/) const {
    static_assert(K >= 1 && K <= E::rank,
                  "pleat: interpolate needs one size for each of some last axes");
    static_assert(
        is_interpolation<How...>,
        "pleat: interpolate takes pl::nearest, or pl::linear and perhaps pl::align_corners");
    using T = ValueOf<E>;
    if constexpr (OneOf<Nearest, How...>) {
      return read_indexed<T, E::rank, TraceOf<E>, E>(nodes::resize_nearest(node_as<T>(x), sizes));
    } else {
      using Sample = SampleOf<T, K <= 2>;
      return from_samples<T>(read_indexed<Sample, E::rank, TraceOf<E>, E>(
          nodes::resize_linear(node_as<Sample>(x), sizes, sizeof...(How) == 2)));
    }
  }

  template <Expression E, std::size_t K, OneOf<Nearest, Linear, AlignCorners>... How>
  auto operator()(const E& x, const BracedList<K>& sizes, How... how) const {
    return (*this)(x, to_shape(sizes), how...);
  }
};

struct GridSample {
  template <Expression E, Expression G, PadMode Mode = int>
  auto operator()(const E& x, const G& grid, Mode mode = 0) const {
    static_assert(E::rank == 4 && G::rank == 4,
                  "pleat: grid_sample takes (N, C, H, W) and a grid of (N, rows, columns, 2)");
    static_assert(Floating<ValueOf<G>>, "pleat: the grid must hold floating numbers");
    using T = ValueOf<E>;
    using Sample = std::conditional_t<std::same_as<ValueOf<G>, double>, double, SampleOf<T, true>>;
    using Point = InexactOf<Sample>;
    if constexpr (Element<Mode>) fitted<T>("grid_sample", mode);
    return from_samples<T>(read_indexed<Sample, 4, Innermost<TraceOf<E>, TraceOf<G>>, E, G>(
        nodes::grid_sample(node_as<Sample>(x), node_as<Point>(grid), PaddingOf<Sample>(mode))));
  }
};

}  // namespace types
}  // namespace detail

inline constexpr detail::Nearest nearest;
inline constexpr detail::Linear linear;
inline constexpr detail::AlignCorners align_corners;

/// `interpolate(x, sizes, nearest or linear[, align_corners])` resizes the last axes.
inline constexpr detail::Interpolate interpolate;
/// `grid_sample(x, grid, mode = 0)` reads bilinearly, at points from (-1, -1) to (1, 1).
inline constexpr detail::GridSample grid_sample;

}  // namespace pleat
