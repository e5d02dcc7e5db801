#pragma once

// Measures the error of a maths function against `long double`.

#include "support/testing.hpp"

namespace testing {

using Exact = long double;
using Reals = std::tuple<float, double>;

/// Values of every magnitude, dense ones around zero and the multiples of pi / 2, and the special
/// ones.
template <class T>
pl::Tensor<T, 1> arguments(unsigned seed) {
  using Limits = std::numeric_limits<T>;
  Random random(seed);
  std::vector<T> values;
  for (int i = 0; i != 40000; ++i) {
    const double fraction = random.real() + random.real() * 0x1p-31;
    const auto exponent = static_cast<int>(
        random.between(Limits::min_exponent - Limits::digits, Limits::max_exponent - 1));
    values.push_back(static_cast<T>(std::ldexp(fraction, exponent)));
    values.push_back(static_cast<T>(fraction * 8));
    values.push_back(static_cast<T>(fraction * Limits::max_exponent));
    values.push_back(static_cast<T>(i * 1.5707963267948966));
  }
  const std::array<T, 10> special{0,
                                  0.5,
                                  1,
                                  2,
                                  3,
                                  2.5,
                                  Limits::max(),
                                  Limits::denorm_min(),
                                  Limits::infinity(),
                                  Limits::quiet_NaN()};
  for (std::size_t i = 0; i != 400; ++i) {
    const std::size_t choice = seed == 1 ? i % 20 : i / 20;
    values.push_back(choice < 10 ? special[choice] : -special[choice - 10]);
  }
  return {{values.size()}, values};
}

template <class T>
Exact ulps(T actual, Exact exact) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(actual))
    return std::isnan(exact) == std::isnan(actual) ? 0 : 1e30;
  if (actual == static_cast<T>(exact) && std::isinf(actual)) return 0;
  const int exponent =
      std::clamp(std::ilogb(exact), Limits::min_exponent - 1, Limits::max_exponent - 1);
  return std::abs(actual - exact) / std::ldexp(Exact{1}, exponent + 1 - Limits::digits);
}

template <class T, class E>
void check_bound(const char* name, double bound, const E& e,
                 const std::function<Exact(Exact, Exact)>& exact, const pl::Tensor<T, 1>& x,
                 const pl::Tensor<T, 1>& y) {
  std::vector<Exact> expected;
  for (Index i = 0; i != x.numel(); ++i) expected.push_back(exact(x(i), y(i)));
  on_every_target([&] {
    const pl::Tensor result = e;
    Exact worst = 0;
    Index where = 0;
    for (Index i = 0; i != x.numel(); ++i) {
      const Exact error = ulps(result(i), expected[static_cast<std::size_t>(i)]);
      if (error > worst) std::tie(worst, where) = std::pair(error, i);
    }
    BOOST_TEST_MESSAGE(name << " " << typeid(T).name() << " " << pl::explain(e).target << ": "
                            << worst << " ULP");
    BOOST_TEST(worst <= bound,
               name << " is off by " << worst << " ULP at " << x(where) << ", " << y(where));
    BOOST_TEST(pl::explain(e).vectorized);
  });
}

}  // namespace testing
