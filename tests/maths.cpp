// The ULP bounds of docs/numerics.md, against `long double`.

#include "support/ulps.hpp"

using namespace testing;

BOOST_AUTO_TEST_CASE_TEMPLATE(maths_functions_keep_their_bounds, T, Reals) {
  const auto x = arguments<T>(1);
  const auto y = arguments<T>(2);
  const auto check = [&](const char* name, double bound, const auto& e,
                         const std::function<Exact(Exact, Exact)>& exact) {
    check_bound(name, bound, e, exact, x, y);
  };
  check("sqrt", 0.501, sqrt(x), [](Exact a, Exact) { return std::sqrt(a); });
  check("rsqrt", 1.5, rsqrt(x), [](Exact a, Exact) { return 1 / std::sqrt(a); });
  check("exp", 1.5, exp(x), [](Exact a, Exact) { return std::exp(a); });
  check("log", 1.5, log(x), [](Exact a, Exact) { return std::log(a); });
  check("sin", 3.5, sin(x), [](Exact a, Exact) { return std::sin(a); });
  check("cos", 3.5, cos(x), [](Exact a, Exact) { return std::cos(a); });
  check("tanh", 3.5, tanh(x), [](Exact a, Exact) { return std::tanh(a); });
  check("erf", 2, erf(x), [](Exact a, Exact) { return std::erf(a); });
  check("sigmoid", 3, sigmoid(x), [](Exact a, Exact) { return 1 / (1 + std::exp(-a)); });
  check("pow", 2, pow(x, y), [](Exact a, Exact b) { return std::pow(a, b); });
  check("pow of a size", 2, pow(abs(x), y),
        [](Exact a, Exact b) { return std::pow(std::abs(a), b); });
  check("floor", 0, floor(x), [](Exact a, Exact) { return std::floor(a); });
  check("ceil", 0, ceil(x), [](Exact a, Exact) { return std::ceil(a); });
  check("round", 0, round(x), [](Exact a, Exact) { return std::nearbyint(a); });
  check("remainder", 0.501, remainder(x, y), [](Exact a, Exact b) {
    const Exact rest = std::fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(nan_propagates_through_every_choice, T, Reals) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const pl::Tensor<T, 1> a({3}, std::array{nan, 1.0, -1.0});
  const pl::Tensor<T, 1> b({3}, std::array{0.0, nan, 0.0});
  on_every_target([&] {
    BOOST_TEST(holds(maximum(a, b), {nan, nan, 0}));
    BOOST_TEST(holds(minimum(a, b), {nan, nan, -1}));
    BOOST_TEST(holds(clamp(a, b, 5), {nan, nan, 0}));
    BOOST_TEST(holds(relu(a), {nan, 1, 0}));
    for (Index place = 0; place < 70000; place = place * 3 / 2 + 1) {
      pl::Tensor<T, 2> x({2, 70000});
      x(0, place) = x(0, -1) = static_cast<T>(nan);
      x(1, place) = x(1, -1) = 1;
      BOOST_TEST(holds(x.amax(1), {nan, 1}));
      BOOST_TEST(holds(x.amin(1), {nan, 0}));
      BOOST_TEST(holds(x.argmax(1), {static_cast<double>(place), static_cast<double>(place)}));
    }
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(odd_functions_keep_the_sign_of_zero, T, Reals) {
  const pl::Tensor<T, 1> zeros({2}, std::array{-0.0, 0.0});
  const auto keeps_signs = [](const pl::Tensor<T, 1>& y) {
    return y(0) == 0 && y(1) == 0 && std::signbit(y(0)) && !std::signbit(y(1));
  };
  on_every_target([&] {
    BOOST_TEST(keeps_signs(sin(zeros)));
    BOOST_TEST(keeps_signs(tanh(zeros)));
    BOOST_TEST(keeps_signs(erf(zeros)));
    BOOST_TEST(keeps_signs(sqrt(zeros)));
    BOOST_TEST(keeps_signs(floor(zeros)));
    BOOST_TEST(keeps_signs(ceil(zeros)));
    BOOST_TEST(keeps_signs(round(zeros)));
    BOOST_TEST(keeps_signs(ceil(pl::Tensor<T, 1>({2}, std::array{-0.25, 0.0}))));
    BOOST_TEST(keeps_signs(round(pl::Tensor<T, 1>({2}, std::array{-0.25, 0.25}))));
    BOOST_TEST(keeps_signs(pow(zeros, pl::Tensor<T, 1>({2}, std::array{5, 5}))));
  });
}
