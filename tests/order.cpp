// Sorts and ranks against the standard library's, at the sizes where each method takes over.

#include <atomic>

#include "support/guarded.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

using Numbers = std::vector<long double>;
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

template <class T, std::size_t N>
Numbers numbers_of(const Tensor<T, N>& values) {
  return {values.begin(), values.end()};
}

bool is_less(long double a, long double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

bool match(const Numbers& a, const Numbers& b) {
  return std::ranges::equal(a, b, [](auto x, auto y) { return !is_less(x, y) && !is_less(y, x); });
}

/// Any bits, or only a few values. Floats get NaNs of both signs.
template <class T>
Tensor<T, 2> awkward(Random& random, const Shape<2>& sizes) {
  Tensor<T, 2> result(sizes);
  const bool has_ties = random.one_in(3);
  const Index rarity = random.between(1, 8) * (random.one_in(2) ? sizes[1] : 2);
  for (T& value : result) {
    value = static_cast<T>(has_ties ? random.between(-2, 2)
                                    : random.between(-(1 << 30), 1 << 30) *
                                          (sizeof(T) == 8 ? 0x1FFFFFFFF : 1));
    if constexpr (!std::integral<T>) {
      const std::array special{not_a_number, -not_a_number, infinity, -infinity, -0.0F};
      if (random.one_in(rarity)) value = static_cast<T>(special.begin()[random.between(0, 4)]);
    }
  }
  return result;
}

struct Sorted {
  Numbers values;
  Numbers places;
};

/// The first `count` of each row.
Sorted sorted_rows(const Numbers& all, Index length, Index count, bool descending) {
  Sorted result;
  List places(static_cast<std::size_t>(length));
  for (auto row = all.begin(); row != all.end(); row += length) {
    std::iota(places.begin(), places.end(), 0);
    const auto precedes = [&](Index a, Index b) {
      return descending ? is_less(row[b], row[a]) : is_less(row[a], row[b]);
    };
    std::ranges::sort(
        places, [&](Index a, Index b) { return precedes(a, b) || (!precedes(b, a) && a < b); });
    for (const Index place : std::span(places).first(static_cast<std::size_t>(count))) {
      result.values.push_back(row[place]);
      result.places.push_back(static_cast<long double>(place));
    }
  }
  return result;
}

Numbers medians_of_rows(Numbers all, Index length, bool skips_nan) {
  Numbers result;
  for (auto row = all.begin(); row != all.end(); row += length) {
    const auto end = std::remove_if(row, row + length, [](auto x) { return std::isnan(x); });
    const auto middle = row + (end - row - 1) / 2;
    std::nth_element(row, middle, end);
    result.push_back(end == row || (end != row + length && !skips_nan) ? not_a_number : *middle);
  }
  return result;
}

template <class T>
void check_sorts(Random& random, Index rows, Index length) {
  BOOST_TEST_INFO_SCOPE(sizeof(T) << " bytes, " << rows << " x " << length);
  const Tensor values = awkward<T>(random, {rows, length});
  const Numbers all = numbers_of(values);
  const bool lies_across = random.one_in(3);
  const Flush<T> in(lies_across ? Shape<2>{length, rows} : values.sizes(),
                    {random.one_in(2), false});
  const auto x = in.view.transpose(0, lies_across ? 1 : 0).assign(values);
  const Sorted up = sorted_rows(all, length, length, false);
  const Sorted down = sorted_rows(all, length, length, true);
  const Flush<T> out(values.sizes(), {true, false});
  BOOST_TEST(match(numbers_of(Tensor(out.view.assign(pl::sort(x)))), up.values));
  BOOST_TEST(match(numbers_of(Tensor(pl::sort(x, pl::descending))), down.values));
  BOOST_TEST(match(numbers_of(Tensor(pl::argsort(x))), up.places));
  BOOST_TEST(match(numbers_of(Tensor(pl::argsort(x, 1, pl::descending))), down.places));
  const Index k = random.between(1, std::max<Index>(length / random.between(1, 40), 1));
  const auto [greatest, places] = pl::eval(pl::topk(x, k));
  const Sorted top = sorted_rows(all, length, k, true);
  BOOST_TEST((match(numbers_of(greatest), top.values) && match(numbers_of(places), top.places)));
  BOOST_TEST(match(numbers_of(Tensor(pl::median(x, 1))), medians_of_rows(all, length, false)));
  BOOST_TEST(match(numbers_of(Tensor(pl::nanmedian(x, 1))), medians_of_rows(all, length, true)));
}

template <class T>
void check_filter(Random& random, const Shape<2>& sizes, const pl::Window<2>& window) {
  BOOST_TEST_INFO_SCOPE(sizeof(T) << " bytes, " << sizes[0] << " x " << sizes[1] << ", window "
                                  << window.kernel[0] << " x " << window.kernel[1]);
  const Flush<T> in(sizes, {random.one_in(2), random.one_in(2)});
  in.view.assign(awkward<T>(random, sizes));
  const auto mode = sizes[1] < 7 || sizes[0] < 7 || random.one_in(2) ? pl::border::replicate
                                                                     : pl::border::circular;
  const auto taps = pl::windows(in.view.flip(random.between(0, 1)), window, mode);
  const Numbers all = numbers_of(Tensor(taps));
  const Index length = window.kernel[0] * window.kernel[1];
  const Flush<T> out({taps.size(0), taps.size(1)}, {true, true});
  BOOST_TEST(match(numbers_of(Tensor(out.view.assign(pl::median(taps, {2, 3})))),
                   medians_of_rows(all, length, false)));
  BOOST_TEST(
      match(numbers_of(Tensor(pl::nanmedian(taps, {2, 3}))), medians_of_rows(all, length, true)));
}

template <class T>
void check_type(Random& random) {
  for (const Index length : {1, 2, 3, 7, 16, 25, 26, 33, 64, 130, 1000, 2048})
    check_sorts<T>(random, random.between(1, length < 100 ? 150 : 24), length);
  check_sorts<T>(random, 2, 9000);
  for (const Index side : {3, 5, 7}) {
    check_filter<T>(random, {random.between(7, 20), random.between(7, 200)},
                    {.kernel = side, .padding = side / 2});
    check_filter<T>(random, {90, random.between(14, 17)}, {.kernel = side});
  }
  for (int round = 0; round != 4; ++round) {
    const Shape<2> sizes{random.between(1, 30), random.between(1, 150)};
    check_filter<T>(random, sizes, random.window(sizes));
  }
  check_filter<T>(random, {1, 2500},
                  {.kernel = {1, random.between(40, 300)},
                   .stride = random.between(1, 3),
                   .dilation = random.between(1, 3)});
  check_filter<T>(random, {200, 3}, {.kernel = {random.between(40, 90), 2}});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(order)

BOOST_AUTO_TEST_CASE(every_method_agrees_with_the_standard_library) {
  Random random(1);
  on_every_target([&] {
    check_type<float>(random);
    check_type<double>(random);
    // The middle of this one is read in place.
    check_filter<double>(random, {9, 4000}, {.kernel = 3, .padding = 1});
    check_type<std::uint8_t>(random);
    check_type<std::int16_t>(random);
    check_type<std::uint64_t>(random);
  });
}

BOOST_AUTO_TEST_CASE(long_lines_fit_their_workspace) {
  const Tensor x = Random(5).reals<double>(Shape<1>{300'000});
  const Tensor sorted = pl::sort(x);
  BOOST_TEST(std::ranges::is_sorted(sorted));
  BOOST_TEST(x(pl::argsort(x)(77)) == sorted(77));
  BOOST_TEST(std::get<0>(pl::topk(x, 30'000))(-1) == sorted(270'000));
  const Tensor rolling = pl::median(x.unfold(0, 50'000, 1), 1);
  for (const Index start : {0, 149'999, 150'000, 250'000})
    BOOST_TEST(rolling(start) == pl::sort(x.narrow(0, start, 50'000))(24'999));
}

BOOST_AUTO_TEST_CASE(other_element_types_keep_their_type) {
  const Tensor<pl::half, 1> halves({4},
                                   {pl::half(2), pl::half(-3), pl::half(infinity), pl::half(-1)});
  BOOST_TEST(holds(pl::argsort(halves), {1, 3, 0, 2}));
  static_assert(std::same_as<decltype(pl::median(halves).item()), pl::half>);
  BOOST_TEST(static_cast<float>(pl::median(halves).item()) == -1);
  BOOST_TEST(holds(pl::sort(Tensor<bool, 1>({3}, {true, false, true})), {0, 1, 1}));
  BOOST_TEST(holds(pl::sort(Tensor<std::int8_t, 1>({3}, {127, -128, 0})), {-128, 0, 127}));
}

BOOST_AUTO_TEST_CASE(edges) {
  BOOST_TEST(holds(pl::sort(seq(0, 3)), {0, 3}, {}));
  BOOST_TEST(holds(pl::sort(seq(3, 0)), {3, 0}, {}));
  BOOST_TEST(holds(std::get<0>(pl::topk(seq(2, 3), 0)), {2, 0}, {}));
  BOOST_TEST(holds(pl::median(seq(0, 3), 1), {0}, {}));
  BOOST_TEST(pl::median(seq(4).sum()).item() == 10);
  BOOST_TEST(pl::argsort(seq(4).sum()).item() == 0);
  BOOST_TEST(pl::quantile(Tensor<float, 1>({2}, {-3e38F, 3e38F}), 0.5).item() == 0);
  BOOST_TEST(pl::quantile(Tensor<float, 1>({3}, {1, infinity, infinity}), 0.75).item() == infinity);
  CHECK_REFUSED("k is 4, but dim 1", pl::topk(seq(2, 3), 4));
  CHECK_REFUSED("k must be at least 0", pl::topk(seq(2, 3), -1));
  CHECK_REFUSED("is empty, so it has no median", pl::median(seq(3, 0), 1));
  CHECK_REFUSED("q must lie between 0 and 1", pl::quantile(seq(3), not_a_number));
  CHECK_REFUSED("too long for any memory", pl::median(pl::ones({64, Index{1} << 50}), 1));
  CHECK_REFUSED("sort", pl::sort(seq(3), 1));
}

BOOST_AUTO_TEST_CASE(a_result_may_replace_its_input_or_be_read_in_part) {
  const Tensor before = Random(2).reals(Shape<2>{70, 300});
  Tensor x = before;
  BOOST_TEST(agree(x = pl::sort(x, 0), pl::sort(before, 0)));
  BOOST_TEST(agree(pl::sort(before, 0).narrow(0, 11, 5).flip(1), x.narrow(0, 11, 5).flip(1)));
  BOOST_TEST(pl::sort(before, 0)(69, 7) == before.select(1, 7).amax().item());
  const auto filtered = [](const auto& y) {
    return pl::median(pl::windows(y, {.kernel = 3, .padding = 1}), {2, 3});
  };
  x = before;
  BOOST_TEST(agree(x = filtered(x), filtered(before)));
  BOOST_TEST(agree(filtered(filtered(before)), filtered(x)));
}

BOOST_AUTO_TEST_CASE(equal_elements_share_the_gradient_of_a_median) {
  const Tensor<float, 1> x({5}, {2, 9, 2, -1, 7});
  BOOST_TEST(holds(pl::grad([](const auto& v) { return pl::median(v); }, x), {0.5, 0, 0.5, 0, 0}));
}

BOOST_AUTO_TEST_CASE(windows_are_never_stored) {
  const Tensor picture = Random(3).reals(Shape<2>{600, 800});
  const auto check = [](const pl::Explanation& plan) {
    BOOST_TEST(plan.temporary_bytes == 0, plan.text);
    BOOST_TEST(plan.scratch_bytes < 2 << 20, plan.text);
  };
  check(pl::explain(pl::median(pl::windows(picture, {.kernel = 5, .padding = 2}), {2, 3})));
  check(pl::explain(pl::median((picture * 2).flatten().unfold(0, 1000, 1), 1) * 2));
  check(pl::explain(pl::sort(picture * 2) * 2));
}

BOOST_AUTO_TEST_CASE(a_line_is_computed_once_whichever_way_it_is_read) {
  const Tensor x = Random(4).reals(Shape<2>{700, 900});
  std::atomic<Index> calls = 0;
  const auto rows = pl::map_lines([&calls](auto /*line*/, auto /*results*/) { ++calls; }, x, 1);
  const auto plain = pl::lazy(rows);
  for (const pl::Lazy<float, 2>& reader : std::initializer_list<pl::Lazy<float, 2>>{
           pl::sort(rows, 0), pl::sort(plain * 2, 1), pl::median(rows, 0, pl::keepdim),
           rows.cumsum(0), pl::cummax(plain * 2, 1), plain.sum(0, pl::keepdim),
           plain.transpose(0, 1) * 2, pl::pad(rows, 1, 3, 3), matmul(plain.transpose(0, 1), x)}) {
    calls = 0;
    BOOST_TEST(abs(pl::eval(reader)).amax().item() == 0);
    BOOST_TEST(calls == 700, calls << " calls in " << pl::explain(reader));
  }
}

BOOST_AUTO_TEST_SUITE_END()
