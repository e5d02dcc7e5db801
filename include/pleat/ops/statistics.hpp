#pragma once

// Reductions that are compositions of the plain ones, and take the same options.

#include <pleat/ops/elementary.hpp>
#include <pleat/ops/reductions.hpp>

namespace pleat {
namespace detail {

/// A value that was reduced with its axes kept, in the sizes that `plan` asks for.
template <class Plan, class F>
auto in_sizes_of(const Plan& plan, const F& kept) {
  return detail::push_reshape(plan.name, kept, plan.sizes);
}

/// What to take from each value, so that no `exp` of one overflows.
template <class Plan, class F>
auto shift_for_exp(const Plan& plan, const F& values) {
  return detail::elementwise<fn::NanToNum, ValueOf<F>>(
      reduced_by<fn::Maximum, true>(plan, detail::detached(values)), 0, 0, 0);
}

template <class E, class Value>
auto without_nan(const E& e, Value replacement) {
  return detail::elementwise<fn::ReplaceNan, ValueOf<E>>(e, replacement);
}

/// How many of the values are not NaN, as real numbers of their precision.
template <bool Keeps = false, class Plan, class F>
auto count_numbers(const Plan& plan, const F& values) {
  return reduced_by<fn::Add, Keeps>(
      plan, pleat::cast<RealOf<ValueOf<F>>>(!pleat::isnan(detail::detached(values))));
}

/// A power of two that keeps the squares of `double`s of these sizes in range, and adds no
/// rounding.
template <class Plan, class F>
auto scale_for_squares(const Plan& plan, const F& magnitudes) {
  const auto top = reduced_by<fn::Maximum, true>(plan, detail::detached(magnitudes));
  const auto one = literal_of(1.0, top.sizes());
  return shared(pleat::where(top > 0x1p400, 0x1p-700, pleat::where(top < 0x1p-400, 0x1p700, one)));
}

namespace types {

struct LogSumExp {
  template <class E, class Plan>
  static auto of(const E& e, const Plan& plan) {
    static_assert(!Complex<ValueOf<E>>, "pleat: logsumexp needs real numbers");
    using T = RealOf<InexactOf<ValueOf<E>>>;
    const auto values = shared(as<AccumulatorOf<T>>(e));
    const auto shift = shift_for_exp(plan, values);
    return pleat::cast<T>(pleat::log(reduced_by<fn::Add>(plan, pleat::exp(values - shift))) +
                          in_sizes_of(plan, shift));
  }
};

struct EuclideanNorm {
  template <class E, class Plan>
  static auto of(const E& e, const Plan& plan) {
    check_inexact<ValueOf<E>>();
    if constexpr (Complex<ValueOf<E>>) {
      return of(pleat::abs(e), plan);
    } else if constexpr (std::same_as<ValueOf<E>, double>) {
      const auto values = shared(detail::formula_of(e));
      const auto scale = scale_for_squares(plan, pleat::abs(values));
      return root_of_squares(values * scale, plan) / in_sizes_of(plan, scale);
    } else {
      return pleat::cast<ValueOf<E>>(root_of_squares(as<double>(e), plan));
    }
  }

 private:
  template <class F, class Plan>
  static auto root_of_squares(const F& values, const Plan& plan) {
    // `relu` gives the zero vector a gradient of zero.
    return pleat::sqrt(pleat::relu(reduced_by<fn::Add>(plan, pleat::square(values))));
  }
};

struct NonzeroCount {
  template <class E, class Plan>
  static auto of(const E& e, const Plan& plan) {
    return Total::of(as<bool>(e), plan);
  }
};

struct NanSum {
  template <class E, class Plan>
  static auto of(const E& e, const Plan& plan) {
    if constexpr (Inexact<ValueOf<E>>) {
      return Total::of(without_nan(e, 0), plan);
    } else {
      return Total::of(e, plan);
    }
  }
};

struct NanMean {
  template <class E, class Plan>
  static auto of(const E& e, const Plan& plan) {
    check_inexact<ValueOf<E>>();
    using T = InexactOf<ValueOf<E>>;
    const auto values = as<AccumulatorOf<T>>(shared(detail::formula_of(e)));
    return pleat::cast<T>(NanSum::of(values, plan) / count_numbers(plan, values));
  }
};

template <class Fn>
struct NanExtreme {
  template <class E, class Plan>
  static auto of(const E& e, const Plan& plan) {
    if constexpr (Floating<ValueOf<E>>) {
      using T = AccumulatorOf<ValueOf<E>>;
      const auto values = as<T>(shared(detail::formula_of(e)));
      const auto extreme = Extreme<Fn>::of(without_nan(values, identity_of<Fn, T>), plan);
      const auto count = count_numbers(plan, values);
      // An infinite extreme ties with the stand-ins for NaN. This gives back their share of the
      // gradient, and changes no value.
      const auto gain = pleat::where(extreme == identity_of<Fn, T>, plan.reduced.count / count, 1);
      return pleat::cast<ValueOf<E>>(
          pleat::where(count > 0, extreme * gain, std::numeric_limits<T>::quiet_NaN()));
    } else {
      return Extreme<Fn>::of(e, plan);
    }
  }
};

template <bool Root>
struct NanVariance {
  template <class E, class Plan>
  static auto of(const E& e, const Plan& plan) {
    check_inexact<ValueOf<E>>();
    using T = InexactOf<ValueOf<E>>;
    const auto values = as<Promoted<T, double>>(shared(detail::formula_of(e)));
    if constexpr (std::same_as<RealOf<T>, double>) {
      const auto scale = scale_for_squares(plan, without_nan(pleat::abs(values), 0));
      const auto unit = in_sizes_of(plan, scale);
      const auto spread = spread_of<T>(shared(values * scale), plan) / unit;
      if constexpr (Root) {
        return spread;
      } else {
        return spread / unit;
      }
    } else {
      return spread_of<T>(values, plan);
    }
  }

