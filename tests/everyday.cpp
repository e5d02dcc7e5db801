// What the oracle cannot see of the everyday words: writing, element types, extremes and messages.

#include <map>

#include "support/testing.hpp"

using namespace testing;
using namespace pl::literals;

namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr Index most = std::numeric_limits<Index>::max();
constexpr Index fewest = std::numeric_limits<Index>::min();

template <class T = double>
pl::Tensor<T, 1> line(std::initializer_list<T> values) {
  return {{values.size()}, std::vector<T>(values)};
}

template <class T, class E>
constexpr bool has_elements = std::same_as<typename E::value_type, T>;

}  // namespace

// A program's own words, which it calls unqualified.
namespace own {
int gelu(const auto& /*x*/) { return 1; }
int norm(const auto& /*x*/) { return 2; }
int sign(const auto& /*x*/) { return 4; }
int equal(const auto& /*a*/, const auto& /*b*/) { return 8; }
int diff(const auto& /*x*/) { return 16; }
int empty(const auto& /*x*/) { return 32; }
int eval(const auto& /*x*/) { return 128; }
int operator%(const pl::Tensor<float, 1>& /*x*/, int /*n*/) { return 64; }

int call_all(pl::Tensor<float, 1> x) {
  return gelu(x) + norm(x) + sign(x) + equal(x, x) + diff(x) + empty(x) + x % 2 +
         eval(std::vector{x});
}
}  // namespace own

BOOST_AUTO_TEST_CASE(new_names_leave_a_programs_own_alone) {
  BOOST_TEST(own::call_all(seq(2)) == 255);
}

BOOST_AUTO_TEST_CASE(subscripts_write_to_memory) {
  auto x = seq(3, 4);
  x(pl::Slice{1}, pl::Slice{.step = -2}) = x(pl::Slice{.stop = -1}, pl::Slice{0, 2}) * 10;
  x(0, pl::ellipsis) = 0;
  BOOST_TEST(holds(x, {3, 4}, {0, 0, 0, 0, 5, 20, 7, 10, 9, 60, 11, 50}));
  BOOST_TEST(&x(-1, 2, pl::newaxis)(0) == &x(2, 2));
  static_assert(std::same_as<decltype(std::as_const(x)(pl::ellipsis)), pl::View<const float, 2>>);
  const pl::View<float, 2> view = x;
  view(pl::ellipsis, 1_c) = 1;
  BOOST_TEST(holds(x(pl::Slice{}, 1), {1, 1, 1}));
  pl::FixedTensor<float, 3> small = seq(3);
  BOOST_TEST(holds(small(pl::Slice{.step = -1}), {3, 2, 1}));

  BOOST_TEST(holds(seq(3)(pl::Slice{fewest, most, most}), {1}));
  BOOST_TEST(holds(seq(3)(pl::Slice{most, fewest, fewest}), {3}));
  CHECK_REFUSED("step must not be 0", x(pl::Slice{.step = 0}));
  CHECK_REFUSED("index 4 is out of range for dim 1", x(pl::ellipsis, 4));
}

BOOST_AUTO_TEST_CASE(rearrange_takes_ellipses_and_ones_and_checks_extents) {
  auto x = seq(2, 1, 6);
  BOOST_TEST(agree(pl::rearrange<"a ... -> (...) 1 a">(x), x.permute({2, 1, 0})));
  pl::rearrange<"a 1 (b c) -> c a b">(x, {{"c", 3}}).select(0, 1) = 0;
  BOOST_TEST(holds(x.select(0, 0), {1, 6}, {1, 0, 3, 4, 0, 6}));
  constexpr auto split = pl::rearrange<"a b (c d) -> d c b a">;
  CHECK_REFUSED("too few extents", split(x));
  CHECK_REFUSED("too few extents", split(x, {{"c", 0}}));
  CHECK_REFUSED("must be a multiple of 4", split(x, {{"c", 4}}));
  CHECK_REFUSED("must be 3", split(x, {{"c", 2}, {"a", 3}}));
  CHECK_REFUSED("has no name e", split(x, {{"e", 2}}));
  CHECK_REFUSED("given twice", split(x, {{"c", 2}, {"c", 2}}));
  CHECK_REFUSED("at least 0", split(x, {{"c", -1}}));
  CHECK_REFUSED("overflows", split(x, {{"c", most}, {"d", 2}}));
}

