#pragma once

// Words in which each result follows from the one before, and the user's own work on whole lines.

#include <pleat/array/tensor.hpp>
#include <pleat/core/deferred.hpp>
#include <pleat/graph/lines.hpp>
#include <pleat/ops/maths.hpp>
#include <pleat/ops/stage.hpp>
#include <vector>

namespace pleat {
namespace detail {

/// Scans in an accumulator type, and gives `T`.
template <class T, class E, class Dim>
auto scanned(Scan kind, const E& e, Dim dim) {
  using State = AccumulatorOf<T>;
  if constexpr (IndexConstant<Dim>) known_axis<Dim, E::rank>();
  return pleat::cast<T>(
      detail::with_extents_of<FormulaOf<E>>(read_stage<State, E::rank, along_lines<E>, E>(
          nodes::scan(kind, detail::node_as<State>(e), AnyInteger(dim)))));
}

template <class T>
concept Coefficient = Element<T> && !Complex<T>;

template <class R>
concept Coefficients =
    (Expression<R> && Coefficient<ValueOf<R>>) || Coefficient<std::ranges::range_value_t<const R>>;

template <class R>
std::vector<double> as_doubles(const R& range) {
  static_assert(
      !Expression<R> || requires { requires R::rank == 1; },
      "pleat: the coefficients must have one axis");
  if constexpr (!std::ranges::range<const R>) {
    return as_doubles(Tensor(range));
  } else {
    Deferred<std::vector<double>, R> all;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): the range may have no size.
    for (const auto& each : range) all.push_back(static_cast<double>(each));
    return all;
  }
}

template <class F, class T>
void call_on_line(const void* function, const void* line, std::size_t length, void* results,
                  std::size_t count) {
  (*static_cast<const F*>(function))(std::span(static_cast<const T*>(line), length),
                                     std::span(static_cast<T*>(results), count));
}

namespace types {

struct RunningProduct {
  template <Expression E, IndexLike Dim>
  auto operator()(const E& e, Dim dim) const {
    return detail::scanned<SumOf<ValueOf<E>>>(Scan::product, e, dim);
  }
};

struct RunningExtreme {
  template <Expression E, IndexLike Dim>
  auto operator()(const E& e, Dim dim) const {
    static_assert(!Complex<ValueOf<E>>, "pleat: complex numbers have no order");
    return detail::scanned<ValueOf<E>>(kind, e, dim);
  }

  Scan kind;
};

struct Recurrence {
  template <Argument A, Expression B>
  auto operator()(const A& a, const B& b, AnyInteger dim) const {
    static_assert(B::rank >= 1, "pleat: recurrence needs at least one axis");
    using T = InexactOf<Common<A, B>>;
    using State = AccumulatorOf<T>;
    return pleat::cast<T>(read_stage<State, B::rank, along_lines<B>, FormulaAs<State, A>, B>(
        nodes::recurrence(detail::node_as<State>(a), detail::node_as<State>(b), dim)));
  }
};

struct LinearFilter {
  template <Coefficients B = std::initializer_list<double>,
            Coefficients A = std::initializer_list<double>, Expression E>
  auto operator()(const B& b, const A& a, const E& x, AnyInteger dim = -1) const {
    static_assert(E::rank >= 1, "pleat: lfilter needs at least one axis");
    using T = InexactOf<ValueOf<E>>;
    using State = AccumulatorOf<T>;
    if constexpr (Complex<T>) {
      const auto values = detail::shared(detail::formula_of(x));
      return pleat::complex((*this)(b, a, pleat::real(values), dim),
                            (*this)(b, a, pleat::imag(values), dim));
    } else {
      return pleat::cast<T>(read_stage<State, E::rank, along_lines<E>, E>(nodes::lfilter(
          detail::as_doubles(b), detail::as_doubles(a), detail::node_as<State>(x), dim)));
    }
  }
};

struct MapLines {
  template <class F, Expression E, IndexLike... Length>
    requires(sizeof...(Length) <= 1 &&
             std::invocable<const F&, std::span<const ValueOf<E>>, std::span<ValueOf<E>>>)
  auto operator()(F function, const E& e, AnyInteger dim, Length... length) const {
    static_assert(E::rank >= 1, "pleat: map_lines needs at least one axis");
    static_assert(!Traced<E>, "pleat: map_lines has no gradient; use detach");
    using T = ValueOf<E>;
    const Shape<sizeof...(Length)> results{AnyInteger(length)...};
    return read_stage<T, E::rank, along_lines<E>, E>(
        nodes::map_lines(call_on_line<F, T>, std::make_shared<F>(std::move(function)),
                         detail::node_as<T>(e), dim, results));
  }
};

}  // namespace types
}  // namespace detail

template <Expression E, detail::IndexLike Dim>
auto cumsum(const E& e, Dim dim) {
  return detail::scanned<detail::SumOf<detail::ValueOf<E>>>(detail::Scan::sum, e, dim);
}

/// These three take `(e, dim)`.
inline constexpr detail::RunningProduct cumprod;
inline constexpr detail::RunningExtreme cummax{detail::Scan::maximum};
inline constexpr detail::RunningExtreme cummin{detail::Scan::minimum};

/// `recurrence(a, b, dim)` is `h[t] = a[t] * h[t - 1] + b[t]`, from 0. `a` broadcasts to `b`.
inline constexpr detail::Recurrence recurrence;

/// `lfilter(b, a, x, dim = -1)` is SciPy's. `b` and `a` are lists or ranges, and are copied now.
inline constexpr detail::LinearFilter lfilter;

/// `map_lines(f, e, dim[, length])` calls `f(line, results)` on each line, with two spans.
inline constexpr detail::MapLines map_lines;

}  // namespace pleat
