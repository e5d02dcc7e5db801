// Arithmetic that runs in the loop of a fold or on the pieces of a `cat`, against separate steps.

#include "support/counter.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

using Matrix = pl::Lazy<float, 2>;

bool plans(const Matrix& e, const char* words) {
  return pl::explain(e).text.find(words) != std::string::npos;
}

template <class T>
bool have_same_bits(const Tensor<T, 2>& a, const Tensor<T, 2>& b) {
  const auto bytes = [](const auto& t) { return std::as_bytes(std::span(t.data(), t.numel())); };
  return std::ranges::equal(bytes(a), bytes(b));
}

/// Assigns to a dense array, and to one in a random layout.
void check_layouts(Random& random, const Matrix& e, const Tensor<float, 2>& expected) {
  BOOST_TEST(std::ranges::equal(Tensor(e), expected));
  auto out = random.strided(expected.sizes());
  out.assign(e, random.one_in(2) ? pl::Hints{} : pl::Hints{.tile = {7, random.between(1, 90)}});
  BOOST_TEST(have_same_bits(Tensor<float, 2>(out), expected));
}

Matrix window_sums(const Matrix& x, Index down, Index across, Index stride) {
  return pl::windows(x, {.kernel = {down, across}, .stride = stride}).sum({-2, -1});
}

/// Folds each window with `fold`, in plain loops.
template <class Fold>
Tensor<float, 2> pooled(const Tensor<float, 2>& x, Index down, Index across, Fold fold) {
  Tensor<float, 2> out({(x.size(0) - down) / 2 + 1, (x.size(1) - across) / 2 + 1});
  for (Index n = 0; n != out.numel(); ++n) {
    const float* const corner = &x(n / out.size(1) * 2, n % out.size(1) * 2);
    float& total = out.data()[n] = *corner;
    for (Index tap = 1; tap != down * across; ++tap)
      total = fold(total, corner[tap / across * x.size(1) + tap % across]);
  }
  return out;
}

