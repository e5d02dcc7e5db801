// Typed expressions on random shapes and layouts. Each generic lambda runs on pleat, where it is
// fused, and on the reference, where it goes step by step.

#include "support/testing.hpp"

using namespace testing;
using pl::Shape;

namespace {

using reference::Array;

void for_seeds(unsigned count, const std::function<void(Random&)>& body) {
  on_every_target([&] {
    for (unsigned seed = 0; seed != count; ++seed) {
      Random random(seed);
      BOOST_TEST_CONTEXT("seed " << seed) { body(random); }
    }
  });
}

/// The result goes to a destination of any layout, whose gaps must stay as they were.
template <class E>
void check_result(Random& random, const E& e, const Array& expected, double tolerance = 0) {
  const auto destination = random.strided<typename E::value_type>(e.sizes());
  const auto bounds = pl::detail::Access::bounds(destination);
  const auto memory = pl::borrow(bounds.first, {bounds.end - bounds.first});
  destination.assign(0);
  const Array before = to_reference(memory);
  destination.assign(e);
  BOOST_TEST(same(to_reference(destination), expected, tolerance));
  destination.assign(0);
  BOOST_TEST(same(to_reference(memory), before));
}

template <class F, class... Xs>
void check(Random& random, F f, const Xs&... xs) {
  check_result(random, f(xs...), f(to_reference(xs)...));
}

template <std::size_t N>
Shape<N> random_sizes(Random& random, Index least, Index most) {
  Shape<N> sizes{};
  for (Index& extent : sizes)
    extent = random.between(least, random.one_in(2) ? most : std::min(most, least + 5));
  return sizes;
}

template <std::size_t K>
void check_windows(Random& random, Index longest) {
  const auto spatial = random_sizes<K>(random, 1, longest);
  const List spatial_list(spatial.begin(), spatial.end());
  const auto x = random.strided(pl::detail::concat(Shape<1>{random.between(1, 3)}, spatial));
  const auto window = random.window(spatial);
  const auto slides = reference::slides_of(window, spatial_list);
  const auto taps = pl::windows(x, window);
  check_result(random, taps, windows(to_reference(x), slides));

  const auto y = random.strided(taps.sizes());
  const auto merges = [&](auto how, reference::Merge kind) {
    check_result(random, pl::merge_windows(y, spatial, window, how),
                 merge_windows(to_reference(y), spatial_list, slides, kind), 1e-6);
  };
  merges(pl::merge::sum, reference::Merge::sum);
  merges(pl::merge::mean, reference::Merge::mean);
  merges(pl::merge::max, reference::Merge::max);
  BOOST_TEST((taps * y).sum().item() == (x * pl::merge_windows(y, spatial, window)).sum().item());

  const auto columns = pl::im2col(x, window);
  const auto weight = random.strided(Shape<2>{columns.size(0), 1});
  const auto z = random.strided(columns.sizes());
  check_result(random, pl::col2im(relu(columns * weight - 1), spatial, window),
               col2im(relu(im2col(to_reference(x), slides) * to_reference(weight) - 1),
                      spatial_list, slides, reference::Merge::sum));
  BOOST_TEST((columns * z).sum().item() == (x * pl::col2im(z, spatial, window)).sum().item());
}

}  // namespace

using Widths = std::tuple<std::int8_t, std::int16_t, float, double>;
using Reals = std::tuple<float, double>;

