// Hostile numbers and guard pages, for the words that `hostile_numbers.cpp` and `memory.cpp` omit.

#include "support/guarded.hpp"
#include "support/hostile.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

double real_of(Index number) { return static_cast<double>(number); }

template <class T>
using Words = std::vector<pl::Lazy<T, 2>> (*)(const pl::View<const T, 2>&);

/// Each word gives beside guard pages what it gives in ordinary memory.
template <class T>
void check_guarded(Words<T> words) {
  on_every_target([&] {
    for (Index columns = 1; columns < 170; columns += columns < 36 ? 1 : 19) {
      const Tensor values = Random(4).integers<T>(Shape<2>{2 + columns % 5, columns});
      const auto expected = words(values);
      for (const Placing placing : placings) {
        const Flush<T> in(values.sizes(), placing);
        const auto guarded = words(in.view.assign(values));
        for (std::size_t i = 0; i != guarded.size(); ++i) {
          const Flush<T> out(guarded[i].sizes(), placing);
          BOOST_TEST(agree(out.view.assign(guarded[i]), expected[i], placing.each_row ? 1e-5 : 0),
                     "word " << i << " of " << columns << " columns");
        }
      }
    }
  });
}

template <class T>
std::vector<pl::Lazy<T, 2>> pools(const pl::View<const T, 2>& x) {
  std::vector<pl::Lazy<T, 2>> all;
  const Index two = std::min<Index>(x.size(1), 2);
  const pl::Window<2> halving{.kernel = {2, two}, .stride = {2, two}};
  for (const pl::Window<2>& window :
       {halving, pl::covering(x.sizes(), halving), pl::Window<2>{.kernel = 3, .padding = 1},
        pl::Window<2>{.kernel = 3, .stride = 2, .padding = 1},
        pl::Window<2>{.kernel = {1, 7}, .stride = {1, 3}, .padding = {0, 3}},
        pl::Window<2>{.kernel = {2, x.size(1)}}}) {
    all.emplace_back(pl::max_pool(x, window));
    if constexpr (std::floating_point<T>) {
      all.emplace_back(pl::avg_pool(x, window));
      const auto both = [&](const auto& y) {
        return pl::max_pool(y, window) + pl::avg_pool(y, window);
      };
      all.emplace_back(pl::vjp(both, all.back(), x));
    }
  }
  return all;
}

template <class T>
std::vector<pl::Lazy<T, 2>> random_numbers(const pl::View<const T, 2>& x) {
  const auto whole = pl::randint<T>(-5, 90, x.sizes(), 1);
  if constexpr (std::floating_point<T>) {
    return {whole, pl::rand<T>(x.sizes(), 2), pl::randn<T>(x.sizes(), 3)};
  } else {
    return {whole};
  }
}

