#pragma once

#include <pleat/ops/arithmetic.hpp>
#include <pleat/ops/stage.hpp>
#include <tuple>

namespace pleat {
namespace detail {

template <class T, class Operation, class... Fs>
auto apply_vector_code(Operation operation, Fs&&... arguments) {
  return detail::pointwise<fn::VectorMap<Operation>, T>(state_of(std::move(operation)),
                                                        std::forward<Fs>(arguments)...);
}

/// An argument as the user's `derivative` gets it: a value of the enclosing differentiation.
template <class Trace, class F>
auto as_outer(const F& argument) {
  return detail::with_operands<typename F::Known>(argument, argument.shape,
                                                  Retrace<typename Trace::Outer, false>{});
}

template <class Sum, class Slopes>
auto slope_nodes(const Slopes& slopes) {
  if constexpr (Argument<Slopes>) {
    return std::array{node_as<Sum>(slopes)};
  } else {
    return std::apply([](const auto&... each) { return std::array{node_as<Sum>(each)...}; },
                      slopes);
  }
}

template <class Operation, class Trace, class... Fs>
concept GivesSlopes = Trace::depth > 0 && Trace::order > 0 &&
                      requires(const Operation& operation, const Fs&... arguments) {
                        operation.derivative(as_outer<Trace>(shared(arguments))...);
                      };

/// The user's derivative is any expression, and no term; so it is built beside the value.
template <class T, class Operation, class... Fs>
auto apply_with_slopes(const Operation& operation, const Fs&... arguments) {
  using Trace = Innermost<typename Fs::Trace...>;
  const auto value = apply_vector_code<T>(operation, arguments...);
  using Value = std::remove_const_t<decltype(value)>;
  return read_of<T, typename Value::Known, TallyOf<counts_of<Value>>>(
      value.shape,
      Upstream<Trace>{nodes::with_slopes(
          final_node_of(value), std::array{node_of(arguments)...},
          slope_nodes<AccumulatorOf<T>>(operation.derivative(as_outer<Trace>(arguments)...)))});
}

}  // namespace detail

/// Applies the user's Highway code inside the loop. The arguments broadcast, and promote to one
/// real type, which is the result's too.
template <std::copy_constructible Operation, class... Xs>
  requires detail::Arguments<Xs...>
auto vector_map(Operation operation, Xs&&... xs) {
  using T = detail::Common<Xs...>;
  constexpr bool is_real = detail::Integer<T> || detail::Floating<T>;
  constexpr bool has_code = detail::baseline::has_vector_code<Operation>;
  static_assert(is_real, "pleat: vector_map needs integer or floating elements");
  static_assert(
      has_code,
      "pleat: vector_map needs a VectorCode for its operation, read by <pleat/each_target.inl>");
  using Trace = detail::Innermost<typename detail::FormulaAs<T, Xs>::Trace...>;
  if constexpr (!is_real || !has_code) {
    return detail::literal_of(T{}, Shape<detail::highest<detail::FormulaAs<T, Xs>::rank...>>{});
  } else if constexpr (detail::Floating<T> &&
                       detail::GivesSlopes<Operation, Trace, detail::FormulaAs<T, Xs>...>) {
    return detail::apply_with_slopes<T>(operation, detail::shared(detail::as<T>(xs))...);
  } else {
    return detail::apply_vector_code<T>(std::move(operation),
                                        detail::as<T>(std::forward<Xs>(xs))...);
  }
}

}  // namespace pleat
