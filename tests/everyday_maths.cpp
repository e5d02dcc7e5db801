// The ULP bounds of the functions in `ops/elementary.hpp`, and their complex and short forms.

#include "support/ulps.hpp"

using namespace testing;

BOOST_AUTO_TEST_CASE_TEMPLATE(everyday_functions_keep_their_bounds, T, Reals) {
  const auto x = arguments<T>(1);
  const auto y = arguments<T>(2);
  const auto check = [&](const char* name, double bound, const auto& e,
                         const std::function<Exact(Exact, Exact)>& exact) {
    check_bound(name, bound, e, exact, x, y);
  };
  check("tan", 5, tan(x), [](Exact a, Exact) { return std::tan(a); });
  check("asin", 3, asin(x), [](Exact a, Exact) { return std::asin(a); });
  check("acos", 3, acos(x), [](Exact a, Exact) { return std::acos(a); });
  check("atan", 3, atan(x), [](Exact a, Exact) { return std::atan(a); });
  check("atan2", 3.5, atan2(x, y), [](Exact a, Exact b) { return std::atan2(a, b); });
  check("sinh", 3, sinh(x), [](Exact a, Exact) { return std::sinh(a); });
  check("cosh", 3, cosh(x), [](Exact a, Exact) { return std::cosh(a); });
  check("asinh", 3, asinh(x), [](Exact a, Exact) { return std::asinh(a); });
  check("acosh", 3, acosh(x), [](Exact a, Exact) { return std::acosh(a); });
  check("atanh", 3, atanh(x), [](Exact a, Exact) { return std::atanh(a); });
  check("exp2", 2, exp2(x), [](Exact a, Exact) { return std::exp2(a); });
  check("expm1", 4, expm1(x), [](Exact a, Exact) { return std::expm1(a); });
  check("log1p", 2, log1p(x), [](Exact a, Exact) { return std::log1p(a); });
  check("log2", 2, log2(x), [](Exact a, Exact) { return std::log2(a); });
  check("log10", 3, log10(x), [](Exact a, Exact) { return std::log10(a); });
  check("erfc", 5, erfc(x), [](Exact a, Exact) { return std::erfc(a); });
  check("hypot", 1.5, hypot(x, y), [](Exact a, Exact b) { return std::hypot(a, b); });
  check("trunc", 0, trunc(x), [](Exact a, Exact) { return std::trunc(a); });
  check("copysign", 0, copysign(x, y), [](Exact a, Exact b) { return std::copysign(a, b); });
  // Elsewhere these cancel, or their factors underflow, and only the absolute error is small.
  check("logaddexp", 2, pl::logaddexp(maximum(x, 1), y), [](Exact a, Exact b) {
    a = std::max(a, 1.0L);
    return std::max(a, b) + std::log1p(std::exp(a == b ? 0 : -std::abs(a - b)));
  });
  check("gelu", 3, pl::gelu(abs(x)),
        [](Exact a, Exact) { return std::abs(a) * std::erfc(-std::abs(a) / std::sqrt(2.0L)) / 2; });
  check("silu", 4, pl::silu(maximum(x, -80)),
        [](Exact a, Exact) { return std::max(a, -80.0L) / (1 + std::exp(-std::max(a, -80.0L))); });
  check("softplus", 3, pl::softplus(x),
        [](Exact a, Exact) { return a > 20 ? a : std::log1p(std::exp(a)); });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(everyday_functions_keep_the_sign_of_zero, T, Reals) {
  const pl::Tensor<T, 1> x({2}, std::array{0.0, -0.0});
  const std::vector<pl::Lazy<T, 1>> odd{tan(x),   asin(x),  atan(x),  sinh(x), asinh(x),
                                        atanh(x), expm1(x), log1p(x), trunc(x)};
  on_every_target([&] {
    for (const auto& e : odd) BOOST_TEST(holds(signbit(e), {0, 1}));
  });
}

BOOST_AUTO_TEST_CASE(everyday_functions_take_short_floats_and_integers) {
  const pl::Tensor<int, 1> whole({3}, {1, 8, 1024});
  const pl::Tensor brief = pl::cast<pl::half>(whole);
  static_assert(std::same_as<decltype(log2(whole))::value_type, float> &&
                std::same_as<decltype(hypot(brief, 2))::value_type, pl::half> &&
                std::same_as<decltype(trunc(whole))::value_type, int>);
  on_every_target([&] {
    BOOST_TEST(holds(log2(whole), {0, 3, 10}));
    BOOST_TEST(holds(log2(brief), {0, 3, 10}));
    BOOST_TEST(holds(hypot(brief * 3, brief * 4), {5, 40, 5120}));
    BOOST_TEST(holds(lerp(brief, 0, 0.75), {0.25, 2, 256}));
    BOOST_TEST(holds(pl::nan_to_num(brief * 1024), {1024, 8192, 65504}));
    BOOST_TEST(holds(pl::sign(whole - 8), {-1, 0, 1}));
  });
}
