#pragma once

// Each reduction takes no axes, one, or a list; then, optionally, `keepdim`.

#include <pleat/ops/maths.hpp>
#include <pleat/ops/reduction_options.hpp>

namespace pleat {
namespace detail {

/// Folds in the accumulator type of `T`, and gives `T`.
template <class Fn, class T, class E, class Plan>
auto fold_as(E&& e, const Plan& plan) {
  return pleat::cast<T>(reduced_by<Fn>(plan, as<AccumulatorOf<T>>(std::forward<E>(e))));
}

template <class E, class Plan>
void check_has_extreme(const E& e, const Plan& plan) {
  static_assert(!Complex<ValueOf<E>>, "pleat: complex numbers have no order");
  if (plan.reduced.count == 0)
    fail(plan.name, {"a reduced dim of ", e.sizes(), " is empty, so it has no extreme"});
}

template <class T>
constexpr void check_inexact() {
  constexpr bool is_inexact = Inexact<T>;
  static_assert(is_inexact, "pleat: this needs floating or complex elements; use cast<float>");
}

struct Total {
  template <class E, class Plan>
  static auto of(E&& e, const Plan& plan) {
    return fold_as<fn::Add, SumOf<ValueOf<E>>>(std::forward<E>(e), plan);
  }
};

struct Prod {
  template <class E, class Plan>
  static auto of(E&& e, const Plan& plan) {
    return fold_as<fn::Multiply, SumOf<ValueOf<E>>>(std::forward<E>(e), plan);
  }
};

struct Mean {
  template <class E, class Plan>
  static auto of(E&& e, const Plan& plan) {
    check_inexact<ValueOf<E>>();
    using T = InexactOf<ValueOf<E>>;
    return pleat::cast<T>(fold_as<fn::Add, AccumulatorOf<T>>(std::forward<E>(e), plan) /
                          plan.reduced.count);
  }
};

template <class Fn>
struct Extreme {
  template <class E, class Plan>
  static auto of(E&& e, const Plan& plan) {
    check_has_extreme(e, plan);
    return fold_as<Fn, RealOf<ValueOf<E>>>(std::forward<E>(e), plan);
  }
};

template <class Fn>
struct Quantifier {
  template <class E, class Plan>
  static auto of(E&& e, const Plan& plan) {
    return fold_as<Fn, std::int32_t>(as<bool>(std::forward<E>(e)), plan) > 0;
  }
};

/// Subtracts the mean first, which a single pass over squares would lose to cancellation.
template <bool Root>
struct Variance {
  template <class E, class Plan>
  static auto of(E&& e, const Plan& plan) {
    check_inexact<ValueOf<E>>();
    using T = InexactOf<ValueOf<E>>;
    const auto values = shared(as<AccumulatorOf<T>>(std::forward<E>(e)));
    const auto deviations = values - reduced_by<fn::Add, true>(plan, values) / plan.reduced.count;
    const double freedom = static_cast<double>(plan.reduced.count) - plan.correction;
    const auto variance =
        reduced_by<fn::Add>(plan, squared_size(deviations)) / (freedom > 0 ? freedom : 0.0);
    if constexpr (Root) {
      return pleat::cast<RealOf<T>>(pleat::sqrt(variance));
    } else {
      return pleat::cast<RealOf<T>>(variance);
    }
  }

