// Indexing by data: layouts, element types, bad indices, threads and guard pages.

#include "support/guarded.hpp"
#include "support/samples.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

using Wide = pl::detail::WideIndex;
constexpr Index most = std::numeric_limits<Index>::max();
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// Where `index` reads under a border, or -1 for the fill, whose `mode` is -1.
Index position_under(int mode, Wide index, Index extent) {
  if (mode == -1) return index < 0 || index >= extent ? -1 : static_cast<Index>(index);
  if (mode == 1 || extent == 1) return static_cast<Index>(std::clamp<Wide>(index, 0, extent - 1));
  const Wide period = mode == 0 ? 2 * Wide{extent} - 2 : mode == 2 ? extent : 2 * Wide{extent};
  const Wide turn = (index % period + period) % period;
  return static_cast<Index>(turn < extent ? turn : period - turn - (mode == 3 ? 1 : 0));
}

template <class T, std::size_t N>
void draw(Random& random, const pl::View<T, N>& view, Index low, Index high) {
  for (T& value : view) value = static_cast<T>(random.between(low, high));
}

template <class T, class I>
void check_any_index() {
  using Limits = std::numeric_limits<I>;
  Random random(3);
  for (const Index extent : {1, 2, 7, 300}) {
    for (const Index count : {1, 15, 67, 1100}) {
      const Placing placing = placings[static_cast<std::size_t>(random.between(0, 3))];
      const Flush<T> table({1, extent}, placing);
      const Flush<I> indices({2, count}, placing);
      const Flush<T> out({2, count}, placing);
      draw(random, table.view, 0, 100);
      draw(random, indices.view, -3 * extent, 3 * extent);
      for (const I far : {Limits::min(), Limits::max(), static_cast<I>(Limits::max() / 2 + 1)})
        indices.view(random.between(0, 1), random.between(0, count - 1)) = far;
      for (int mode = -1; mode != 4; ++mode) {
        out.view.assign(mode == -1
                            ? pl::take(table.view, indices.view, 101)
                            : pl::take(table.view, indices.view, static_cast<pl::border>(mode)));
        const auto is_right = [&](T value, I index) {
          const Index position = position_under(mode, index, extent);
          return value == (position < 0 ? T(101) : table.view(0, position));
        };
        BOOST_TEST(std::ranges::equal(out.view, indices.view, is_right),
                   "mode " << mode << ", " << count << " of " << extent);
      }
    }
  }
}

/// Element `(row, column)` of a plane, between its elements and under a border.
template <class Plane>
double between(const Plane& plane, double row, double column, int mode, double fill) {
  double sum = 0;
  for (const double r : {std::floor(row), std::floor(row) + 1}) {
    for (const double c : {std::floor(column), std::floor(column) + 1}) {
      const Index i = position_under(mode, static_cast<Index>(r), plane.size(0));
      const Index j = position_under(mode, static_cast<Index>(c), plane.size(1));
      sum += (1 - std::abs(row - r)) * (1 - std::abs(column - c)) *
             (i < 0 || j < 0 ? fill : plane(i, j));
    }
  }
  return sum;
}

double centre(Index i, Index from, Index to) {
  return (static_cast<double>(i) + 0.5) * static_cast<double>(from) / static_cast<double>(to) - 0.5;
}

template <class T>
void check_resize(const pl::View<T, 3>& x, const pl::View<T, 3>& out, double tolerance) {
  out.assign(pl::interpolate(x, {out.size(1), out.size(2)}, pl::linear));
  double worst = 0;
  for (Index n = 0; n != out.numel(); ++n) {
    const auto [c, i, j] = pl::unravel_index(n, out.sizes());
    const double expected = between(x.select(0, c), centre(i, x.size(1), out.size(1)),
                                    centre(j, x.size(2), out.size(2)), 1, 0);
    worst = std::max(std::abs(out(c, i, j) - expected), worst);
  }
  BOOST_TEST(worst <= tolerance);
}