Matrix rotated(const Matrix& x, Index cut) {
  return pl::cat(1, -x.narrow(1, cut, x.size(1) - cut), x.narrow(1, 0, cut));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(merged_loops)

BOOST_AUTO_TEST_CASE(a_fold_takes_the_arithmetic_after_it) {
  const std::vector<std::function<Matrix(const Matrix&)>> finishes{
      [](const Matrix& s) { return s / 9; },
      [](const Matrix& s) { return relu(0.1 * s - 0.25F); },
      [](const Matrix& s) { return sqrt(3 + abs(s * 0.7F)); },
      [](const Matrix& s) { return 1 - s; },
      [](const Matrix& s) { return 2 / (s + 0.5F); },
      [](const Matrix& s) { return abs(((s + 1) * 0.3F + 2) * 0.7F); },
      [](const Matrix& s) { return exp(s.flip(1)); }};
  Random random(1);
  on_every_target([&] {
    for (int round = 0; round != 30; ++round) {
      const Tensor x = random.integers(Shape<2>{random.between(12, 30), random.between(12, 200)});
      const Matrix sums =
          window_sums(x, random.between(1, 9), random.between(2, 9), random.between(1, 2));
      for (const auto& finish : finishes)
        check_layouts(random, finish(sums), Tensor(finish(Tensor(sums))));
    }
  });
  const Matrix sums = window_sums(random.reals(Shape<2>{64, 64}), 3, 3, 1);
  BOOST_TEST(plans(finishes[0](sums), "then out = out / scalar  // in registers"));
  BOOST_TEST(plans(finishes[2](sums), "// in registers"));
  BOOST_TEST(plans(finishes[6](sums), "then out = exp(out)  // in place"));
}

BOOST_AUTO_TEST_CASE(a_deep_product_keeps_a_tile_of_its_own) {
  Random random(17);
  for (const Index depth : {512, 513}) {
    const Tensor a = random.integers(Shape<2>{40, depth});
    const Tensor b = random.integers(Shape<2>{depth, 14});
    const Matrix product = matmul(a, b);
    const Matrix rectified = relu(matmul(a, b));
    BOOST_TEST(plans(rectified, "in place") == (depth == 512));
    BOOST_TEST(plans(product + b.narrow(0, 0, 1), "in place") == (depth == 512));
    BOOST_TEST(plans((a * a).mean(1, pl::keepdim), "then out"));
    check_layouts(random, rectified, relu(Tensor(product)));
  }
}

BOOST_AUTO_TEST_CASE(the_axes_of_a_strided_window_take_turns) {
  Random random(12);
  const auto larger = [](float a, float b) { return std::max(a, b); };
  on_every_target([&] {
    for (int round = 0; round != 40; ++round) {
      const Index down = random.between(2, 9);
      const Index across = random.between(2, 5);
      const Index width = random.between(across, round % 4 == 0 ? 3000 : 130);
      const Tensor x = random.integers(Shape<2>{random.between(down, 60), width});
      const Matrix padded = pl::pad(Matrix(x) * 2, {1, 1, 1, 1});
      for (const Matrix& input : {Matrix(x), padded}) {
        const auto windows = pl::windows(input, {.kernel = {down, across}, .stride = 2});
        check_layouts(random, windows.amax({-2, -1}), pooled(input, down, across, larger));
        check_layouts(random, Matrix(windows.sum({-2, -1})) / 9,
                      Matrix(pooled(input, down, across, std::plus())) / 9);
      }
    }
  });
  BOOST_TEST(plans(window_sums(random.reals(Shape<2>{64, 64}), 3, 3, 2), "down and then along"));
}

BOOST_AUTO_TEST_CASE(the_axes_of_a_window_on_products_take_turns) {
  Random random(14);
  const auto sums_of_products = [](const Matrix& a, const Matrix& b, Index down) -> Matrix {
    return pl::windows(a * b, {.kernel = {down, 3}}).sum({-2, -1});
  };
  on_every_target([&] {
    for (int round = 0; round != 40; ++round) {
      const Shape<2> sizes{random.between(3, 40), random.between(3, round % 2 == 0 ? 3000 : 90)};
      const Index down = random.between(2, 3);
      const Matrix a = random.integers(sizes);
      const Matrix b = window_sums(random.integers(Shape<2>{sizes[0] + 1, sizes[1]}), 2, 1, 1);
      for (const auto& [left, right] : {std::pair(a, a), std::pair(a, b), std::pair(b, b)}) {
        check_layouts(random, sums_of_products(left, right, down),
                      window_sums(Tensor(left * right), down, 3, 1));
      }
    }
  });
  const Matrix x = random.reals(Shape<2>{64, 64});
  BOOST_TEST(plans(sums_of_products(x, x, 3), "down and then along"));
}

BOOST_AUTO_TEST_CASE(factors_that_share_a_tile_keep_to_it_under_a_narrow_reader) {
  const Tensor x = Random(15).integers(Shape<3>{161, 12, 100});
  const auto sums = [](const pl::Lazy<float, 3>& values) {
    const auto a = values.slice(0, 0, 161, 16);
    const auto down = (a.narrow(1, 0, 9) * a.narrow(1, 3, 9)).unfold(1, 3, 1).sum(-1);
    return Tensor(down.narrow(1, 0, 2).unfold(2, 3, 1).sum(-1));
  };
  BOOST_TEST(std::ranges::equal(sums(relu(x)), sums(Tensor(relu(x)))));
}

BOOST_AUTO_TEST_CASE(the_axes_of_a_window_on_a_large_volume_take_turns) {
  const Tensor x = Random(13).integers(Shape<3>{90, 101, 123});
  const auto sums_along = [](const pl::Lazy<float, 3>& volume, int axis) {
    return Tensor(volume.unfold(axis, 3, 1).sum(-1));
  };
  for (const pl::Lazy<float, 3> volume : {x.narrow(2, 0, 123), x.narrow(2, 2, 120)}) {
    const pl::Lazy<float, 3> sums =
        volume.unfold(0, 3, 1).unfold(1, 3, 1).unfold(2, 3, 1).sum({-3, -2, -1});
    const Tensor expected = sums_along(sums_along(sums_along(volume, 0), 1), 2);
    on_every_target([&] { BOOST_TEST(std::ranges::equal(Tensor(sums), expected)); });
    BOOST_TEST(pl::explain(sums).text.find("down and then along") != std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(short_folds_stream_large_results) {
  const Tensor x = Random(9).integers(Shape<2>{2500, 1300});
  for (const Index taps : {3, 5}) {
    const Matrix means = window_sums(x, 1, taps, 1) / taps;
    BOOST_TEST(plans(means, "past the cache"));
    const Tensor whole = means;
    for (Index row = 0; row != 2500; row += 500)
      BOOST_TEST(std::ranges::equal(whole.narrow(0, row, 500), Tensor(means.narrow(0, row, 500))));
  }
}

BOOST_AUTO_TEST_CASE(sums_of_doubles_are_finished_too) {
  const Tensor x = Random(2).integers<double>(Shape<2>{5, 403});
  const Tensor sums = x.unfold(1, 4, 1).sum(-1);
  on_every_target([&] {
    BOOST_TEST(have_same_bits(Tensor(2 * x.unfold(1, 4, 1).sum(-1) / 3), Tensor(2 * sums / 3)));
  });
}

BOOST_AUTO_TEST_CASE(a_fold_is_finished_once_after_its_last_tap) {
  Random random(3);
  for (const Index taps : {3000, 5000}) {
    const Tensor x = random.integers(Shape<2>{taps, 300});
    const Tensor w = random.integers(Shape<2>{40, taps});
    const Matrix padded = pl::pad(Matrix(x) * 2, {1, 1});
    for (const Matrix& sums : {Matrix(padded.sum(0, pl::keepdim)), Matrix(matmul(w, padded))})
      check_layouts(random, sums / 7 + 1, Tensor(Tensor(sums) / 7 + 1));
  }
}

BOOST_AUTO_TEST_CASE(a_merge_of_finished_products_keeps_their_finish) {
  Random random(4);
  const Matrix columns =
      matmul(random.integers(Shape<2>{40, 12}), random.integers(Shape<2>{12, 4}));
  const auto merged = [](const Matrix& c) { return pl::unfold_backward(relu(c), {43}, 0, 4, 1); };
  BOOST_TEST(agree(merged(columns), merged(Tensor(columns))));
}

BOOST_AUTO_TEST_CASE(a_fold_leaves_alone_a_destination_that_is_still_to_be_read) {
  Random random(5);
  const Matrix sums = window_sums(random.integers(Shape<2>{202, 302}), 3, 3, 1);
  Tensor a = random.integers(Shape<2>{200, 300});
  Tensor<float, 2> other({200, 300});
  const Tensor expected = Tensor(sums) - 2 * a;
  other = sums - 2 * a;
  a = sums - 2 * a;
  BOOST_TEST(plans(sums - 2 * a, "it runs in place on s1"));
  BOOST_TEST(std::ranges::equal(other, expected));
  BOOST_TEST(std::ranges::equal(a, expected));
}

BOOST_AUTO_TEST_CASE(arithmetic_runs_on_the_pieces_of_a_cat) {
  Random random(6);
  const auto joined = [&](Index dim, Shape<2> sizes, std::initializer_list<Index> lengths) {
    std::vector<Matrix> parts;
    for (const Index length : lengths) {
      sizes[static_cast<std::size_t>(dim)] = length;
      const Matrix part = random.integers(sizes);
      parts.push_back(length > 500 && random.one_in(2) ? Matrix(part * 2) : part);
    }
    return Matrix(pl::cat(dim, parts));
  };
  on_every_target([&] {
    for (int round = 0; round != 20; ++round) {
      const Index most = round % 2 == 0 ? 100 : 900;
      const Matrix e = joined(random.between(0, 1), {120, 120},
                              {random.between(20, most), random.between(40, most), most});
      const Matrix part = e.narrow(1, 5, e.size(1) - 9);
      const Tensor values = part;
      check_layouts(random, part * 3 + 1, Tensor(values * 3 + 1));
      check_layouts(random, part.sum(0, pl::keepdim), Tensor(values.sum(0, pl::keepdim)));
    }
  });
  BOOST_TEST(plans(joined(1, {200, 0}, {64, 48}) * 3, "it runs on each piece of s1"));
  BOOST_TEST(!plans(joined(1, {2000, 0}, {3, 2}) * 3, "each piece"));
}

BOOST_AUTO_TEST_CASE(a_map_computes_the_short_parts_of_a_cat_as_it_goes) {
  Random random(7);
  const auto check = [&](Index rows, Index width, Index cut) {
    const Tensor x = random.integers(Shape<2>{rows, width});
    const Tensor scale = random.integers(Shape<2>{random.one_in(2) ? rows : 1, width});
    const Tensor shift = random.integers(Shape<2>{rows, 1});
    const Matrix e = x * scale + rotated(x, cut) * shift;
    check_layouts(random, e, Tensor(x * scale + Tensor(rotated(x, cut)) * shift));
    return plans(e, "= cat(negate(");
  };
  on_every_target([&] {
    for (int round = 0; round != 30; ++round) {
      const Index width = random.between(2, 300);
      check(random.between(1, 100), width, random.between(1, width - 1));
    }
  });
  BOOST_TEST(check(3, 4096, 100));
  BOOST_TEST(!check(3, 4097, 100));
  // So large a result is written past the cache.
  BOOST_TEST(check(26000, 122, 61));
}

BOOST_AUTO_TEST_CASE(the_parts_of_a_cat_are_computed_once) {
  const Tensor x = Random(8).reals(Shape<2>{300, 64});
  Counter count;
  const Matrix part = count(x);
  const Tensor once = pl::cat(1, part, x) * 2;
  BOOST_TEST(count.each_of(x.numel()) == 1);
  const Tensor twice = pl::cat(1, part, x) * part.sum();
  BOOST_TEST(count.each_of(x.numel()) == 1);
}

BOOST_AUTO_TEST_SUITE_END()
