// Variances at the ends of each type's range and of constant data, in each loop that computes them.

#include "support/testing.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

using Exact = long double;
using Reals = std::tuple<float, double>;

/// Whether `actual` is `exact` as a `T`, give or take some roundings. Zero must be exact.
template <class T>
bool is_near(T actual, Exact exact, Exact roundings = 4) {
  using Limits = std::numeric_limits<T>;
  if (exact == 0 || std::isinf(static_cast<T>(exact))) return actual == static_cast<T>(exact);
  return std::abs(actual - exact) <=
         roundings * (std::abs(exact) * Limits::epsilon() + Limits::denorm_min());
}

template <class T>
Exact variance_of(const pl::View<const T, 1>& line) {
  const auto count = static_cast<Exact>(line.numel());
  const Exact first = line(0);
  Exact sum = 0;
  for (Index i = 0; i != line.numel(); ++i) sum += line(i) - first;
  Exact squares = 0;
  for (Index i = 0; i != line.numel(); ++i) {
    const Exact deviation = (line(i) - first) - sum / count;
    squares += deviation * deviation;
  }
  return squares / (count - 1);
}

/// `e` has the values of `rows`. At most a hundred rows are compared.
template <class T>
void check_rows(const pl::Lazy<T, 2>& e, const pl::View<const T, 2>& rows, Exact roundings) {
  std::vector<std::pair<Index, Exact>> expected;
  for (Index row = 0; row < rows.size(0); row += rows.size(0) / 100 + 1)
    expected.emplace_back(row, variance_of<T>(rows.select(0, row)));
  on_every_target([&] {
    const Tensor variances = e.var(1);
    const Tensor deviations = e.stddev(1);
    for (const auto& [row, exact] : expected) {
      BOOST_TEST((is_near(variances(row), exact, roundings) &&
                  is_near(deviations(row), std::sqrt(exact), roundings)),
                 "row " << row << " of " << rows.size(0) << " x " << rows.size(1) << " gives "
                        << variances(row) << " and " << deviations(row) << " for " << exact);
    }
  });
}

/// Stretches of `length` values, each of one scale: spread, clustered, constant or zero.
template <class T>
Tensor<T, 1> stretches(Random& random, Index count, Index length) {
  using Limits = std::numeric_limits<T>;
  Tensor<T, 1> values({count});
  for (Index first = 0; first < count; first += length) {
    const Index exponent = random.one_in(4) ? Limits::max_exponent - 1
                                            : random.between(Limits::min_exponent - Limits::digits,
                                                             Limits::max_exponent - 1);
    const double spread =
        std::array{1.0, 1.0, 1e-5, 0.0}[static_cast<std::size_t>(random.between(0, 3))];
    const double centre = random.one_in(3) ? 0 : random.real() / 3;
    for (Index i = first; i != std::min(count, first + length); ++i)
      values(i) =
          static_cast<T>(std::ldexp(centre + spread * random.real(), static_cast<int>(exponent)));
  }
  return values;
}

constexpr auto deviation_of_rows = [](const auto& x) { return x.stddev(1).sum(); };

}  // namespace

BOOST_AUTO_TEST_SUITE(statistics)

BOOST_AUTO_TEST_CASE(known_variances) {
  const auto of = [](const std::vector<double>& values) {
    return Tensor<float, 1>({values.size()}, values);
  };
  std::vector<double> alternating(1000, 1e18);
  for (std::size_t i = 0; i < alternating.size(); i += 2) alternating[i] = -1e18;
  on_every_target([&] {
    BOOST_TEST(is_near(of({1e25, 3e25, 8e25}).stddev().item(), 3.605551e25));
    BOOST_TEST(is_near(of({1e-25, 3e-25, 8e-25}).stddev().item(), 3.605551e-25));
    BOOST_TEST(is_near(of(alternating).var().item(), 1.001001e36));
    BOOST_TEST(of({16777216, 16777218}).var().item() == 2);
    BOOST_TEST(of(std::vector(7, 0.1)).stddev().item() == 0);
    BOOST_TEST(pl::full<double>({3}, 0.1).stddev().item() == 0);
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(rows_and_columns_of_any_scale, T, Reals) {
  Random random(1);
  for (const auto [rows, length] : {Shape<2>{300, 2}, {200, 7}, {90, 45}, {40, 300}, {6, 70001}}) {
    for (const Index stretch : {length, length / 3 + 1}) {
      const Tensor<T, 2> x = stretches<T>(random, rows * length, stretch).view({rows, length});
      const Tensor columns = x.transpose(0, 1).contiguous();
      check_rows<T>(x, x, 32);
      check_rows<T>(columns.transpose(0, 1), x, 32);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sliding_windows_of_any_scale, T, Reals) {
  Random random(2);
  for (const Index size : {5, 100, 9000}) {
    for (const Index stretch : {size / 3, 3 * size}) {
      const Tensor x = stretches<T>(random, 40 * size, stretch);
      // A window's sums are about one of its values, which may be far from their mean.
      check_rows<T>(pl::Lazy<T, 1>(x).unfold(0, size, 1), x.unfold(0, size, 1),
                    sizeof(T) == 4 ? 4 : 32 + size * size / 8);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(fixed_tensors_of_any_scale, T, Reals) {
  Random random(3);
  for (int round = 0; round != 300; ++round) {
    const Tensor x = stretches<T>(random, 3, 3);
    const pl::FixedTensor<T, 3> fixed(x(0), x(1), x(2));
    BOOST_TEST(is_near(fixed.var().item(), variance_of<T>(x)));
    BOOST_TEST(is_near(fixed.stddev().item(), std::sqrt(variance_of<T>(x))));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_gradient_of_stddev_ignores_the_scale, T, Reals) {
  using Limits = std::numeric_limits<T>;
  const Tensor<T, 2> x({3, 4},
                       std::array{0.1, 0.1, 0.1, 0.1, 1., 2., 4., 9., 15., 15., -15., -15.});
  const double even = 1 / std::sqrt(12.0);
  for (const int exponent : {0, 70, -70, Limits::max_exponent - 5, Limits::min_exponent + 4}) {
    const Tensor<T, 2> scaled = x * std::ldexp(T{1}, exponent);
    const Tensor gradient = pl::grad(deviation_of_rows, scaled);
    BOOST_TEST(holds(gradient, {3, 4},
                     {0, 0, 0, 0, -0.280976, -0.187317, 0, 0.468293, even, even, -even, -even},
                     2e-6));
    BOOST_TEST(holds(gradient.select(0, 0), {0, 0, 0, 0}));
  }
}

BOOST_AUTO_TEST_CASE(constant_data_has_no_gradient_in_a_fixed_tensor_or_of_variance) {
  const pl::FixedTensor<float, 3> flat(0.1F, 0.1F, 0.1F);
  BOOST_TEST(holds(pl::grad([](const auto& x) { return x.stddev(); }, flat), {0, 0, 0}));
  const auto variance = [](const auto& x) { return x.var(); };
  BOOST_TEST(holds(pl::grad(variance, pl::full<float>({3}, 3e38F)), {0, 0, 0}));
  const Tensor<float, 1> near({2}, std::array{16777216, 16777218});
  BOOST_TEST(holds(pl::grad(variance, near), {-2, 2}));
}

BOOST_AUTO_TEST_SUITE_END()
