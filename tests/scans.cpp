// Scans against plain loops, on any layout, and `map_lines`.

#include "support/guarded.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

using Cube = Tensor<float, 3>;

/// `next(state, x, a)` gives each result, and may keep two more numbers in `state`.
template <class Next>
Cube by_loop(const Cube& x, const Cube& a, Index dim, double start, const Next& next) {
  Cube result(x.sizes());
  const Index stride = x.strides().begin()[dim];
  for (Index first = 0; first != x.numel(); ++first) {
    if (first / stride % x.size(dim) != 0) continue;
    std::array<double, 3> state{start};
    for (Index t = 0, i = first; t != x.size(dim); ++t, i += stride)
      result.data()[i] = static_cast<float>(state[0] = next(state, x.data()[i], a.data()[i]));
  }
  return result;
}

void check_scans(Random& random, const Shape<3>& sizes, Index dim) {
  BOOST_TEST_INFO_SCOPE(sizes[0] << " x " << sizes[1] << " x " << sizes[2] << ", dim " << dim);
  const auto x = random.strided(sizes);
  const auto a = random.strided(sizes).assign(random.reals(sizes));
  const auto out = random.strided(sizes);
  const auto check = [&](const pl::Lazy<float, 3>& scan, double start, const auto& next) {
    BOOST_TEST(agree(out.assign(scan), by_loop(x, a, dim, start, next), 1e-6));
  };
  check(x.cumsum(dim), 0, [](auto& s, double v, double) { return s[0] + v; });
  check(pl::cumprod(a, dim), 1, [](auto& s, double, double v) { return s[0] * v; });
  check(pl::cummax(a, dim), -9, [](auto& s, double, double v) { return std::max(s[0], v); });
  check(pl::cummin(-a, dim), 9, [](auto& s, double, double v) { return std::min(s[0], -v); });
  check(pl::recurrence(a, x, dim), 0, [](auto& s, double v, double f) { return f * s[0] + v; });
  check(pl::lfilter({2, 4, 1}, {2, -1, 0.5}, x, dim), 0, [](auto& s, double v, double) {
    const double y = v + s[1];
    s[1] = 2 * v + y / 2 + s[2];
    s[2] = v / 2 - y / 4;
    return y;
  });
}

void reverse_line(std::span<const float> line, std::span<float> results) {
  std::copy_n(line.rbegin(), std::min(line.size(), results.size()), results.begin());
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scans)

BOOST_AUTO_TEST_CASE(agree_with_plain_loops) {
  Random random(1);
  on_every_target([&] {
    for (const Shape<3>& sizes :
         {Shape<3>{1, 1, 20'000}, {2, 37, 700}, {9000, 1, 3}, {3, 5, 2}, {1, 1, 1}}) {
      for (const Index dim : {0, 1, 2}) check_scans(random, sizes, dim);
    }
  });
}

BOOST_AUTO_TEST_CASE(keep_the_rules_of_each_element_type) {
  const Tensor<std::uint8_t, 1> bytes({4}, {200, 3, 255, 0});
  BOOST_TEST(holds(pl::cumprod(bytes, 0), {200, 600, 153'000, 0}));
  BOOST_TEST(holds(pl::cummax(bytes, 0), {200, 200, 255, 255}));
  static_assert(std::same_as<decltype(pl::cummin(bytes, 0))::value_type, std::uint8_t>);
  BOOST_TEST(pl::cumprod(Tensor<Index, 1>({2}, {Index{1} << 62, 4}), 0)(1) == 0);
  BOOST_TEST(holds(pl::recurrence(0.5, seq(3), 0), {1, 2.5, 4.25}));

  const Tensor<float, 1> gap({3}, {1, std::nanf(""), 5});
  BOOST_TEST((std::isnan(pl::cummax(gap, 0)(2)) && std::isnan(pl::cummin(gap, 0)(2))));

  using Complex = std::complex<float>;
  const Tensor<Complex, 1> z({2}, {{0, 1}, {2, 3}});
  BOOST_TEST(pl::cumprod(z, 0)(1) == Complex(-3, 2));
  BOOST_TEST(pl::recurrence(z, z, 0)(1) == Complex(-1, 5));
  BOOST_TEST(pl::lfilter(seq(1), {1, -2}, z)(1) == Complex(2, 5));
}

BOOST_AUTO_TEST_CASE(have_second_derivatives) {
  const auto slope = [](const auto& x) {
    return pl::grad([](const auto& v) { return pl::cumprod(v, 0).sum(); }, x).sum();
  };
  // Of a + ab + abc, the slopes add up to 1 + b + bc + a + ac + ab.
  BOOST_TEST(holds(pl::grad(slope, Tensor<float, 1>({3}, {2, 0, 5})), {6, 8, 2}));
}

BOOST_AUTO_TEST_CASE(coefficients_may_be_lazy) {
  BOOST_TEST(holds(pl::lfilter(pl::ones({2}) / 2, {1}, seq(3)), {0.5, 1.5, 2.5}));
}

BOOST_AUTO_TEST_CASE(refuse_bad_arguments) {
  CHECK_REFUSED("do not broadcast", pl::recurrence(seq(2), seq(2, 3), 0));
  CHECK_REFUSED("must not be 0", pl::lfilter({1}, {0, 1}, seq(3)));
  CHECK_REFUSED("b has no coefficients", pl::lfilter({}, {1}, seq(3)));
  CHECK_REFUSED("length must be at least 0", pl::map_lines(reverse_line, seq(3), 0, -1));
  CHECK_REFUSED("is empty", pl::map_lines(reverse_line, seq(0), 0, 2));
  const auto through_holder = [](const auto& x) {
    pl::Lazy<float, 1> holder;
    return pl::map_lines(reverse_line, holder = x, 0).sum();
  };
  CHECK_REFUSED("map_lines, which has none", pl::grad(through_holder, seq(3)));
}

BOOST_AUTO_TEST_CASE(map_lines_sees_whole_lines) {
  Random random(2);
  for (const Shape<2>& sizes : {Shape<2>{3, 5}, {300, 70}, {2, 40'000}}) {
    const Flush<float> in(sizes, {true, false});
    const auto x = in.view.assign(random.reals(sizes));
    for (const Index dim : {0, 1}) {
      BOOST_TEST(agree(pl::map_lines(reverse_line, x, dim), x.flip(dim)));
      BOOST_TEST(agree(-pl::map_lines(reverse_line, -x, dim, 2), x.flip(dim).narrow(dim, 0, 2)));
      BOOST_TEST(agree(pl::map_lines(reverse_line, x, dim, x.size(dim) + 3),
                       pl::pad(x.flip(dim), dim, 0, 3)));
    }
  }
  const auto throws = [](auto /*line*/, auto /*results*/) { throw std::domain_error("mine"); };
  BOOST_CHECK_THROW(pl::eval(pl::map_lines(throws, seq(2000, 300), 1)), std::domain_error);
}

BOOST_AUTO_TEST_CASE(a_float_scan_overflows_on_every_target) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const pl::Tensor x = pl::full({17, 17}, 3e38F);
  on_every_target([&] {
    for (const Index dim : {0, 1}) {
      BOOST_TEST(pl::Tensor(cumsum(x, dim))(16, 16) == infinity);
      BOOST_TEST(pl::Tensor(pl::cumprod(-x, dim))(16, 16) == -infinity);
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()