 private:
  template <class T, class F, class Plan>
  static auto spread_of(const F& values, const Plan& plan) {
    const auto count = count_numbers<true>(plan, values);
    const auto mean = reduced_by<fn::Add, true>(plan, without_nan(values, 0)) / count;
    const auto deviations = pleat::where(pleat::isnan(values), 0, values - mean);
    const auto counts = in_sizes_of(plan, count);
    const auto variance =
        sum_of_squares<T>(deviations, counts, plan) / pleat::relu(counts - plan.correction);
    // `relu` gives equal values a gradient of zero.
    if constexpr (Root) {
      return pleat::cast<RealOf<T>>(pleat::sqrt(pleat::relu(variance)));
    } else {
      return pleat::cast<RealOf<T>>(variance);
    }
  }

  template <class T, class F, class G, class Plan>
  static auto sum_of_squares(const F& deviations, const G& counts, const Plan& plan) {
    const auto squares = reduced_by<fn::Add>(plan, pleat::square(size_of(deviations)));
    if constexpr (std::same_as<RealOf<T>, double>) {
      // Takes out what the rounding of the mean has added.
      const auto drift = size_of(reduced_by<fn::Add>(plan, detail::detached(deviations)));
      return pleat::relu(squares - pleat::square(drift) / counts);
    } else {
      return squares;
    }
  }

  /// Up to its sign.
  template <class F>
  static auto size_of(const F& values) {
    if constexpr (Complex<ValueOf<F>>) {
      return pleat::abs(values);
    } else {
      return values;
    }
  }
};

/// Calls `Rule::of` with a checked plan.
template <class Rule, bool Corrects = false>
struct ComposedReduction {
  template <Expression E, class... Options>
    requires((Corrects ? VarianceOption<Options> : ReductionOption<Options>) && ...)
  auto operator()(const E& e, const Options&... options) const {
    return Rule::of(e, plan_reduction(name, e, options...));
  }

  template <Expression E, std::size_t M, class... Options>
  auto operator()(const E& e, const BracedList<M>& dims, const Options&... options) const {
    return (*this)(e, to_shape(dims), options...);
  }

  const char* name;
};

}  // namespace types
}  // namespace detail

/// `log(sum(exp(e)))`, without overflow.
inline constexpr detail::ComposedReduction<detail::LogSumExp> logsumexp{"logsumexp"};
/// The Euclidean norm. It overflows only where the result does.
inline constexpr detail::ComposedReduction<detail::EuclideanNorm> norm{"norm"};
inline constexpr detail::ComposedReduction<detail::NonzeroCount> count_nonzero{"count_nonzero"};

/// These skip NaN. Where all are NaN, the sum is 0 and the others are NaN.
inline constexpr detail::ComposedReduction<detail::NanSum> nansum{"nansum"};
inline constexpr detail::ComposedReduction<detail::NanMean> nanmean{"nanmean"};
inline constexpr detail::ComposedReduction<detail::NanExtreme<detail::fn::Minimum>> nanmin{
    "nanmin"};
inline constexpr detail::ComposedReduction<detail::NanExtreme<detail::fn::Maximum>> nanmax{
    "nanmax"};
inline constexpr detail::ComposedReduction<detail::NanVariance<false>, true> nanvar{"nanvar"};
inline constexpr detail::ComposedReduction<detail::NanVariance<true>, true> nanstddev{"nanstddev"};

}  // namespace pleat