template <class T>
void check_warp(Random& random, const pl::View<T, 3>& x, const pl::View<T, 3>& out,
                double tolerance) {
  Tensor grid = random.reals(Shape<4>{1, out.size(1), out.size(2), 2});
  // Runs that stay inside the picture have a loop of their own.
  const float reach = random.one_in(2) ? 200 : 40;
  for (float& point : grid) point = std::round(point * reach) / 64;
  const auto mode =
      static_cast<int>(std::array{-1, 1, 2, 3}[static_cast<std::size_t>(random.between(0, 3))]);
  out.unsqueeze(0).assign(
      mode == -1 ? pl::grid_sample(x.unsqueeze(0), grid, 7)
                 : pl::grid_sample(x.unsqueeze(0), grid, static_cast<pl::border>(mode)));
  double worst = 0;
  for (Index n = 0; n != out.numel(); ++n) {
    const auto [c, i, j] = pl::unravel_index(n, out.sizes());
    const double row = (grid(0, i, j, 1) + 1.0) * static_cast<double>(x.size(1)) / 2 - 0.5;
    const double column = (grid(0, i, j, 0) + 1.0) * static_cast<double>(x.size(2)) / 2 - 0.5;
    worst = std::max(std::abs(out(c, i, j) - between(x.select(0, c), row, column, mode, 7)), worst);
  }
  BOOST_TEST(worst <= tolerance, "mode " << mode << " is off by " << worst);
}

