#pragma once

// The arguments that reductions share: axes, `keepdim` and `correction`.

#include <pleat/geometry/axes.hpp>

namespace pleat {

struct KeepDim {};
/// Keeps each reduced axis, with extent 1.
inline constexpr KeepDim keepdim;

/// What `var` and `stddev` take from the count before they divide by it. The default is 1.
struct correction {
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr explicit correction(Number amount) : value(static_cast<double>(amount)) {}

  double value;
};

namespace detail {

template <class Option>
inline constexpr std::size_t axes_in = std::integral<Option> ? 1 : 0;
template <std::size_t M>
inline constexpr std::size_t axes_in<Shape<M>> = M;

template <class Option>
concept AxesOption = std::integral<Option> || std::same_as<Option, Shape<axes_in<Option>>>;
template <class Option>
concept ReductionOption = AxesOption<Option> || std::same_as<Option, KeepDim>;
template <class Option>
concept VarianceOption = ReductionOption<Option> || std::same_as<Option, correction>;

/// `sizes` with extent 1 on `axes`.
template <std::size_t N>
constexpr Shape<N> collapse(Shape<N> sizes, AxisSet axes) {
  for (std::size_t axis = 0; axis != N; ++axis) {
    if (contains(axes, axis)) sizes[axis] = 1;
  }
  return sizes;
}

template <std::size_t N, std::size_t M>
struct Reduction {
  const char* name;
  AxisSet axes;
  Shape<M> sizes;
  /// The sizes with `keepdim`.
  Shape<N> kept;
  /// The number of elements behind each result.
  Index count;
  double correction;
};

/// With no axes named, all are reduced.
template <std::size_t N, VarianceOption... Options>
constexpr auto parse_reduction(const char* name, const Shape<N>& sizes, const Options&... options) {
  constexpr std::size_t named = (axes_in<Options> + ... + 0);
  static_assert((0 + ... + (AxesOption<Options> ? 1 : 0)) <= 1,
                "pleat: several axes go in braces, as in sum({0, 1})");
  static_assert(named <= N || named == 1,
                "pleat: there are more axes to reduce than the expression has");
  constexpr bool keeps = (std::same_as<Options, KeepDim> || ...);
  constexpr std::size_t rank = keeps ? N : named == 0 || named > N ? 0 : N - named;

  Reduction<N, rank> result{name, first_axes(N), {}, {}, 1, 1};
  [[maybe_unused]] const auto take_option = [&]<class Option>(const Option& option) {
    if constexpr (std::integral<Option>) {
      result.axes &= axis_bit(wrap_axis(name, AnyInteger(option), N));
    } else if constexpr (axes_in<Option> != 0) {
      result.axes &= wrap_axes(name, option, N);
    } else if constexpr (std::same_as<Option, correction>) {
      result.correction = option.value;
    }
  };
  (take_option(options), ...);
  result.kept = collapse(sizes, result.axes);
  for (std::size_t axis = 0, place = 0; axis != N; ++axis) {
    if (contains(result.axes, axis)) result.count *= sizes[axis];
    if (keeps || !contains(result.axes, axis)) result.sizes[place++] = result.kept[axis];
  }
  return result;
}

}  // namespace detail
}  // namespace pleat
