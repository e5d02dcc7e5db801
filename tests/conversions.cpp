// Casts and integer arithmetic at the ends of each type, against scalar C++.

#include "support/testing.hpp"

using namespace testing;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
pl::Tensor<T, 1> edge_values() {
  std::vector<T> values;
  for (const double value :
       {0.0,          0.5,          0.999,        1.5,          127.0,       255.5,
        256.0,        32768.0,      65519.0,      65520.0,      1e-7,        2147483520.0,
        2147483647.5, 2147483648.0, 4294967295.0, 4294967296.0, 9.2e18,      0x1p63,
        1.8e19,       0x1p64,       1e300,        infinity,     not_a_number}) {
    values.push_back(pl::detail::convert_value<T>(value));
    values.push_back(pl::detail::convert_value<T>(-value));
  }
  return {{values.size()}, values};
}

template <class To, class From>
void check_cast() {
  const auto values = edge_values<From>();
  on_every_target([&] {
    const pl::Tensor converted = pl::cast<To>(values);
    for (Index i = 0; i != values.numel(); ++i) {
      const To expected = pl::detail::convert_value<To>(values(i));
      const bool both_nan = converted(i) != converted(i) && expected != expected;
      BOOST_TEST((converted(i) == expected || both_nan),
                 "element " << i << " from " << typeid(From).name() << " to " << typeid(To).name());
    }
  });
}

template <class From, class... Tos>
void check_casts() {
  (check_cast<Tos, From>(), ...);
}

using ShortFloats = std::tuple<pl::half, pl::bfloat16>;
using Sources = std::tuple<bool, std::int8_t, std::uint16_t, std::int32_t, std::uint32_t, long long,
                           std::uint64_t, pl::half, float, double, std::complex<float>>;

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(vector_casts_equal_scalar_ones, From, Sources) {
  check_casts<From, bool, std::uint8_t, std::int16_t, std::int32_t, std::uint32_t, std::int64_t,
              std::uint64_t, pl::half, pl::bfloat16, float, std::complex<double>>();
}

BOOST_AUTO_TEST_CASE(floats_saturate_to_integers) {
  const pl::Tensor<float, 1> x({6}, std::array{-1e30, -1.9, 2.9, 300.0, infinity, not_a_number});
  BOOST_TEST(holds(pl::cast<std::uint8_t>(x), {0, 0, 2, 255, 255, 0}));
  BOOST_TEST(holds(pl::cast<std::int32_t>(x), {-2147483648.0, -1, 2, 300, 2147483647, 0}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(short_floats_round_to_nearest_even, T, ShortFloats) {
  std::vector<float> inputs;
  std::vector<double> expected;
  for (std::uint16_t code = 0;
       std::isfinite(static_cast<float>(std::bit_cast<T>(std::uint16_t(code + 1)))); ++code) {
    const float low = std::bit_cast<T>(code);
    const float high = std::bit_cast<T>(std::uint16_t(code + 1));
    const float middle = low + (high - low) / 2;
    inputs.insert(inputs.end(),
                  {low, std::nextafter(middle, low), middle, std::nextafter(middle, high)});
    expected.insert(expected.end(), {low, low, code % 2 == 0 ? low : high, high});
  }
  on_every_target([&] { BOOST_TEST(holds(pl::cast<T>(pl::borrow(inputs)), expected)); });
  BOOST_TEST(static_cast<float>(pl::half(65504.0F)) == 65504.0F);
  BOOST_TEST(static_cast<float>(pl::half(0x1p-24F)) == 0x1p-24F);
}

using WideIntegers = std::tuple<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>;

BOOST_AUTO_TEST_CASE_TEMPLATE(integer_division_is_defined_everywhere, T, WideIntegers) {
  using Wide = pl::detail::WideIndex;
  const auto a = edge_values<T>();
  on_every_target([&] {
    const auto [quotient, rest] =
        pl::eval(floor_divide(a.unsqueeze(1), a), remainder(a.unsqueeze(1), a));
    for (Index i = 0; i != a.numel(); ++i) {
      for (Index j = 0; j != a.numel(); ++j) {
        const Wide sign = a(j) > 0 ? 1 : -1;
        const Wide exact = a(j) == 0 ? 0 : pl::detail::floor_div(sign * a(i), sign * a(j));
        BOOST_TEST(quotient(i, j) == static_cast<T>(exact));
        BOOST_TEST(rest(i, j) == (a(j) == 0 ? 0 : static_cast<T>(a(i) - exact * a(j))));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(mixed_widths_and_complex_arithmetic_are_vectorized) {
  Random random(1);
  const auto x = random.reals<double>(pl::Shape<1>{45});
  const auto a = random.integers<std::int32_t>(pl::Shape<1>{45});
  const pl::Tensor<std::complex<float>, 1> z = a + std::complex<float>(0, 1);
  const auto chosen = where(x > 0, a, -a);
  on_every_target([&] {
    const pl::Tensor result = chosen;
    for (Index i = 0; i != 45; ++i) BOOST_TEST(result(i) == (x(i) > 0 ? a(i) : -a(i)));
    BOOST_TEST(pl::explain(chosen).vectorized);
    BOOST_TEST(pl::explain(z * z / conj(z)).vectorized);
    BOOST_TEST(!pl::explain(exp(z)).vectorized);
  });
}
