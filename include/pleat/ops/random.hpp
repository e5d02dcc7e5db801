#pragma once

// Lazy random numbers. An element depends on the seed and on its row-major position alone.

#include <pleat/graph/generators.hpp>
#include <pleat/ops/integer_operators.hpp>
#include <pleat/ops/stage.hpp>

namespace pleat {
namespace detail {

template <class Word, std::size_t N>
auto random_words(const char* operation, const Shape<N>& sizes, RandomStream stream) {
  return read_stage<Word, N, moving<N>>(
      nodes::random_words(operation, element_type<Word>, sizes, stream));
}

/// Uniform in [0, 1), in steps that a `T` holds exactly.
template <class T, std::size_t N>
auto random_fractions(const char* operation, const Shape<N>& sizes, RandomStream stream) {
  using Real = AccumulatorOf<T>;
  constexpr int digits = digits_of<T>;
  const auto words = random_words<UnsignedOfSize<sizeof(Real)>>(operation, sizes, stream);
  const auto whole =
      pleat::cast<SignedOfSize<sizeof(Real)>>(words >> (8 * bytes_of<Real> - digits));
  return pleat::cast<Real>(whole) * (1 / static_cast<double>(Index{1} << digits));
}

}  // namespace detail

/// Uniform in [0, 1).
template <Element T = float, std::size_t N = 0>
auto rand(const Shape<N>& sizes, std::uint64_t seed) {
  static_assert(detail::Inexact<T>, "pleat: rand needs floating or complex elements; use randint");
  using Real = detail::RealOf<detail::InexactOf<T>>;
  auto first = detail::random_fractions<Real>("rand", sizes, {seed, 0});
  if constexpr (detail::Complex<T>) {
    return pleat::complex(first, detail::random_fractions<Real>("rand", sizes, {seed, 1}));
  } else {
    return pleat::cast<Real>(std::move(first));
  }
}

/// Normal, with mean 0 and variance 1, by the method of Box and Muller.
template <Element T = float, std::size_t N = 0>
auto randn(const Shape<N>& sizes, std::uint64_t seed) {
  static_assert(detail::Inexact<T>, "pleat: randn needs floating or complex elements");
  using Real = detail::AccumulatorOf<detail::RealOf<detail::InexactOf<T>>>;
  const auto log = pleat::log(1 - detail::random_fractions<Real>("randn", sizes, {seed, 2}));
  const auto turn = detail::random_fractions<Real>("randn", sizes, {seed, 3}) * 6.283185307179586;
  if constexpr (detail::Complex<T>) {
    return pleat::sqrt(-log) * pleat::complex(pleat::cos(turn), pleat::sin(turn));
  } else {
    return pleat::cast<T>(pleat::sqrt(log * -2) * pleat::cos(turn));
  }
}

/// Uniform among the integers from `low` up to `high`, which is left out.
template <Element T = Index, std::size_t N = 0>
auto randint(detail::AnyInteger low, detail::AnyInteger high, const Shape<N>& sizes,
             std::uint64_t seed) {
  static_assert(!detail::Complex<T>, "pleat: randint needs real elements");
  constexpr bool is_floating = detail::Inexact<T>;
  constexpr auto end = detail::WideIndex{1} << detail::digits_of<T>;
  if (low >= high) detail::fail("randint", {"low ", low.value, " is not below high ", high.value});
  if (low < (is_floating || std::is_signed_v<T> ? -end : 0) || high > end + (is_floating ? 1 : 0)) {
    detail::fail("randint",
                 {"the element type does not hold all of [", low.value, ", ", high.value, ")"});
  }
  const auto first = static_cast<std::uint64_t>(low.value);
  const auto offsets = detail::random_words<std::uint64_t>(
      "randint", sizes, {seed, 4, static_cast<std::uint64_t>(high.value) - first});
  return pleat::cast<T>(pleat::cast<Index>(offsets) + low.value);
}

template <Element T = float, std::size_t N>
auto rand(const detail::BracedList<N>& sizes, std::uint64_t seed) {
  return pleat::rand<T>(detail::to_shape(sizes), seed);
}

template <Element T = float, std::size_t N>
auto randn(const detail::BracedList<N>& sizes, std::uint64_t seed) {
  return pleat::randn<T>(detail::to_shape(sizes), seed);
}

template <Element T = Index, std::size_t N>
auto randint(detail::AnyInteger low, detail::AnyInteger high, const detail::BracedList<N>& sizes,
             std::uint64_t seed) {
  return pleat::randint<T>(low, high, detail::to_shape(sizes), seed);
}

}  // namespace pleat