BOOST_AUTO_TEST_CASE(repeats_and_borders_check_their_sizes) {
  const auto x = seq(3);
  BOOST_TEST(holds(windows(x, {.kernel = 2, .stride = 3, .padding = 2}, pl::border::symmetric),
                   {2, 2}, {2, 1, 2, 3}));
  const auto [rows, columns] = pl::meshgrid(seq(2), x);
  BOOST_TEST(holds(rows, {2, 3}, {1, 1, 1, 2, 2, 2}));
  BOOST_TEST(holds(columns, {2, 3}, {1, 2, 3, 1, 2, 3}));
  BOOST_TEST(agree(pl::triu(rows, fewest), rows));
  CHECK_REFUSED("overflows", pl::tile(x, {most}));
  CHECK_REFUSED("at least 0", pl::repeat_interleave(x, -1, 0));
  CHECK_REFUSED("overflows", pad(x, {most, 1}, pl::border::symmetric));
  CHECK_REFUSED("is not one of", pad(x, {1, 1}, static_cast<pl::border>(4)));
  CHECK_REFUSED("symmetric padding", pad(seq(0), {1, 0}, pl::border::symmetric));
}

BOOST_AUTO_TEST_CASE(shifts_run_out_and_logic_takes_bools) {
  const auto bytes = line<std::int8_t>({-128, -3, 3, 127});
  const auto words = line<std::uint64_t>({1, 1, 1, 1});
  on_every_target([&] {
    BOOST_TEST(holds(bytes << 1, {0, -6, 6, -2}));
    BOOST_TEST(holds(bytes << 8, {0, 0, 0, 0}));
    BOOST_TEST(holds(bytes >> 1, {-64, -2, 1, 63}));
    BOOST_TEST(holds(bytes >> 256, {-1, -1, 0, 0}));
    BOOST_TEST(holds(bytes >> -1, {-1, -1, 0, 0}));
    BOOST_TEST(holds(bytes >> line<std::int8_t>({7, 40, -1, 6}), {-1, -1, 0, 1}));
    BOOST_TEST(holds(line<std::uint8_t>({255, 1}) >> 7, {1, 0}));
    BOOST_TEST(holds(line<std::uint8_t>({255, 1}) >> 8, {0, 0}));
    BOOST_TEST(holds(words << line<std::uint64_t>({0, 63, 64, 1ULL << 32U}), {1, 0x1p63, 0, 0}));
    BOOST_TEST(holds(bytes % 5, {2, 2, 3, 2}));
    BOOST_TEST(holds((bytes > -5 && bytes < 0) || pl::sign(bytes) == 1, {0, 1, 1, 1}));
  });
}

BOOST_AUTO_TEST_CASE(special_numbers_are_classified_and_compared) {
  const auto x = line({-infinite, -0.0, 2.0, infinite, missing});
  on_every_target([&] {
    BOOST_TEST(holds(x.isfinite() * 1 + x.isinf() * 2 + x.signbit() * 4, {6, 5, 1, 2, 0}));
    BOOST_TEST(holds(x.sign(), {-1, 0, 1, 1, 0}));
    constexpr double largest = std::numeric_limits<double>::max();
    BOOST_TEST(holds(x.nan_to_num(), {-largest, 0, 2, largest, 0}));
    BOOST_TEST(holds(pl::logaddexp(x, -infinite), {-infinite, 0, 2, infinite, missing}));
    BOOST_TEST(
        holds(pl::logaddexp(x, infinite), {infinite, infinite, infinite, infinite, missing}));
    BOOST_TEST(holds(pl::isclose(x, x), {1, 1, 1, 1, 0}));
    BOOST_TEST(holds(pl::isclose(x, line({infinite, 1e-8, 2.0001, 1e300, 0.0})), {0, 1, 0, 0, 0}));
  });
  const auto y = line({1.0, 100.0});
  BOOST_TEST(pl::allclose(y, line({1.0, 100.0009})));
  BOOST_TEST(!pl::allclose(y, line({1.0, 100.0009}), 1e-6));
  BOOST_TEST((pl::equal(y, y) && !pl::equal(x, x) && !pl::equal(x, y) && !pl::equal(y, seq(1, 2))));
  CHECK_REFUSED("at least 0", pl::isclose(y, y, -1));
}