BOOST_AUTO_TEST_CASE_TEMPLATE(every_length_and_layout, T, Widths) {
  on_every_target([] {
    Random random(1);
    for (Index length = 0; length != 150; ++length) {
      for (const Index rows : {1, 2, 3, 4, 19, 70}) {
        const auto a = random.strided<T>(Shape<2>{rows, length});
        const auto b = random.strided<T>(Shape<2>{length, random.one_in(3) ? 1 : rows});
        check(random, [](const auto& x, const auto& y) { return x * y.transpose(0, 1) + 1; }, a, b);
        check(random, [](const auto& x) { return x.transpose(0, 1); }, a);
        check(random, [](const auto& x) { return x.sum({0}); }, a);
        check(random, [](const auto& x) { return relu(x).sum({1}); }, a);
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(moves_over_arithmetic) {
  for_seeds(150, [](Random& random) {
    const auto sizes = random_sizes<3>(random, 2, 30);
    const auto a = random.strided(sizes);
    const auto b = random.strided(Shape<2>{sizes[1], random.one_in(2) ? 1 : sizes[2]});
    const Index dim = random.between(0, 2);
    const Index other = random.between(0, 2);
    const Index size = random.between(1, a.size(dim));
    const Index step = random.between(1, 3);
    const Index n = a.size(dim);
    check(
        random,
        [&](const auto& x, const auto& y) {
          return relu(x - y).narrow(dim, n - size, size).transpose(dim, other) * 2;
        },
        a, b);
    check(
        random,
        [&](const auto& x, const auto& y) {
          return (x * y).unfold(dim, size, step).flip(other) - 1;
        },
        a, b);
    check(
        random,
        [&](const auto& x, const auto& y) { return (x + y).unfold(dim, size, step).sum({-1}); }, a,
        b);
    check(
        random,
        [&](const auto& x, const auto& y) {
          return (y * 3).expand({sizes[0], sizes[1], sizes[2]}).sum({dim, (dim + 1) % 3}) +
                 x.sum({dim, (dim + 1) % 3});
        },
        a, b);
    check(
        random,
        [&](const auto& x, const auto& y) {
          return (x + y).transpose(dim, other).reshape({sizes[2], -1}) * x.reshape({sizes[2], -1});
        },
        a, b);
    check(
        random,
        [&](const auto& x, const auto& y) {
          return cat(dim, -1 * x, x * y).transpose(dim, other).reshape({-1, sizes[1]}).amax({0});
        },
        a, b);
    check(
        random,
        [&](const auto& x, const auto& y) {
          return pad(x * y, dim, 1, 1, pl::border::reflect).unfold(dim, 3, 1).amax({-1}) - x;
        },
        a, b);
    check(
        random,
        [&](const auto& x) {
          return x.unfold(1, 2, step).unfold(2, 2, step).unfold(0, 2, 1).sum({-3, -2, -1});
        },
        a);
    const auto g = random.strided(a.unfold(dim, size, step).sizes());
    BOOST_TEST((a.unfold(dim, size, step) * g).sum().item() ==
               (a * pl::unfold_backward(g, sizes, dim, size, step)).sum().item());
  });
}

BOOST_AUTO_TEST_CASE(windows_and_their_adjoints) {
  for_seeds(120, [](Random& random) {
    check_windows<1>(random, 400);
    check_windows<2>(random, 30);
    check_windows<3>(random, 7);
  });
  for_seeds(4, [](Random& random) { check_windows<4>(random, 3); });
  for_seeds(6, [](Random& random) { check_windows<2>(random, 260); });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(contractions_of_every_shape, T, Reals) {
  for_seeds(40, [](Random& random) {
    const auto [rows, columns] = random_sizes<2>(random, 1, 75);
    const Index depth = random.between(0, random.one_in(6) ? 300 : 20);
    const auto a = random.strided<T>(Shape<3>{random.between(1, 2), rows, depth});
    const auto b = random.strided<T>(Shape<2>{depth, columns});
    check(random, [](const auto& x, const auto& y) { return matmul(x, y); }, a, b);
    check(random, [](const auto& x, const auto& y) { return relu(matmul(x + 1, y)) * 2; }, a, b);
  });
}

BOOST_AUTO_TEST_CASE(streamed_results_equal_cached_ones) {
  // Only a large destination bypasses the cache, so each slice of it gives the plain result.
  const auto check_slices = [](Random& random, const auto& e) {
    const Index offset = random.between(0, 1) * random.between(1, 15);
    pl::Tensor<float, 1> memory({e.numel() + 16});
    const auto whole = memory.narrow(0, offset, e.numel()).view(e.sizes()).assign(e);
    for (Index i = 0; i != e.size(0); ++i)
      BOOST_TEST((whole.select(0, i) == pl::eval(e.select(0, i))).all().item());
    BOOST_TEST(abs(memory.narrow(0, 0, offset)).sum().item() +
                   abs(memory.narrow(0, offset + e.numel(), 16 - offset)).sum().item() ==
               0);
  };
  for_seeds(8, [&](Random& random) {
    const Index width =
        std::array<Index, 4>{17, 56, 61, 1031}[static_cast<std::size_t>(random.between(0, 3))];
    const auto x = random.integers(Shape<3>{4, 800'000 / width, width + 1}).narrow(2, 1, width);
    check_slices(random, x);
    check_slices(random, x * x.narrow(2, 0, 1) + 1);
    check_slices(random, x.transpose(1, 2) + 1);
    check_slices(random, pl::cat(2, x, -x));
  });
}

BOOST_AUTO_TEST_CASE(windows_are_added_batch_by_batch) {
  for_seeds(60, [](Random& random) {
    const auto spatial = random_sizes<2>(random, 1, 25);
    const auto window = random.window(spatial);
    const auto expected = random.strided(pl::detail::concat(Shape<1>{2}, spatial));
    const auto all = random.strided(pl::windows(expected, window).sizes());
    const auto tiles = all.template flatten<1, 2>().movedim(1, 0);
    pl::Tensor stitched = expected;
    expected += pl::merge_windows(all, spatial, window);
    for (Index first = 0, count = 0; first != tiles.size(0); first += count) {
      count = random.between(0, tiles.size(0) - first);
      pl::add_windows(stitched, tiles.narrow(0, first, count), window, first);
    }
    BOOST_TEST(agree(stitched, expected));
    CHECK_REFUSED("do not fit", pl::add_windows(stitched, tiles, window, 1));
  });
}