std::vector<Matrix> other_words(const pl::View<const float, 2>& x) {
  const auto [rows, columns] = x.sizes();
  const auto first = x.select(0, 0);
  const auto signs = pl::cast<Index>(x < 0) * -1;
  std::vector<Matrix> all{pl::rearrange<"a b -> b a">(x),
                          pl::tril(x, 1),
                          pl::triu(x, -1),
                          pl::diff(x, 0),
                          std::get<1>(pl::meshgrid(x.select(1, -1), first)),
                          pl::linspace(0, 1, columns).expand({rows, columns}),
                          pl::eye(rows, columns),
                          pl::isclose(x, first) * 1.0F,
                          atan2(x, first) + pl::gelu(x),
                          pl::searchsorted(pl::sort(first), x) * 1.0F,
                          pl::one_hot(signs.select(0, 0), 3) * 1.0F,
                          pl::histc(x, columns, -3, 3).unsqueeze(0) * 1.0F,
                          pl::cross_entropy(x, pl::zeros<Index>({rows})).expand({1, 1})};
  for (const Index dim : {0, 1}) {
    all.insert(all.end(),
               {pl::logsumexp(x, dim, pl::keepdim), pl::norm(x, dim, pl::keepdim),
                pl::count_nonzero(x, dim, pl::keepdim) * 1.0F, pl::nanmean(x, dim, pl::keepdim),
                pl::nanmax(x, dim, pl::keepdim), pl::nanvar(x, dim, pl::keepdim),
                pl::nanmedian(x, dim, pl::keepdim), pl::quantile(x, 0.3, dim, pl::keepdim),
                pl::log_softmax(x, dim), pl::layer_norm(x, dim), pl::argsort(x, dim) * 1.0F,
                std::get<0>(pl::topk(x, 1, dim)), pl::cumprod(pl::sign(x), dim), pl::cummin(x, dim),
                pl::recurrence(first / 4, x, dim), pl::gather(x, dim, signs)});
  }
  return all;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(everyday_limits)

BOOST_AUTO_TEST_CASE(hostile_numbers_give_a_result_or_an_error, *boost::unit_test::timeout(120)) {
  const Tensor memory = pl::ones({4, 6});
  const Matrix x = memory;
  const Tensor<Index, 2> zeros({4, 6});
  const auto fill = [](auto line, auto results) { std::ranges::fill(results, line.back()); };
  check_zeros_and_ones(
      {[&](Index a, Index b, Index c) {
         return isfinite(pl::linspace(real_of(a), real_of(b), c)).unsqueeze(0) * 1.0F;
       },
       [&](Index a, Index b, Index c) {
         return isfinite(pl::arange(real_of(a), real_of(b), real_of(c))).unsqueeze(0) * 1.0F;
       },
       [&](Index a, Index b, Index c) {
         return pl::map_lines(fill, x.narrow(1, 0, a), b, affordable(c));
       },
       [&](Index a, Index b, Index c) {
         return pl::triu(std::get<0>(pl::meshgrid(pl::ones({a}), pl::ones({b}))), c);
       },
       [&](Index a, Index b, Index c) { return pl::full_like(pl::zeros<bool>({a, b}), c) * 1.0F; },
       [&](Index a, Index b, Index c) {
         return floor(pl::rand({a, b}, static_cast<std::uint64_t>(c)));
       },
       [&](Index a, Index b, Index c) {
         return isfinite(pl::randn({a, b}, static_cast<std::uint64_t>(c))) * 1.0F;
       },
       [&](Index a, Index b, Index c) { return ((((zeros + 1) << a >> b) % c) == 0) * 1.0F; },
       [&](Index a, Index b, Index c) {
         return pl::isclose(x, real_of(a), real_of(b), real_of(c)) * 1.0F;
       },
       [&](Index a, Index b, Index c) {
         return pl::nanmin(pl::nanmax(pl::nanmean(x, a, pl::keepdim), b, pl::keepdim), c,
                           pl::keepdim);
       },
       [&](Index a, Index b, Index c) {
         return pl::nan_to_num(pl::nanvar(x, {a, b}, pl::correction{c}, pl::keepdim));
       },
       [&](Index a, Index b, Index c) {
         const auto norms = pl::norm(pl::logsumexp(x, a, pl::keepdim), b, pl::keepdim);
         return (pl::count_nonzero(norms, c, pl::keepdim) > 0) * 1.0F;
       },
       [&](Index a, Index b, Index c) {
         return isnan(pl::layer_norm(pl::log_softmax(x, a), b, real_of(c))) * 1.0F;
       },
       [&](Index a, Index b, Index c) {
         return (pl::argsort(pl::nanmedian(pl::cummin(x, a), b, pl::keepdim), c) >= 0) * 1.0F;
       },
       [&](Index a, Index b, Index c) {
         return pl::scatter_add(x * 0, a, zeros + b, pl::gather(x, a, zeros + c) * 0);
       },
       [&](Index a, Index b, Index c) { return pl::one_hot(pl::full({a}, b), c) * 1.0F; },
       [&](Index a, Index b, Index c) {
         return (pl::histc(x, affordable(a), real_of(b), real_of(c)).unsqueeze(0) > 0) * 1.0F;
       },
       [&](Index a, Index b, Index c) {
         return round(pl::interpolate(x.narrow(1, 0, a), {b, c}, pl::linear));
       },
       [&](Index a, Index b, Index c) {
         return isnan(pl::cross_entropy(x.narrow(0, 0, a), pl::full({b}, c))).expand({1, 1}) * 1.0F;
       }},
      memory);
}

BOOST_AUTO_TEST_CASE(no_pool_leaves_its_arrays) {
  check_guarded<float>(pools);
  check_guarded<std::int8_t>(pools);
}

BOOST_AUTO_TEST_CASE(no_random_numbers_leave_their_destination) {
  check_guarded<float>(random_numbers);
  check_guarded<double>(random_numbers);
  check_guarded<std::int8_t>(random_numbers);
  check_guarded<Index>(random_numbers);
}

BOOST_AUTO_TEST_CASE(no_other_word_leaves_its_arrays) { check_guarded<float>(other_words); }

BOOST_AUTO_TEST_CASE(nan_takes_no_share_of_the_gradient_of_an_infinite_extreme) {
  constexpr double low = -std::numeric_limits<double>::infinity();
  const double gap = std::nan("");
  const Tensor<float, 2> x({4, 2}, std::array{low, gap, low, low, gap, gap, gap, 3.0});
  const auto top = [](const auto& y) { return pl::nanmax(y, 1); };
  BOOST_TEST(holds(top(x), {low, low, gap, 3}));
  BOOST_TEST(holds(pl::vjp(top, pl::ones({4}), x), {4, 2}, {1, 0, 0.5, 0.5, 0, 0, 0, 1}));
}

BOOST_AUTO_TEST_SUITE_END()
