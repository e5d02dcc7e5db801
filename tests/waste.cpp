// Kernels that waste nothing: shared values, folds of several values, and narrow lanes.

#include "support/counter.hpp"

using namespace testing;
using pl::keepdim;
using pl::Shape;
using pl::Tensor;

namespace {

using Matrix = pl::Lazy<float, 2>;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// The place of the first greatest of `count` values, where NaN is greatest.
Index place_of_greatest(const float* first, Index count) {
  const auto is_less = [](float a, float b) { return !std::isnan(a) && (a < b || std::isnan(b)); };
  return std::max_element(first, first + count, is_less) - first;
}

template <class T>
void check_narrow_lanes() {
  Random random(4);
  for (Index length = 1; length < 300; length += random.between(1, 9)) {
    Tensor<T, 2> x({2, length});
    for (T& value : x) value = static_cast<T>(random.between(0, 65535));
    const auto a = x.select(0, 0);
    const auto b = x.select(0, 1);
    const Tensor result = where(a < b, a * b + 100, maximum(a, b) ^ (a - b));
    Tensor<T, 1> expected({length});
    for (Index i = 0; i != length; ++i) {
      const std::int64_t p = a(i);
      const std::int64_t q = b(i);
      expected(i) = static_cast<T>(p < q ? p * q + 100 : std::max(p, q) ^ (p - q));
    }
    BOOST_TEST(std::ranges::equal(result, expected));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(waste)

BOOST_AUTO_TEST_CASE(a_value_that_a_kernel_uses_twice_is_computed_once) {
  const Tensor x = Random(1).reals(Shape<2>{64, 1024});
  Counter count;
  const auto y = count(x) * 2 + 1;
  const Tensor gelu = 0.5F * y * (1 + erf(y * 0.70710678F));
  BOOST_TEST(count.each_of(x.numel()) == 1);
  BOOST_TEST(agree(gelu, pl::gelu(x * 2 + 1), 1e-6));
}

BOOST_AUTO_TEST_CASE(values_of_one_type_stay_apart) {
  const auto difference = [](const Matrix& a, float p, const Matrix& b, float q) {
    const Tensor first = exp(a * p);
    const Tensor second = exp(b * q);
    return agree(exp(a * p) - exp(b * q), first - second);
  };
  const Tensor x = Random(2).reals(Shape<2>{41, 41});
  const auto top = x.narrow(0, 0, 40);
  on_every_target([&] {
    BOOST_TEST(difference(x, 2, x, 2));
    BOOST_TEST(difference(x, 2, x, 3));
    BOOST_TEST(difference(x, 2, x + 1, 2));
    BOOST_TEST(difference(x, 2, x.transpose(0, 1), 2));
    BOOST_TEST(difference(x, 2, x.flip(1), 2));
    BOOST_TEST(difference(top, 2, x.narrow(0, 1, 40), 2));
    BOOST_TEST(difference(top, 2, x.narrow(0, 0, 1), 2));
  });
}

BOOST_AUTO_TEST_CASE(work_stays_at_its_own_size) {
  const Tensor x = Random(3).reals(Shape<2>{256, 512});
  Counter count;
  pl::eval(pl::windows(count(x), {.kernel = 5}).amax({-2, -1}));
  BOOST_TEST(count.each_of(x.numel()) <= 1.2);
  pl::eval(x * count(x.mean(1, keepdim)));
  BOOST_TEST(count.each_of(x.size(0)) <= 1.2);
  const std::string plan = pl::explain(x * count(x.mean(1, keepdim))).text;
  BOOST_TEST(plan.find("lane by lane") == plan.rfind("lane by lane"), plan);
  const auto counted = count(x);
  pl::eval(counted.narrow(0, 0, 255) + counted.narrow(0, 1, 255));
  BOOST_TEST(count.each_of(x.numel()) <= 1.2);
}

BOOST_AUTO_TEST_CASE(summaries_take_one_pass) {
  const Tensor x = Random(3).reals(Shape<2>{256, 2048});
  Counter count;
  const Matrix counted = count(x);
  for (const Index dim : {0, 1}) {
    pl::eval(counted.var(dim));
    BOOST_TEST(count.each_of(x.numel()) == 1);
    pl::eval(counted.argmax(dim));
    BOOST_TEST(count.each_of(x.numel()) == 1);
  }
}

BOOST_AUTO_TEST_CASE(summaries_of_long_windows_cost_little_and_keep_outliers_to_themselves) {
  Random random(5);
  Tensor x = random.integers(Shape<1>{60'000});
  x(100) = 1e18F;
  x(40'000) = not_a_number;
  const pl::Lazy<float, 1> values = x;
  for (const Index size : {48, 1000, 9001}) {
    for (const Index step : {1, 3}) {
      const auto windows = values.unfold(0, size, step);
      const Tensor variances = windows.var(-1);
      const Tensor places = windows.argmax(-1);
      for (Index i = 0; i < places.numel(); i += random.between(1, size / 4)) {
        BOOST_TEST(same(variances(i), values.narrow(0, i * step, size).var().item(), 1e-5));
        BOOST_TEST(places(i) == place_of_greatest(&x(i * step), size));
      }
    }
    Counter count;
    pl::eval(pl::Lazy<float, 1>(count(x)).unfold(0, size, 1).var(-1));
    BOOST_TEST(count.each_of(x.numel()) <= 4);
  }
}

BOOST_AUTO_TEST_CASE(a_lone_extreme_is_placed_in_each_long_window) {
  on_every_target([] {
    Random random(6);
    for (const Index size : {700, 9000, 20'011}) {
      const Index peak = random.between(size / 2, size - 1);
      Tensor<float, 1> x({size + peak});
      x(peak) = 1;
      const Tensor greatest = x.unfold(0, size, 1).argmax(-1);
      const Tensor least = (-x).unfold(0, size, 1).argmin(-1);
      Index wrong = 0;
      for (Index i = 0; i != greatest.numel(); ++i)
        wrong += greatest(i) != peak - i || least(i) != peak - i ? 1 : 0;
      BOOST_TEST(wrong == 0);
    }
  });
}

BOOST_AUTO_TEST_CASE(places_in_many_short_rows) {
  on_every_target([] {
    Random random(8);
    for (Index length = 1; length < 200; length += random.between(1, 9)) {
      Tensor x = random.integers(Shape<2>{random.between(1, 21), length});
      for (float& value : x) value = random.one_in(150) ? not_a_number : value;
      const Tensor negated = -x;
      const Tensor greatest = x.argmax(1);
      const Tensor least = x.argmin(1);
      for (Index row = 0; row != x.size(0); ++row) {
        BOOST_TEST(greatest(row) == place_of_greatest(&x(row, 0), length));
        BOOST_TEST(least(row) == place_of_greatest(&negated(row, 0), length));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(folds_of_one_term_share_its_tiles) {
  Random random(9);
  Counter count;
  for (const Shape<2> sizes : {Shape<2>{3, 5}, {40, 7001}, {4096, 90}, {700, 900}}) {
    const Tensor x = random.reals(sizes);
    const Tensor v = random.reals(sizes);
    const Tensor stored = exp(x);
    const Matrix w = exp(count(x));
    for (const Index dim : {0, 1}) {
      const auto mean = [&](const Matrix& weights) {
        return (weights * v).sum(dim) / weights.sum(dim) + weights.amax(dim);
      };
      const Tensor fused = mean(w);
      // Only the last vector of a row may be computed twice.
      BOOST_TEST(count.each_of(x.numel()) <= (x.numel() < 100 ? 2 : 1.1));
      BOOST_TEST(agree(fused, mean(stored), 1e-5));
      const pl::Explanation plan = pl::explain(mean(w));
      BOOST_TEST(plan.passes == 1);
      const bool is_shared = plan.text.find("3 folds share each tile") != std::string::npos;
      BOOST_TEST(is_shared == (x.size(dim) <= 4096), plan.text);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_group_holds_short_last_axes_as_planes) {
  const auto has_planes = [](const auto& e) {
    return pl::explain(e).text.find("in planes") != std::string::npos;
  };
  const auto unit = [](const Matrix& v) { return v * rsqrt(square(v).sum(1, keepdim) + 1); };
  const auto turned = [](const Matrix& v) { return roll(v, 1, 1) * roll(v, -1, 1) + v; };
  const auto blurred = [](const Matrix& v) -> Matrix { return v.unfold(0, 5, 1).sum(-1); };
  on_every_target([&] {
    Random random(10);
    for (const Index channels : {2, 3, 4, 7}) {
      for (const Index points : {16, 301, 100'003}) {
        const Tensor x = random.reals(Shape<2>{points, channels});
        const Matrix fused = unit(blurred(turned(unit(x))));
        const Tensor steps = unit(pl::eval(blurred(pl::eval(turned(pl::eval(unit(x)))))));
        BOOST_TEST(agree(fused, steps, 1e-5));
        BOOST_TEST(has_planes(fused));
        BOOST_TEST(!has_planes(blurred(blurred(x) * 2)));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(distances_to_a_few_centres_lie_in_planes) {
  Random random(11);
  for (const Index centres : {3, 8, 17, 40, 41}) {
    for (const Index features : {2, 17, 70}) {
      const Tensor x = random.integers(Shape<2>{1501, features});
      const Tensor c = random.integers(Shape<2>{centres, features});
      Tensor<float, 2> table({x.size(0), centres});
      Tensor<Index, 1> farthest({x.size(0)});
      for (Index i = 0; i != x.size(0); ++i) {
        for (Index k = 0; k != centres; ++k) {
          table(i, k) = 0;
          for (Index f = 0; f != features; ++f)
            table(i, k) += (x(i, f) - c(k, f)) * (x(i, f) - c(k, f));
        }
        farthest(i) = place_of_greatest(&table(i, 0), centres);
      }
      const Matrix distances = square(x.unsqueeze(1) - c).sum(-1);
      const std::string plan = pl::explain(distances.argmax(1)).text;
      BOOST_TEST((plan.find("in planes") != std::string::npos) == (centres <= 40), plan);
      on_every_target([&] {
        BOOST_TEST(agree(distances, table));
        BOOST_TEST(std::ranges::equal(pl::eval(distances.argmax(1)), farthest));
      });
    }
  }
}

BOOST_AUTO_TEST_CASE(a_banded_product_keeps_its_rows) {
  const Tensor x = Random(12).reals(Shape<2>{1000, 24});
  const auto near = pl::pad(x, 0, 8, 8).unfold(0, 17, 1);
  const Matrix scores = (x.unsqueeze(2) * near).sum(1);
  const std::string plan = pl::explain(softmax(scores, 1)).text;
  BOOST_TEST(plan.find("in planes") == std::string::npos, plan);
}

BOOST_AUTO_TEST_CASE(narrow_lanes_wrap_as_scalars_do) {
  on_every_target([] {
    check_narrow_lanes<std::uint8_t>();
    check_narrow_lanes<std::int16_t>();
  });
  if (pl::available_targets()[0] == "SCALAR") return;
  const Tensor<std::uint8_t, 1> bytes({1000});
  const auto lanes_of = [](const auto& x) {
    const std::string plan = pl::explain(maximum(x, x.flip(0)) + 1).text;
    return std::stoi(plan.substr(plan.rfind("// ") + 3));
  };
  BOOST_TEST(lanes_of(bytes) == 4 * lanes_of(Tensor<float, 1>({1000})));
}

BOOST_AUTO_TEST_CASE(small_exponents_give_the_values_of_pow) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Tensor<float, 1> x({12}, std::array{0.F, -0.F, 1.F, -1.F, 0.3F, -7.7F, 1e-12F, 3e9F, 1e-40F,
                                            infinity, -infinity, not_a_number});
  on_every_target([&] {
    for (int halves = -10; halves <= 10; ++halves) {
      const double exponent = halves / 2.0;
      const Tensor powers = pow(x, exponent);
      for (Index i = 0; i != x.numel(); ++i) {
        const auto exact = static_cast<float>(std::pow(static_cast<double>(x(i)), exponent));
        const bool is_alike =
            std::isnan(exact) ? std::isnan(powers(i))
            : std::isnormal(exact)
                ? std::abs(powers(i) / exact - 1) <= 5e-7F
                : powers(i) == exact && std::signbit(powers(i)) == std::signbit(exact);
        BOOST_TEST(is_alike, x(i) << " to the " << exponent << " gives " << powers(i));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(one_element_computes_little_else) {
  const Tensor x = seq(300, 400);
  Counter count;
  BOOST_TEST((count(x) + x.flip(0))(2, -1) == 1200 + 119'200);
  BOOST_TEST(count.each_of(1) <= 16);
}

BOOST_AUTO_TEST_SUITE_END()
