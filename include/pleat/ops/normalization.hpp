#pragma once

// Words that rescale each value by the others along some axes.

#include <pleat/ops/elementary.hpp>
#include <pleat/ops/reductions.hpp>

namespace pleat {
namespace detail::types {

struct LogSoftmax {
  template <Expression E, AxesOption Axes>
  auto operator()(const E& e, const Axes& dims) const {
    static_assert(Floating<ValueOf<E>>, "pleat: log_softmax needs floating elements");
    using T = RealOf<InexactOf<ValueOf<E>>>;
    const auto plan = plan_reduction("log_softmax", e, dims, keepdim);
    const auto values = shared(as<AccumulatorOf<T>>(e));
    const auto shifted = values - reduced_by<fn::Maximum>(plan, detail::detached(values));
    return pleat::cast<T>(shifted - pleat::log(reduced_by<fn::Add>(plan, pleat::exp(shifted))));
  }

  template <Expression E, std::size_t M>
  auto operator()(const E& e, const BracedList<M>& dims) const {
    return (*this)(e, to_shape(dims));
  }
};

struct LayerNorm {
  template <Expression E, AxesOption Axes>
  auto operator()(const E& e, const Axes& dims, double eps = 1e-5) const {
    static_assert(Floating<ValueOf<E>>, "pleat: layer_norm needs floating elements");
    using T = RealOf<InexactOf<ValueOf<E>>>;
    if (!(eps >= 0)) fail("layer_norm", {"eps must be at least 0"});
    const auto plan = plan_reduction("layer_norm", e, dims, keepdim, correction{0});
    const auto values = shared(as<AccumulatorOf<T>>(e));
    // A second mean takes out the rounding of the first, so constant data give 0.
    // The plain sum could overflow, and so could the variance.
    const double share = 1 / static_cast<double>(greatest(plan.reduced.count, 1));
    const auto centred =
        shared(values - reduced_by<fn::Add>(plan, detail::detached(values) * share));
    const auto spread = pleat::hypot(Variance<true>::of(values, plan), std::sqrt(eps));
    return pleat::cast<T>((centred - Mean::of(centred, plan)) * (1 / spread));
  }

  template <Expression E, std::size_t M>
  auto operator()(const E& e, const BracedList<M>& dims, double eps = 1e-5) const {
    return (*this)(e, to_shape(dims), eps);
  }
};

}  // namespace detail::types

/// `log_softmax(e, dims)`: `log(softmax(e, dims))`, which stays finite where that underflows.
inline constexpr detail::LogSoftmax log_softmax;
/// `layer_norm(e, dims, eps = 1e-5)`: `(e - mean) / sqrt(variance + eps)`, with no weight or bias.
inline constexpr detail::LayerNorm layer_norm;

}  // namespace pleat