BOOST_AUTO_TEST_CASE(ranges_have_exact_ends) {
  BOOST_TEST(holds(pl::arange(5, -2, -3), {5, 2, -1}));
  BOOST_TEST(holds(pl::arange(fewest, most, most), {-0x1p63, -1, 0x1p63}));
  BOOST_TEST(holds(pl::arange<double>(1, 2, 0.25), {1, 1.25, 1.5, 1.75}));
  BOOST_TEST(pl::arange(3, 3).numel() == 0);
  static_assert(has_elements<Index, decltype(pl::arange(1, 2))> &&
                has_elements<float, decltype(pl::arange(1, 2.0))>);
  CHECK_REFUSED("must not be 0", pl::arange(0, 1, 0));
  CHECK_REFUSED("leads away", pl::arange(1, 0));
  CHECK_REFUSED("finite", pl::arange<double>(0, missing, 1.0));
  CHECK_REFUSED("overflows", pl::arange<double>(0, 1, 1e-300));

  const pl::Tensor spaced = pl::linspace<double>(0.1, 0.7, 50);
  BOOST_TEST((spaced(0) == 0.1 && spaced(-1) == 0.7));
  BOOST_TEST(holds(pl::linspace<double>(1, 2, 5), {1, 1.25, 1.5, 1.75, 2}));
  BOOST_TEST(holds(pl::linspace<double>(3, 9, 1), {3}));
  BOOST_TEST(holds(pl::linspace<double>(-1e308, 1e308, 3), {-1e308, 0, 1e308}));
  BOOST_TEST(holds(pl::linspace<double>(0, 0x2p-1074, 3), {0, 0x1p-1074, 0x2p-1074}));
  CHECK_REFUSED("linspace: the scalar 300", pl::linspace<std::uint8_t>(0, 300, 3));
  CHECK_REFUSED("at least 0", pl::linspace<double>(0, 1, -1));

  BOOST_TEST(holds(pl::eye(2, 3), {2, 3}, {1, 0, 0, 0, 1, 0}));
  CHECK_REFUSED("eye", pl::eye(-1));
  BOOST_TEST(holds(pl::full_like(line({1, 2}), 7), {7, 7}));
  BOOST_TEST(holds(pl::zeros_like(seq(2)), {0, 0}));
  BOOST_TEST(holds(pl::ones_like(seq(1)), {1}));
  BOOST_TEST((pl::empty<int>({2, 3}).sizes() == pl::Shape<2>{2, 3}));
  CHECK_REFUSED("negative", pl::empty<int>({2, -3}));
}

// The known answers of Random123, as pairs of words with the first in the low half.
BOOST_AUTO_TEST_CASE(philox_gives_its_published_vectors) {
  using Words = std::array<std::uint64_t, 2>;
  const auto block = [](Words counter, std::uint64_t key, std::size_t place) {
    pl::detail::RandomBatch batch{};
    pl::detail::philox({key, counter[1]}, counter[0] - place, batch);
    return Words{batch[2 * place], batch[2 * place + 1]};
  };
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  on_every_target([&] {
    for (std::size_t place = 0; place != 32; ++place) {
      BOOST_TEST(block({0, 0}, 0, place) == (Words{0xe169c58d6627e8d5, 0x9b00dbd8bc57ac4c}));
      BOOST_TEST(block({ones, ones}, ones, place) ==
                 (Words{0x41c83b0e408f276d, 0x6d5451fda20bc7c6}));
      BOOST_TEST(block({0x85a308d3243f6a88, 0x0370734413198a2e}, 0x299f31d0a4093822, place) ==
                 (Words{0x94fdccebd16cfe09, 0x24126ea15001e420}));
    }
  });
  BOOST_TEST(holds(pl::rand({2}, 0), {0x6627e8 * 0x1p-24, 0xe169c5 * 0x1p-24}));
}

BOOST_AUTO_TEST_CASE(a_random_element_depends_on_its_seed_and_position_alone) {
  const pl::Tensor flat = pl::rand({7 * 301 * 203}, 5);
  const auto cube = pl::rand({7, 301, 203}, 5);
  const auto expected = flat.view({7, 301, 203});
  const int threads = pl::num_threads();
  on_every_target([&] {
    for (const int count : {1, 3}) {
      pl::set_num_threads(count);
      BOOST_TEST(agree(cube, expected));
    }
  });
  pl::set_num_threads(threads);
  BOOST_TEST(agree(cube.permute({2, 0, 1}), expected.permute({2, 0, 1})));
  const pl::Slice part{-3, 1, -7};
  BOOST_TEST(agree(cube(3, part, part), expected(3, part, part)));
  BOOST_TEST(pl::rand({}, 5).item() == flat(0));
  BOOST_TEST(pl::rand({Index{1} << 40U}, 5)(9) == flat(9));
  BOOST_TEST(pl::rand({1}, 6).item() != flat(0));
  BOOST_TEST(pl::eval(pl::rand({0}, 5)).numel() == 0);
}

