#pragma once

// The arguments that reductions share: axes, `keepdim` and `correction`.

#include <pleat/plan/build.hpp>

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
inline constexpr std::size_t axes_in = IndexArgument<Option> ? 1 : 0;
template <std::size_t M>
inline constexpr std::size_t axes_in<Shape<M>> = M;
template <IndexArgument... Is>
inline constexpr std::size_t axes_in<hana::tuple<Is...>> = sizeof...(Is);

template <class Option>
inline constexpr bool is_tuple = false;
template <IndexArgument... Is>
inline constexpr bool is_tuple<hana::tuple<Is...>> = true;

template <class Option>
concept AxesOption =
    IndexArgument<Option> || is_tuple<Option> || std::same_as<Option, Shape<axes_in<Option>>>;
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

  template <bool Keeps>
  constexpr Shape<Keeps ? N : M> sizes_if() const {
    if constexpr (Keeps) {
      return kept;
    } else {
      return sizes;
    }
  }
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
    if constexpr (IndexArgument<Option>) {
      result.axes &= axis_bit(wrap_axis(name, AnyInteger(option), N));
    } else if constexpr (is_tuple<Option> && axes_in<Option> != 0) {
      result.axes &= wrap_axes(name, to_shape(option), N);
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

/// Whether the type of an option says all that it says of the axes.
template <class Option>
inline constexpr bool is_settled = axes_in<Option> == 0 || IndexConstant<Option>;
template <IndexArgument... Is>
inline constexpr bool is_settled<hana::tuple<Is...>> = (IndexConstant<Is> && ...);

template <auto Input, class... Options>
struct ReductionProbe {
  template <class Option>
  static constexpr Option sample() {
    if constexpr (std::same_as<Option, correction>) {
      return correction{0};
    } else {
      return {};
    }
  }

  /// The rule only copies extents, so `dynamic` passes through it.
  constexpr auto operator()() const { return parse_reduction("", Input, sample<Options>()...); }

  constexpr Index taps() const { return known_volume(collapse(Input, ~(*this)().axes)); }
};

template <class Plan, class Probe>
struct KnownReduction : Plan {
  template <bool Keeps>
  static constexpr auto facts_if() {
    constexpr auto sizes = Probe{}().template sizes_if<Keeps>();
    return KnownFold<sizes.size()>{sizes, Probe{}().axes, Probe{}.taps()};
  }
  static constexpr auto facts = facts_if<false>();
};

/// `parse_reduction` for an expression, with what is known of the result.
template <class E, class... Options>
auto plan_reduction(const char* name, const E& e, const Options&... options) {
  auto plan = parse_reduction(name, e.sizes(), options...);
  constexpr bool has_constant =
      HasFacts<E> || ((IndexConstant<Options> || is_tuple<Options>) || ...);
  if constexpr (has_constant && (is_settled<Options> && ...) &&
                (axes_in<Options> + ... + 0) <= rank_of<E>) {
    using Probe = ReductionProbe<known_extents<E>, Options...>;
    constexpr bool valid = Succeeds<Probe>;
    static_assert(
        valid, "pleat: the constant axes of a reduction must be different axes of the expression");
    return std::conditional_t<valid, KnownReduction<decltype(plan), Probe>, decltype(plan)>{plan};
  } else {
    return plan;
  }
}

/// Folds a tree of an accumulator type. With `Keeps`, the axes stay whatever the plan says.
template <class Fn, bool Keeps = false, class E, class Plan>
auto reduced_by(const Plan& plan, E&& tree) {
  const auto& sizes = plan.template sizes_if<Keeps>();
  if constexpr (WithFacts<Plan>) {
    using Op = op::Known<op::Reduce<Fn>, Plan::template facts_if<Keeps>()>;
    return make_node<ValueOf<E>>(plan.name, Op{{{}, plan.axes}, {}}, sizes, std::forward<E>(tree));
  } else {
    return reduced<Fn>(plan.name, std::forward<E>(tree), plan.axes, sizes);
  }
}

}  // namespace detail
}  // namespace pleat
