// No load or store leaves an array, not even between its rows or its elements.

#include "support/guarded.hpp"
#include "support/samples.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

template <class T>
void check_copies() {
  for (const Index rows : {2, 3, 4, 9, 37}) {
    for (Index columns = 2; columns < 300; columns += columns < 20 ? 1 : 13) {
      const Tensor values = Random(5).integers<T>(Shape<2>{rows, columns});
      for (const Placing placing : placings) {
        const Flush<T> in(values.sizes(), placing);
        in.view.assign(values);
        const auto check = [&](const auto& move) {
          const Flush<T> out(move(values).sizes(), placing);
          BOOST_TEST(std::ranges::equal(out.view.assign(move(in.view)), move(values)));
          BOOST_TEST(std::ranges::equal(out.view.assign(-move(in.view)), pl::eval(-move(values))));
        };
        check([](const auto& x) { return x.transpose(0, 1); });
        check([](const auto& x) { return x.flip(1); });
        for (const Index step : {2, 3, 4})
          check([=](const auto& x) { return x.slice(1, (columns - 1) % step, columns, step); });
      }
    }
  }
}

/// Rows of 2 KiB are transposed in whole vectors, and arrays of 4 MiB in the second cache.
template <class T>
void check_far_transposes() {
  for (const Shape<2> sizes : {Shape<2>{17, 531}, Shape<2>{261, 515}, Shape<2>{1037, 1031}}) {
    const Tensor values = Random(6).integers<T>(sizes);
    for (const Placing placing : placings) {
      const Flush<T> in(sizes, placing);
      const Flush<T> out({sizes[1], sizes[0]}, placing);
      const auto turned = in.view.assign(values).transpose(0, 1);
      BOOST_TEST(std::ranges::equal(out.view.assign(turned), turned));
      BOOST_TEST(std::ranges::equal(out.view.assign(-turned), turned, {}, {}, std::negate()));
    }
  }
}

/// `fold` folds the last axis, and `combine` two slices.
template <class T>
void check_windows(const auto& fold, const auto& combine) {
  Random random(7);
  for (Index columns = 9; columns < 400; columns += random.between(1, 12)) {
    const Tensor values = random.integers<T>(Shape<2>{random.between(9, 14), columns});
    for (const Placing placing : placings) {
      const Flush<T> in(values.sizes(), placing);
      in.view.assign(values);
      for (const Index dim : {0, 1}) {
        const Index taps = 2 * random.between(2, 4) + 1;
        const Index count = values.size(dim) - taps + 1;
        Tensor expected = values.narrow(dim, 0, count);
        for (Index k = 1; k != taps; ++k)
          expected = combine(expected, values.narrow(dim, k, count));
        const Flush<T> out(expected.sizes(), placing);
        BOOST_TEST(
            std::ranges::equal(out.view.assign(fold(in.view.unfold(dim, taps, 1))), expected));
      }
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(memory)

BOOST_AUTO_TEST_CASE(no_stage_leaves_its_arrays) {
  on_every_target([] {
    for (Index columns = 1; columns < 170; columns += columns < 36 ? 1 : 7) {
      const Tensor values = Random(4).integers(Shape<2>{4 * (1 + columns % 5), columns});
      const std::vector<Matrix> expected = samples(values);
      for (const Placing placing : placings) {
        const Flush<float> in(values.sizes(), placing);
        const std::vector<Matrix> guarded = samples(in.view.assign(values));
        for (std::size_t i = 0; i != guarded.size(); ++i) {
          const Flush<float> out(guarded[i].sizes(), placing);
          BOOST_TEST(agree(out.view.assign(guarded[i]), expected[i], placing.each_row ? 1e-6 : 0));
        }
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(no_copy_of_any_element_size_leaves_its_arrays) {
  on_every_target([] {
    check_copies<std::int8_t>();
    check_copies<std::int16_t>();
    check_copies<float>();
    check_copies<double>();
  });
}

BOOST_AUTO_TEST_CASE(no_transpose_of_long_rows_leaves_its_arrays) {
  on_every_target([] {
    check_far_transposes<float>();
    check_far_transposes<double>();
  });
}

BOOST_AUTO_TEST_CASE(no_short_window_leaves_its_arrays) {
  on_every_target([] {
    check_windows<float>([](const auto& e) { return e.sum(-1); }, std::plus());
    check_windows<std::uint8_t>([](const auto& e) { return e.amin(-1); },
                                [](const auto& a, const auto& b) { return minimum(a, b); });
  });
}

BOOST_AUTO_TEST_CASE(bytes_between_the_elements_of_a_destination_stay) {
  on_every_target([] {
    for (const Index columns : {3, 8, 33, 150}) {
      for (const Matrix& e : samples(Random(6).integers(Shape<2>{12, columns}))) {
        for (const Index step : {2, 3, 4, 5}) {
          const auto [rows, length] = e.sizes();
          for (const Shape<2> strides : {Shape<2>{length * step, step}, Shape<2>{step, rows * step},
                                         Shape<2>{length + step, 1}}) {
            Tensor frame = pl::full({rows * (length + 1) * step + 16}, 0.125F);
            const auto out = frame.as_strided(e.sizes(), strides, 8);
            BOOST_TEST(agree(out.assign(e), e, 1e-6));
            for (float& value : out) value = 0.125F;
            BOOST_TEST(std::ranges::count(frame, 0.125F) == frame.numel());
          }
        }
      }
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()
