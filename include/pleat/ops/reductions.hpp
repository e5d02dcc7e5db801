#pragma once

// Each reduction takes no axes, one, or a list; then, optionally, `keepdim`.

#include <pleat/ops/maths.hpp>
#include <pleat/ops/reduction_options.hpp>

namespace pleat {
namespace detail {

/// An extreme of short integers needs no more bits than they have.
template <class Fn, class T>
using FoldedAs =
    std::conditional_t<OneOf<Fn, fn::Maximum, fn::Minimum> && !Inexact<T> && sizeof(T) < 4,
                       std::conditional_t<Boolean<T>, std::uint8_t, T>, AccumulatorOf<T>>;

/// Folds in an accumulator type, and gives `T`.
template <class Fn, class T, class E, class Plan>
auto fold_as(E&& e, const Plan& plan) {
  return pleat::cast<T>(reduced_by<Fn>(plan, as<FoldedAs<Fn, T>>(std::forward<E>(e))));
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
    return fold_as<Fn, bool>(as<bool>(std::forward<E>(e)), plan);
  }
};

/// Whether a reduction of `E` stays in the type, to be inlined.
template <class E, class Plan>
concept StaysSmall = WithFacts<Plan> && Small<FormulaOf<E>>;

template <bool Root>
struct Variance {
  template <class E, class Plan>
  static auto of(E&& e, const Plan& plan) {
    check_inexact<ValueOf<E>>();
    using T = InexactOf<ValueOf<E>>;
    if constexpr (Complex<T>) {
      const auto values = shared(as<T>(std::forward<E>(e)));
      return of_parts(of(pleat::real(values), plan), of(pleat::imag(values), plan));
    } else if constexpr (StaysSmall<E, Plan>) {
      return of_small(shared(as<T>(std::forward<E>(e))), plan);
    } else {
      using Sum = AccumulatorOf<T>;
      return pleat::cast<T>(summarized<Sum, TraceOf<E>, FormulaAs<Sum, std::remove_cvref_t<E>>>(
          plan, node_as<Sum>(e), Root ? Statistic::deviation : Statistic::variance));
    }
  }

 private:
  template <class A, class B>
  static auto of_parts(const A& real, const B& imag) {
    if constexpr (Root) {
      return pleat::abs(pleat::complex(real, imag));
    } else {
      return real + imag;
    }
  }

  template <class F, class Plan>
  static auto of_small(const F& values, const Plan& plan) {
    if constexpr (std::same_as<ValueOf<F>, double>) {
      const auto deviations = deviations_of(values * scale_of<true>(values, plan), plan);
      // Takes out what the rounding of the mean has added.
      const auto result = from_squares(
          reduced_by<fn::Add>(plan, pleat::square(deviations)) -
              pleat::square(reduced_by<fn::Add>(plan, deviations)) / plan.reduced.count,
          plan);
      const auto scale = scale_of<false>(values, plan);
      if constexpr (Root) {
        return result / scale;
      } else {
        return result / scale / scale;
      }
    } else {
      const auto squares = pleat::square(deviations_of(as<double>(values), plan));
      return pleat::cast<ValueOf<F>>(from_squares(reduced_by<fn::Add>(plan, squares), plan));
    }
  }

  /// A power of two that keeps the squares of `double`s in range.
  template <bool Keeps, class F, class Plan>
  static auto scale_of(const F& values, const Plan& plan) {
    const auto top = reduced_by<fn::Maximum, Keeps>(plan, pleat::abs(values));
    return pleat::where(top > 0x1p400, 0x1p-600, pleat::cast<double>(top < 0x1p-400) * 0x1p600 + 1);
  }

  template <class F, class Plan>
  static auto deviations_of(const F& values, const Plan& plan) {
    return values - reduced_by<fn::Add, true>(plan, values) / plan.reduced.count;
  }

  /// `relu` gives constant data a gradient of 0.
  template <class F, class Plan>
  static auto from_squares(const F& squares, const Plan& plan) {
    const double freedom = static_cast<double>(plan.reduced.count) - plan.correction;
    const auto variance = pleat::relu(squares) / (freedom > 0 ? freedom : 0.0);
    if constexpr (Root) {
      return pleat::sqrt(variance);
    } else {
      return variance;
    }
  }
};

struct Softmax {
  template <class E, class Plan>
  static auto of(E&& e, const Plan& plan) {
    using T = ValueOf<E>;
    using Sum = AccumulatorOf<RealOf<InexactOf<T>>>;
    static_assert(Floating<T>, "pleat: softmax needs floating elements");
    if constexpr (StaysSmall<E, Plan>) {
      const auto values = shared(as<Sum>(std::forward<E>(e)));
      const auto weights = shared(pleat::exp(values - reduced_by<fn::Maximum, true>(plan, values)));
      return pleat::cast<T>(weights / reduced_by<fn::Add, true>(plan, weights));
    } else {
      using Plain = std::remove_cvref_t<E>;
      return pleat::cast<T>(with_extents_of<FormulaOf<E>>(
          read_stage<Sum, Plain::rank, Counts{0, 2, 4, Plain::rank}, Plain>(
              nodes::softmax(node_as<Sum>(e), plan.reduced.axes))));
    }
  }
};

template <Expression E, class... Options>
auto locate(const char* name, Statistic extreme, const E& e, const Options&... options) {
  const auto plan = plan_reduction(name, e, options...);
  check_has_extreme(e, plan);
  using T = AccumulatorOf<RealOf<ValueOf<E>>>;
  return summarized<Index, Untraced, FormulaAs<T, E>>(plan, nodes::detach(final_node_of(as<T>(e))),
                                                      extreme);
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
  return detail::locate("argmax", detail::Statistic::first_maximum, e, options...);
}

template <Expression E, detail::LocateOption... Options>
auto argmin(E&& e, const Options&... options) {
  return detail::locate("argmin", detail::Statistic::first_minimum, e, options...);
}

}  // namespace pleat
