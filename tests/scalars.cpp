// Scalars that do not fit the type that would store them.

#include "support/testing.hpp"

using namespace testing;
using pl::Tensor;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T, class Value>
bool fills(Value value) {
  return !refuses([&] { pl::full<T>({1}, value); }, "does not fit");
}

template <class T>
void check_ends() {
  using Limits = std::numeric_limits<T>;
  const auto low = static_cast<double>(Limits::min());
  const double beyond = std::ldexp(1.0, Limits::digits);
  BOOST_TEST((fills<T>(std::int64_t{Limits::min()}) && fills<T>(std::uint64_t{Limits::max()})));
  BOOST_TEST((fills<T>(low) && fills<T>(std::nextafter(beyond, 0))));
  BOOST_TEST((!fills<T>(std::nextafter(low - 1, -infinity)) && !fills<T>(beyond)));
  BOOST_TEST((!fills<T>(infinity) && !fills<T>(std::nan(""))));
  BOOST_TEST(fills<T>(-1) == Limits::is_signed);
  BOOST_TEST(fills<T>(std::uint64_t{1} << 63U) == (Limits::digits == 64));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scalars)

BOOST_AUTO_TEST_CASE(each_type_takes_just_its_range) {
  check_ends<std::uint8_t>();
  check_ends<std::int8_t>();
  check_ends<std::uint32_t>();
  check_ends<std::int32_t>();
  check_ends<std::uint64_t>();
  check_ends<std::int64_t>();
  BOOST_TEST((fills<pl::half>(65519) && !fills<pl::half>(65520) && !fills<pl::half>(-1e9F)));
  BOOST_TEST((fills<pl::bfloat16>(3.39e38) && !fills<pl::bfloat16>(3.4e38)));
  BOOST_TEST((fills<float>(3.4028235e38) && !fills<float>(3.4028236e38) && fills<float>(1e-60)));
  BOOST_TEST((fills<float>(-infinity) && fills<pl::half>(std::nan("")) && fills<bool>(2)));
  BOOST_TEST(!fills<std::complex<float>>(std::complex(0.0, 1e39)));
  CHECK_REFUSED("imaginary", pl::full<float>({1}, std::complex(0.0, 1.0)));
}

BOOST_AUTO_TEST_CASE(a_bound_that_is_never_reached_may_lie_beyond_the_type) {
  const Tensor<std::uint8_t, 1> x({3}, {10, 100, 250});
  BOOST_TEST(holds(clamp(x, 0, 300), {10, 100, 250}));
  BOOST_TEST(holds(clamp(x, -1, 200), {10, 100, 200}));
  BOOST_TEST(holds(minimum(x, 300), {10, 100, 250}));
  BOOST_TEST(holds(maximum(-1, x), {10, 100, 250}));
  const Tensor<pl::half, 1> h({2}, {-3, 60000});
  BOOST_TEST(holds(clamp(h, -1e9, 1e9), {-3, 60000}));
  CHECK_REFUSED("clamp: the scalar 300 does not fit uint8", clamp(x, 300, 400));
  CHECK_REFUSED("the scalar -1 ", clamp(x, -5, -1));
  CHECK_REFUSED("maximum", maximum(x, 300));
  CHECK_REFUSED("1000000000 does not fit half", maximum(h, 1e9));
  CHECK_REFUSED("minimum", minimum(-1, x));
}

BOOST_AUTO_TEST_CASE(a_scalar_that_would_be_stored_must_fit) {
  Tensor<std::uint8_t, 2> x({1, 3}, {10, 100, 250});
  CHECK_REFUSED("where: the scalar 300", where(x > 50, x, 300));
  CHECK_REFUSED("where: the scalar -1", where(x > 50, -1, x));
  CHECK_REFUSED("1e+39 does not fit float", where(x > 50, seq(3), 1e39));
  CHECK_REFUSED("padding: the scalar 256", pl::pad(x, 1, 1, 1, 256));
  CHECK_REFUSED("padding: the scalar 256.5", pl::windows(x, {.kernel = 1, .padding = 1}, 256.5));
  CHECK_REFUSED("padding", pl::im2col(x, pl::Window<1>{.kernel = 1}, -1));
  CHECK_REFUSED("pow: the scalar 256", pow(x, 256));
  CHECK_REFUSED("remainder: the scalar 256", x % 256);
  CHECK_REFUSED("full", pl::full<std::uint8_t>(x.sizes(), 256));
  CHECK_REFUSED("full", pl::full<std::uint8_t>(boost::hana::make_tuple(1, 2), 256));
  CHECK_REFUSED("assign", x = 256);
  CHECK_REFUSED("assign", x.select(0, 0) = 256);
  CHECK_REFUSED("assign", x.assign(256, {.threads = 1}));
  CHECK_REFUSED("assign", pl::prepare(x, 256));
  CHECK_REFUSED("assign", pl::assign(std::tie(x), std::tuple{256}));
  BOOST_TEST(holds(x, {1, 3}, {10, 100, 250}));
  using Pair = pl::FixedTensor<std::int8_t, 2>;
  CHECK_REFUSED("FixedTensor: the scalar 128 does not fit int8", Pair(1, 128));
  CHECK_REFUSED("assign", Pair().assign(-129));
}

BOOST_AUTO_TEST_CASE(a_scalar_of_arithmetic_or_of_a_comparison_wraps) {
  const Tensor<std::uint8_t, 1> x({2}, {10, 255});
  BOOST_TEST(holds(x + 300, {54, 43}));
  BOOST_TEST(holds(x < -1, {1, 0}));
}

BOOST_AUTO_TEST_CASE(clamp_is_pleats_beside_that_of_std) {
  using std::clamp;
  const Tensor x = seq(3);
  const Tensor<float, 1> low({1}, {2});
  BOOST_TEST(holds(clamp(x, low, x), {1, 2, 3}));
  BOOST_TEST(holds(clamp(x, low, low), {2, 2, 2}));
  BOOST_TEST(holds(clamp(x, seq(1), low), {1, 2, 2}));
}

BOOST_AUTO_TEST_SUITE_END()
