#pragma once

// The arguments that reductions share: axes, `keepdim` and `correction`.

#include <pleat/constants/reductions.hpp>
#include <pleat/ops/stage.hpp>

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

template <class Option>
constexpr Shape<axes_in<Option>> dims_in([[maybe_unused]] const Option& option) {
  if constexpr (IndexArgument<Option>) {
    return {AnyInteger(option)};
  } else if constexpr (axes_in<Option> == 0) {
    return {};
  } else if constexpr (is_tuple<Option>) {
    return to_shape(option);
  } else {
    return option;
  }
}

/// Whether the type of an option says all that it says of the axes.
template <class Option>
inline constexpr bool is_settled = axes_in<Option> == 0 || IndexConstant<Option>;
template <IndexArgument... Is>
inline constexpr bool is_settled<hana::tuple<Is...>> = (IndexConstant<Is> && ...);

template <class Option>
inline constexpr Shape<axes_in<Option>> settled_dims = dims_in(Option{});
template <>
inline constexpr Shape<0> settled_dims<correction>{};

constexpr double correction_in(const auto& /*option*/, double otherwise) { return otherwise; }
constexpr double correction_in(correction given, double /*otherwise*/) { return given.value; }

/// A checked reduction to rank `M`. `Known` has its `KnownFold`, if its axes are constants.
template <std::size_t M, class Known>
struct Reduction : Known {
  const char* name;
  ReducedAxes reduced;
  Shape<M> sizes;
  double correction = 1;
};

/// With no axes named, all are reduced.
template <class E, VarianceOption... Options>
auto plan_reduction(const char* name, const E& e, const Options&... options) {
  constexpr std::size_t from = E::rank;
  constexpr std::size_t named = (axes_in<Options> + ... + 0);
  static_assert((0 + ... + (AxesOption<Options> ? 1 : 0)) <= 1,
                "pleat: several axes go in braces, as in sum({0, 1})");
  static_assert(named <= from || named == 1,
                "pleat: there are more axes to reduce than the expression has");
  constexpr bool keeps = (std::same_as<Options, KeepDim> || ...);
  constexpr std::size_t to = keeps ? from : named == 0 || named > from ? 0 : from - named;
  constexpr bool has_constant =
      HasFacts<E> || ((IndexConstant<Options> || is_tuple<Options>) || ...);

  auto plan = [] {
    if constexpr (has_constant && (is_settled<Options> && ...) && named <= from) {
      constexpr auto dims = concat(Shape<0>{}, settled_dims<Options>...);
      return Reduction<to, decltype(known_fold<to, known_extents<E>, dims>())>{};
    } else {
      return Reduction<to, NoFacts>{};
    }
  }();
  plan.name = name;
  ((plan.correction = correction_in(options, plan.correction)), ...);
  if constexpr (WithFacts<decltype(plan)> && all_known(known_extents<E>)) {
    plan.reduced = plan.facts.reduced;
    plan.sizes = plan.facts.extents;
  } else {
    plan.reduced =
        run_reduce_sizes(name, e.sizes(), concat(Shape<0>{}, dims_in(options)...), plan.sizes);
  }
  return plan;
}

template <bool First>
constexpr auto either(const auto& first, const auto& second) {
  if constexpr (First) {
    return first;
  } else {
    return second;
  }
}

/// Folds a formula of an accumulator type. With `Keeps`, the axes stay whatever the plan says.
template <class Fn, bool Keeps = false, class F, class Plan>
auto reduced_by(const Plan& plan, const F& formula) {
  const AxisSet axes = plan.reduced.axes;
  const auto sizes = either<Keeps>(collapse(formula.shape, axes), plan.sizes);
  if constexpr (WithFacts<Plan>) {
    constexpr auto& known = Plan::facts;
    constexpr auto extents = either<Keeps>(known.kept, known.extents);
    if constexpr (Small<F>) {
      return detail::nested<TallyOf<fold_counts<Fn, F>>, Fn, known.reduced.axes, extents>(formula);
    } else {
      return detail::with_extents<extents>(detail::reduced<Fn>(plan.name, formula, axes, sizes));
    }
  } else {
    return detail::reduced<Fn>(plan.name, formula, axes, sizes);
  }
}

/// The formula that reads a statistic of `F`, a formula of an accumulator type.
template <class T, class Trace, class F, class Plan>
auto summarized(const Plan& plan, const Handle& values, Statistic statistic) {
  constexpr Counts counts = counts_of<F> + Counts{0, 1, 1};
  auto summary = read_node<T, std::tuple_size_v<decltype(plan.sizes)>, Trace, TallyOf<counts>>(
      nodes::summarize(plan.name, values, statistic, plan.reduced.axes, plan.sizes,
                       plan.correction));
  if constexpr (WithFacts<Plan>) {
    return with_extents<Plan::facts.extents>(std::move(summary));
  } else {
    return summary;
  }
}

}  // namespace detail
}  // namespace pleat
