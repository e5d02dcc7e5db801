#pragma once

// Lazy arrays whose elements follow from their positions.

#include <pleat/graph/generators.hpp>
#include <pleat/ops/arithmetic.hpp>
#include <pleat/ops/generators.hpp>
#include <pleat/ops/moves.hpp>

namespace pleat {
namespace detail {

template <class T>
concept RealNumber = Integer<T> || Floating<T>;

template <class T>
using WidestOf = std::conditional_t<Complex<T>, std::complex<double>, double>;

}  // namespace detail

/// From `start` up to `stop`, which is left out. By default it holds `Index`es if all three are
/// integers, and otherwise `float`s.
template <class T = void, detail::RealNumber A, detail::RealNumber B, detail::RealNumber Step = int>
  requires(std::is_void_v<T> || Element<T>)
auto arange(A start, B stop, Step step = 1) {
  constexpr bool is_whole = detail::Integer<A> && detail::Integer<B> && detail::Integer<Step>;
  using Exact = std::conditional_t<is_whole, Index, double>;
  using Given = std::conditional_t<is_whole, detail::AnyInteger, double>;
  const auto first = static_cast<Exact>(static_cast<Given>(start));
  const auto stride = static_cast<Exact>(static_cast<Given>(step));
  const Index count =
      detail::count_steps(first, static_cast<Exact>(static_cast<Given>(stop)), stride);
  using Default = std::conditional_t<is_whole, Index, float>;
  return pleat::cast<std::conditional_t<std::is_void_v<T>, Default, T>>(
      arange<Exact>(count) * stride + first);
}

/// `count` evenly spaced values. Each is found from the nearer end, so both ends are exact.
template <Element T = float>
auto linspace(detail::WidestOf<T> first, detail::WidestOf<T> last, detail::AnyInteger count) {
  detail::require_at_least("linspace", "the count", count.value, 0);
  if constexpr (detail::Integer<T>) {
    for (const double end : {first, last}) detail::fitted<T>("linspace", std::trunc(end));
  }
  const auto steps = static_cast<double>(detail::greatest(count - 1, 1));
  // Where the distance between the ends overflows, half of it does not.
  const double parts = std::abs(last - first) > std::numeric_limits<double>::max() ? 2 : 1;
  const auto part = (last / parts - first / parts) / steps;
  const auto i = arange<detail::RealOf<detail::WidestOf<T>>>(count) * parts;
  return pleat::cast<T>(
      pleat::where(i < steps * parts / 2, first + i * part, last + (i - steps * parts) * part));
}

/// Ones on the diagonal.
template <Element T = float>
auto eye(detail::AnyInteger rows, detail::AnyInteger columns) {
  using Position = detail::IndexAfter<T>;
  detail::check_array("eye", Shape<2>{rows, columns}, detail::bytes_of<T>);
  return pleat::cast<T>(pleat::unsqueeze(arange<Position>(rows), 1) == arange<Position>(columns));
}

template <Element T = float>
auto eye(detail::AnyInteger size) {
  return eye<T>(size, size);
}

}  // namespace pleat