  template <class E>
  static auto squared_size(const E& e) {
    if constexpr (Complex<ValueOf<E>>) {
      return pleat::square(pleat::real(e)) + pleat::square(pleat::imag(e));
    } else {
      return pleat::square(e);
    }
  }
};

struct Softmax {
  template <class E, class Plan>
  static auto of(E&& e, const Plan& plan) {
    using T = ValueOf<E>;
    static_assert(Floating<T>, "pleat: softmax needs floating elements");
    const auto values = shared(as<AccumulatorOf<RealOf<InexactOf<T>>>>(std::forward<E>(e)));
    const auto peak = reduced_by<fn::Maximum, true>(plan, detached(values));
    const auto weights = shared(pleat::exp(values - peak));
    return pleat::cast<T>(weights / reduced_by<fn::Add, true>(plan, weights));
  }
};

template <class Fn, Expression E, class... Options>
auto locate(const char* name, E&& e, const Options&... options) {
  const auto plan = plan_reduction(name, e, options...);
  check_has_extreme(e, plan);
  using T = AccumulatorOf<RealOf<ValueOf<E>>>;
  constexpr Counts counts = counts_of<FormulaAs<T, std::remove_cvref_t<E>>> + Counts{0, 1, 1};
  auto found = read_node<Index, std::tuple_size_v<decltype(plan.sizes)>, Untraced, TallyOf<counts>>(
      nodes::locate(name, nodes::detach(final_node_of(as<T>(e))), fold_kind<Fn>, plan.reduced.axes,
                    plan.sizes));
  if constexpr (WithFacts<decltype(plan)>) {
    return with_extents<decltype(plan)::facts.extents>(std::move(found));
  } else {
    return found;
  }
}

template <class Option>
concept LocateOption = IndexArgument<Option> || std::same_as<Option, KeepDim>;

}  // namespace detail

// A braced list needs an overload of its own.
#define PLEAT_REDUCTION(name, Option, ...)                                         \
  template <Expression E, detail::Option... Options>                               \
  auto name(E&& e, const Options&... options) {                                    \
    const auto plan = detail::plan_reduction(#name, e, options...);                \
    return __VA_ARGS__::of(std::forward<E>(e), plan);                              \
  }                                                                                \
  template <Expression E, std::size_t M, detail::Option... Options>                \
  auto name(E&& e, const detail::BracedList<M>& dims, const Options&... options) { \
    return pleat::name(std::forward<E>(e), detail::to_shape(dims), options...);    \
  }

PLEAT_REDUCTION(sum, ReductionOption, detail::Total)
PLEAT_REDUCTION(mean, ReductionOption, detail::Mean)
PLEAT_REDUCTION(prod, ReductionOption, detail::Prod)
PLEAT_REDUCTION(amax, ReductionOption, detail::Extreme<detail::fn::Maximum>)
PLEAT_REDUCTION(amin, ReductionOption, detail::Extreme<detail::fn::Minimum>)
PLEAT_REDUCTION(any, ReductionOption, detail::Quantifier<detail::fn::Maximum>)
PLEAT_REDUCTION(all, ReductionOption, detail::Quantifier<detail::fn::Minimum>)
PLEAT_REDUCTION(var, VarianceOption, detail::Variance<false>)
PLEAT_REDUCTION(stddev, VarianceOption, detail::Variance<true>)
PLEAT_REDUCTION(softmax, AxesOption, detail::Softmax)

#undef PLEAT_REDUCTION

/// The index of the first maximum or NaN: along one axis, or in the flattened expression.
template <Expression E, detail::LocateOption... Options>
auto argmax(E&& e, const Options&... options) {
  return detail::locate<detail::fn::Maximum>("argmax", std::forward<E>(e), options...);
}

template <Expression E, detail::LocateOption... Options>
auto argmin(E&& e, const Options&... options) {
  return detail::locate<detail::fn::Minimum>("argmin", std::forward<E>(e), options...);
}

template <Expression E, detail::IndexLike Dim>
auto cumsum(const E& e, Dim dim) {
  using T = detail::SumOf<detail::ValueOf<E>>;
  using Sum = detail::AccumulatorOf<T>;
  if constexpr (detail::IndexConstant<Dim>) detail::known_axis<Dim, E::rank>();
  return pleat::cast<T>(detail::with_extents_of<detail::FormulaOf<E>>(
      detail::read_stage<Sum, E::rank, detail::Counts{0, 0, 1, E::rank}, E>(
          detail::nodes::cumsum(detail::node_as<Sum>(e), detail::AnyInteger(dim)))));
}

}  // namespace pleat