BOOST_AUTO_TEST_CASE(random_numbers_have_their_distributions) {
  constexpr Index count = 200000;
  // Kolmogorov's distance, which chance takes above 2 / sqrt(count) once in 1,500 times.
  const auto distance = [](const auto& e, const std::function<double(double)>& share_below) {
    std::vector<double> values = to_reference(e).values;
    std::ranges::sort(values);
    double largest = 0;
    for (double rank = 0; const double value : values)
      largest = std::max(largest, std::abs(share_below(value) - ++rank / count));
    return largest * std::sqrt(count);
  };
  BOOST_TEST(distance(pl::rand<double>({count}, 1), [](double v) { return v; }) < 2);
  BOOST_TEST(distance(pl::randn({count}, 1),
                      [](double v) { return std::erfc(-v / std::sqrt(2)) / 2; }) < 2);
  BOOST_TEST(distance(pl::randint(fewest, most, {count}, 1),
                      [](double v) { return v * 0x1p-64 + 0.5; }) < 2);
  BOOST_TEST(std::ranges::max(to_reference(pl::rand<pl::half>({count}, 1)).values) == 1 - 0x1p-11);
  std::map<Index, int> seen;
  for (const Index value : pl::eval(pl::randint(-1, 2, {30000}, 1))) ++seen[value];
  BOOST_TEST(seen.size() == 3);
  for (const Index value : {-1, 0, 1}) BOOST_TEST(std::abs(seen[value] - 10000) < 400);
  CHECK_REFUSED("not below", pl::randint(2, 2, {1}, 1));
  CHECK_REFUSED("does not hold", pl::randint<std::uint8_t>(0, 257, {1}, 1));
  CHECK_REFUSED("negative", pl::randn({-1}, 1));
}

BOOST_AUTO_TEST_CASE(composed_reductions_survive_extreme_values) {
  for (const double size : {1e160, 1.0, 1e-170}) {
    const pl::Tensor<double, 1> gappy({4}, {size, -size, std::nan(""), 0});
    BOOST_TEST(same(pl::nanstddev(gappy).item() / size, 1, 1e-15));
  }
  for (const double scale : {0x1p1000, 0x1p-1070, 0.0})
    BOOST_TEST(pl::norm(line({3 * scale, -4 * scale})).item() == 5 * scale);
  BOOST_TEST(pl::norm(line({0x3p100F, 0x4p100F})).item() == 0x5p100F);
  const pl::Tensor<double, 2> x(
      {4, 2}, std::array{1000.0, 1000.0, -infinite, -infinite, infinite, 1.0, missing, 1.0});
  BOOST_TEST(
      holds(pl::logsumexp(x, 1), {4}, {1000 + std::log(2), -infinite, infinite, missing}, 1e-15));
  BOOST_TEST(holds(pl::log_softmax(line({0.0, -2000.0}), 0), {0, -2000}));

  const pl::Tensor<float, 2> gaps({3, 3}, std::array{missing, missing, missing, 1e6 + 1, missing,
                                                     1e6 + 3, missing, infinite, missing});
  BOOST_TEST(holds(pl::nanmin(gaps, 1), {missing, 1e6 + 1, infinite}));
  BOOST_TEST(holds(pl::nanvar(gaps, 1), {missing, 2, missing}));
  BOOST_TEST(pl::nanstddev(line({0.1, 0.1, missing, 0.1})).item() == 0);
  CHECK_REFUSED("nanmin: a reduced dim", pl::nanmin(gaps.narrow(1, 0, 0), 1));
  CHECK_REFUSED("eps", pl::layer_norm(gaps, 1, -1));
  static_assert(has_elements<Index, decltype(pl::nansum(line({1})))> &&
                has_elements<float, decltype(pl::norm(line<std::complex<float>>({1})))> &&
                has_elements<pl::half, decltype(pl::nanmean(line<pl::half>({})))>);
}

BOOST_AUTO_TEST_CASE(layer_norm_and_silu_survive_extreme_values) {
  BOOST_TEST(holds(pl::layer_norm(pl::eval(pl::full({7}, 0.1F)), 0, 1e-12), {0, 0, 0, 0, 0, 0, 0}));
  BOOST_TEST(holds(pl::layer_norm(line({0x1p100F, 0x3p100F}), 0), {-1, 1}));
  BOOST_TEST(holds(pl::layer_norm(line({0x1p126F, 0x3p126F}), 0), {-1, 1}));
  const auto total = [](const auto& x) { return pl::silu(x).sum(); };
  BOOST_TEST(holds(pl::grad(total, line({0.0F, 4e7F, -4e7F})), {0.5, 1, 0}));
}

BOOST_AUTO_TEST_CASE(padding_never_wins_a_max_pool) {
  const auto bytes = line<std::int8_t>({-5, -7, -9, -8, -6});
  BOOST_TEST(holds(pl::max_pool(bytes, {.kernel = 2, .stride = 2, .padding = 1}), {-5, -7, -6}));
  BOOST_TEST(holds(pl::max_pool(bytes, pl::covering({5}, pl::Window<1>{2, 2})), {-5, -8, -6}));
  const auto pooled = [](const auto& x) { return pl::max_pool(x, {2, 2, 1}); };
  BOOST_TEST(holds(pl::vjp(pooled, line({2.0, 3.0}), line({-infinite, 1.0, missing})), {2, 0, 3}));
  CHECK_REFUSED("more than half", pl::max_pool(bytes, {.kernel = 3, .padding = 2}));
  CHECK_REFUSED("holds no element", pl::avg_pool(seq(4), {.kernel = 2, .stride = 2, .blocks = 3}));
}