template <class T>
void check_resampling(double tolerance) {
  Random random(5);
  for (int round = 0; round != 60; ++round) {
    const Index longest = round < 4 ? 9000 : 90;
    const Shape<3> from{random.between(1, 4), random.between(1, 6),
                        random.between(1, round % 2 == 0 ? longest : 90)};
    const Shape<3> to{from[0], random.between(1, 4), random.between(1, round < 3 ? longest : 70)};
    const Placing placing = placings[static_cast<std::size_t>(round % 4)];
    const Flush<T> guarded_in({from[0] * from[1], from[2]}, placing);
    const Flush<T> guarded_out({to[0] * to[1], to[2]}, placing);
    const auto x = random.one_in(3) ? random.strided<T>(from) : guarded_in.view.view(from);
    const auto out = random.one_in(3) ? random.strided<T>(to) : guarded_out.view.view(to);
    draw(random, x, 0, 255);
    BOOST_TEST_CONTEXT("round " << round) {
      check_resize(x, out, tolerance);
      check_warp(random, x, out, tolerance);
      const auto interleaved = [](const Flush<T>& flat, const Shape<3>& sizes) {
        return flat.view.view({sizes[1], sizes[2], sizes[0]}).movedim(2, 0);
      };
      const Flush<T> pixels_in({from[1], from[2] * from[0]}, placing);
      const Flush<T> pixels_out({to[1], to[2] * to[0]}, placing);
      check_resize(interleaved(pixels_in, from).assign(x), interleaved(pixels_out, to), tolerance);
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(indexing)

BOOST_AUTO_TEST_CASE(no_index_of_any_type_leaves_the_table) {
  on_every_target([] {
    check_any_index<std::uint8_t, std::uint8_t>();
    check_any_index<std::uint8_t, std::int8_t>();
    check_any_index<std::int16_t, std::uint16_t>();
    check_any_index<float, std::int16_t>();
    check_any_index<float, std::uint32_t>();
    check_any_index<float, std::int64_t>();
    check_any_index<double, std::int32_t>();
    check_any_index<std::complex<double>, std::uint64_t>();
  });
}

BOOST_AUTO_TEST_CASE(gather_and_scatter_take_any_layout_lazy_or_not) {
  on_every_target([] {
    Random random(1);
    for (int round = 0; round != 80; ++round) {
      Shape<3> sizes{random.between(1, 4), random.between(1, 9), random.between(1, 70)};
      const auto axis = static_cast<std::size_t>(random.between(0, 2));
      if (round < 6) sizes[static_cast<std::size_t>(round % 3)] = 1500;
      const auto x = random.strided(sizes);
      const Index extent = std::exchange(sizes[axis], random.between(1, random.one_in(3) ? 4 : 50));
      Shape<3> distinct = sizes;
      for (Index& each : distinct) each = random.one_in(4) ? 1 : each;
      const auto drawn = random.strided<std::int32_t>(distinct);
      draw(random, drawn, -extent, extent - 1);
      const auto indices = drawn.expand(sizes);
      const auto source = random.strided(sizes);
      Tensor<float, 3> found(sizes);
      Tensor<float, 3> sums = x;
      for (Index n = 0; n != found.numel(); ++n) {
        Shape<3> at = pl::unravel_index(n, sizes);
        const float term = source(at[0], at[1], at[2]);
        at[axis] = indices(at[0], at[1], at[2]);
        found.data()[n] = x(at[0], at[1], at[2]);
        sums(at[0], at[1], at[2]) += term;
      }
      BOOST_TEST_CONTEXT("round " << round) {
        BOOST_TEST(agree(random.strided(sizes).assign(pl::gather(x, axis, indices)), found));
        BOOST_TEST(agree(-pl::gather(-x, axis, -(-indices)), found));
        BOOST_TEST(agree(
            random.strided(x.sizes()).assign(pl::scatter_add(x, axis, indices, source)), sums));
        const auto lazy = pl::scatter_add(-x, axis, -(-indices), -source);
        BOOST_TEST(agree(-lazy, sums));
        BOOST_TEST(agree(-lazy.narrow(axis, extent / 2, 1), sums.narrow(axis, extent / 2, 1)));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(a_bad_index_is_refused_before_the_first_write) {
  const Threads threads(2);
  const Tensor table = seq(5);
  Tensor<Index, 1> indices({600'000});
  Tensor<float, 1> out(indices.sizes());
  Tensor<Index, 1> counts({5});
  const auto taken = pl::take(table, indices);
  auto prepared = pl::prepare(out, taken);
  on_every_target([&] {
    for (const Index bad : {Index{5}, Index{-6}, Index{1} << 32, most, -most - 1}) {
      indices(-1) = bad;
      const std::string words = " " + std::to_string(bad) + " is out of range for 5";
      CHECK_REFUSED("take: index" + words, out = taken);
      CHECK_REFUSED("take: index" + words, prepared());
      CHECK_REFUSED("gather: index" + words, out = -pl::gather(table, 0, indices));
      CHECK_REFUSED("scatter_add: index" + words,
                    out.narrow(0, 0, 5).assign(pl::scatter_add(table, 0, indices, out)));
      CHECK_REFUSED("bincount: value" + words, counts = pl::bincount(indices, 5));
      CHECK_REFUSED("one_hot: index" + words, counts.assign(pl::one_hot(indices, 5).select(0, -1)));
      BOOST_TEST(taken(0) == 1);
    }
  });
  BOOST_TEST(std::ranges::count(out, 0) == out.numel());
  BOOST_TEST(holds(counts, {0, 0, 0, 0, 0}));
  indices(-1) = -1;
  CHECK_REFUSED("value -1 is out", counts = pl::bincount(indices, 5));
  prepared();
  BOOST_TEST(holds(out.narrow(0, 599'998, 2), {1, 5}));
  const Tensor<std::uint64_t, 1> huge({1}, {~std::uint64_t{0}});
  CHECK_REFUSED("index 18446744073709551615 is out", pl::eval(pl::take(table, huge)));
}

BOOST_AUTO_TEST_CASE(a_destination_may_be_the_table_or_the_indices) {
  Tensor<Index, 1> order({4}, {1, 2, 3, 0});
  order = pl::take(order, order);
  BOOST_TEST(holds(order, {2, 3, 0, 1}));
  order = pl::scatter_add(order, 0, order, order);
  BOOST_TEST(holds(order, {2, 4, 2, 4}));
}

BOOST_AUTO_TEST_CASE(counts_and_sums_do_not_depend_on_threads) {
  Random random(2);
  Tensor<std::uint8_t, 2> picture({701, 1003});
  std::vector<double> counts(256);
  Tensor<float, 1> sums({256});
  const Tensor weights = random.reals(Shape<1>{picture.numel()});
  for (Index n = 0; n != picture.numel(); ++n) {
    const auto value = static_cast<std::uint8_t>(random.between(0, 255));
    ++counts[picture.data()[n] = value];
    sums(value) += weights(n);
  }
  for (const int count : {1, 2, 3}) {
    const Threads threads(count);
    BOOST_TEST(holds(pl::bincount(picture, 256), counts));
    BOOST_TEST(holds(pl::bincount(picture.slice(1, 0, 1003, 2), 256) +
                         pl::bincount(picture.slice(1, 1, 1003, 2), 256),
                     counts));
    BOOST_TEST(holds(pl::histc(picture, 256, 0, 256), counts));
    BOOST_TEST(agree(pl::scatter_add(pl::zeros({256}), 0, picture.flatten(), weights), sums));
    Tensor<Index, 1> out({256});
    pl::prepare(out, pl::bincount(picture, 256))();
    BOOST_TEST(holds(out, counts));
  }
}

BOOST_AUTO_TEST_CASE(only_a_lazy_table_that_is_read_anywhere_is_stored) {
  const Tensor<float, 2> x({2000, 1000});
  const Tensor<std::int32_t, 2> indices(x.sizes());
  BOOST_TEST(pl::explain(-pl::take(x, -indices)).temporary_bytes == 0);
  BOOST_TEST(pl::explain(-pl::gather(-x, 1, indices)).temporary_bytes == 0);
  BOOST_TEST(pl::explain(pl::bincount(-indices, 9)).temporary_bytes == 0);
  BOOST_TEST(pl::explain(-pl::one_hot(indices, 9)).temporary_bytes == 0);
  BOOST_TEST(pl::explain(-pl::interpolate(-x, {3000, 700}, pl::linear)).temporary_bytes == 0);
  BOOST_TEST(pl::explain(-pl::interpolate(-x, {3000, 700}, pl::nearest)).temporary_bytes == 0);
  BOOST_TEST(pl::explain(pl::take(-x, indices)).temporary_bytes == x.numel() * 4);
}

BOOST_AUTO_TEST_CASE(resampling_takes_any_layout_and_stays_inside) {
  on_every_target([] {
    check_resampling<std::uint8_t>(0.5001);
    check_resampling<float>(1e-4);
  });
  const Tensor x = Random(1).reals(Shape<3>{2, 500, 700});
  const Tensor negated = -x;
  for (const Shape<2> sizes : {Shape<2>{1201, 333}, Shape<2>{90, 1500}}) {
    BOOST_TEST(
        agree(pl::interpolate(-x, sizes, pl::linear), pl::interpolate(negated, sizes, pl::linear)));
    BOOST_TEST(agree(pl::interpolate(-x, sizes, pl::nearest),
                     pl::interpolate(negated, sizes, pl::nearest)));
  }
  const Tensor<std::int16_t, 1> steps({2}, {-1000, 1001});
  BOOST_TEST(
      holds(pl::interpolate(steps, {4}, pl::linear, pl::align_corners), {-1000, -333, 334, 1001}));
}

BOOST_AUTO_TEST_CASE(hostile_values_have_their_stated_meanings) {
  BOOST_TEST(pl::searchsorted(Tensor<float, 1>({2}, {0.1F, 0.7F}), 0.7).item() == 1);
  const Tensor<std::uint64_t, 1> large({2}, {1, std::uint64_t{1} << 63U});
  BOOST_TEST((pl::searchsorted(large, 5).item() == 1 && pl::searchsorted(large, -5).item() == 0));
  on_every_target([] {
    const Tensor<float, 1> odd({7}, {-infinity, -3e38F, 0, 1, 3e38F, infinity, not_a_number});
    BOOST_TEST(holds(pl::searchsorted(odd, odd), {0, 1, 2, 3, 4, 5, 6}));
    BOOST_TEST(holds(pl::searchsorted(odd.slice(0, 0, 7, 2), odd), {0, 1, 1, 2, 2, 3, 3}));
    BOOST_TEST(pl::searchsorted(pl::arange(40), 2.5).item() == 3);
    BOOST_TEST(holds(pl::histc(odd, 3, -3e38, 3e38), {1, 2, 1}));
    CHECK_REFUSED("range of the values is not finite", pl::eval(pl::histc(odd, 3, 0, 0)));
    CHECK_REFUSED("must be finite", pl::histc(odd, 3, 0, 1e39));
    BOOST_TEST(holds(pl::nonzero(odd), {6, 1}, {0, 1, 3, 4, 5, 6}));
    BOOST_TEST(holds(pl::unique(pl::cat(0, odd, -odd).narrow(0, 2, 12)),
                     {-infinity, -3e38F, -1, 0, 1, 3e38F, infinity, not_a_number, not_a_number}));
    BOOST_TEST(agree(pl::interpolate(odd.expand({1, 7}), {2, 7}, pl::linear), odd.expand({2, 7})));

    const Flush<float> row({1, 2}, {true, true});
    const auto x = row.view.assign(seq(1, 2)).view({1, 1, 1, 2});
    const Tensor grid = pl::stack(-1, odd, pl::zeros({7})).reshape({1, 1, 7, 2});
    const double nan = not_a_number;
    BOOST_TEST(holds(pl::grid_sample(x, grid, 9).flatten(), {9, 9, 1.5, 5.5, 9, 9, nan}));
    BOOST_TEST(holds(pl::grid_sample(x, grid, pl::border::replicate).flatten(),
                     {1, 1, 1.5, 2, 2, 2, nan}));
    BOOST_TEST(std::isnan(pl::grid_sample(x, grid, pl::border::circular)(0, 0, 0, 0)));
  });
}

BOOST_AUTO_TEST_CASE(hostile_sizes_give_a_result_or_an_error) {
  const Tensor<Index, 1> indices({3}, {0, -1, Index{1} << 40});
  const Tensor x = seq(2, 3);
  BOOST_TEST(
      holds(pl::take(x.select(0, 1).narrow(0, 0, 1).expand({Index{1} << 60}), indices), {4, 4, 4}));
  BOOST_TEST(pl::one_hot(indices, Index{1} << 50)(2, Index{1} << 40) == 1);
  BOOST_TEST(pl::interpolate(x, {3, Index{1} << 50}, pl::linear)(-1, -1) == 6);
  for (const Index bad : {Index{-1}, -most - 1, most, Index{1} << 62}) {
    CHECK_REFUSED("gather", pl::gather(x.flatten(), bad - (bad == -1 ? 1 : 0), indices));
    CHECK_REFUSED("one_hot", pl::one_hot(indices, bad));
    CHECK_REFUSED("bincount", pl::bincount(indices, bad));
    CHECK_REFUSED("histc", pl::histc(x.flatten(), bad, 0, 1));
    CHECK_REFUSED("interpolate", pl::interpolate(x, {bad}, pl::nearest));
    CHECK_REFUSED("interpolate", pl::interpolate(x, {bad, 2}, pl::linear));
  }
  CHECK_REFUSED("without elements", pl::take(x.narrow(0, 0, 0), indices, pl::border::circular));
  BOOST_TEST(holds(pl::take(x.narrow(0, 0, 0), indices, 8), {8, 8, 8}));
}

BOOST_AUTO_TEST_CASE(gradients_nest_and_pass_over_computed_indices) {
  const Tensor x = seq(4);
  const auto largest_cubed = [](const auto& y) {
    const auto largest = pl::take(y, y.argmax());
    return largest * largest * largest;
  };
  BOOST_TEST(holds(pl::grad([&](const auto& y) { return pl::grad(largest_cubed, y).sum(); }, x),
                   {0, 0, 0, 24}));
  const auto energy = [](const auto& y) {
    return square(pl::interpolate(y, {2}, pl::linear)).sum();
  };
  BOOST_TEST(holds(pl::grad([&](const auto& y) { return pl::grad(energy, y).select(0, 0); }, x),
                   {0.5, 0.5, 0, 0}));
  BOOST_TEST(holds(pl::grad([](const auto& y) { return pl::masked_select(y, y > 2).sum(); }, x),
                   {0, 0, 1, 1}));
}

BOOST_AUTO_TEST_SUITE_END()
