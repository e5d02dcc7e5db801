// The loops that only some sizes and layouts take.

#include "support/samples.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

/// Sums, or else takes the maximum of, the taps of each window along the rows, one by one.
template <class T>
Tensor<T, 2> slide_by_hand(const Tensor<T, 2>& x, const Tensor<T, 1>& weights, Index step,
                           bool sums) {
  const Index taps = weights.size(0);
  Tensor<T, 2> out({x.size(0), (x.size(1) - taps) / step + 1});
  for (Index i = 0; i != out.numel(); ++i) {
    const T* const first = &x(i / out.size(1), i % out.size(1) * step);
    T& total = out.data()[i] = sums ? 0 : *first;
    for (Index k = 0; k != taps; ++k)
      total = sums ? total + first[k] * weights(k) : std::max(total, first[k]);
  }
  return out;
}

template <class T>
void check_windows() {
  Random random(1);
  for (int round = 0; round != 300; ++round) {
    const Index taps = random.between(2, random.one_in(2) ? 10 : 300);
    const Index step = taps > 10 ? 1 : random.between(1, 2);
    const Tensor x =
        random.integers<T>(Shape<2>{random.between(1, 3), taps + random.between(0, 300)});
    const Tensor weights = random.integers<T>(Shape<1>{taps});
    const Tensor ones = pl::ones<T>({taps});
    const auto windows = x.unfold(1, taps, step);
    BOOST_TEST(agree((windows * weights).sum(-1), slide_by_hand(x, weights, step, true)));
    BOOST_TEST(agree((weights * windows).sum(-1), slide_by_hand(x, weights, step, true)));
    BOOST_TEST(agree(windows.sum(-1), slide_by_hand(x, ones, step, true)));
    BOOST_TEST(agree(windows.amax(-1), slide_by_hand(x, ones, step, false)));
  }
}

template <class T>
void check_merges() {
  Random random(2);
  for (int round = 0; round != 300; ++round) {
    const Shape<2> sizes{random.between(1, 7), random.between(8, 260)};
    const pl::Window<2> window = random.window(sizes);
    const auto [down, across] = pl::window_blocks(sizes, window);
    const Tensor columns =
        random.integers<T>(Shape<2>{2 * window.kernel[0] * window.kernel[1], down * across});
    // Rows that run backwards take the general loops.
    const Tensor reversed = columns.flip(1);
    BOOST_TEST(
        agree(pl::col2im(columns, sizes, window), pl::col2im(reversed.flip(1), sizes, window)));
    if constexpr (std::same_as<T, float>) {
      BOOST_TEST(agree(pl::col2im(columns, sizes, window, pl::merge::min),
                       pl::col2im(reversed.flip(1), sizes, window, pl::merge::min)));
    }
  }
}

bool plans(const auto& e, const std::string& words) {
  return pl::explain(e).text.find(words) != std::string::npos;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(fast_loops)

BOOST_AUTO_TEST_CASE(unrolled_and_shared_load_folds) {
  on_every_target([] {
    check_windows<float>();
    check_windows<double>();
    Tensor x = seq(100);
    for (Index at = 30; at != 60; x(at++) = 0) {
      x(at) = std::numeric_limits<float>::quiet_NaN();
      BOOST_TEST(isnan(pl::eval(x.unfold(0, 3, 2).amax(1))).sum().item() == 2 - at % 2);
    }
  });
  if (pl::available_targets()[0] == "SCALAR") return;
  BOOST_TEST(plans(seq(100).unfold(0, 3, 2).amax(1), "taps are unrolled"));
  BOOST_TEST(plans((seq(1000).unfold(0, 40, 1) * seq(40)).sum(-1), "share their loads"));
  for (const Index dim : {0, 1})
    BOOST_TEST(plans(seq(20, 300).unfold(dim, 7, 1).sum(-1), "neighbours share"));
  BOOST_TEST(plans(pl::col2im(seq(3, 98), {100}, {.kernel = 3}), "masked"));
}

BOOST_AUTO_TEST_CASE(filters_of_every_short_length) {
  Random random(15);
  const auto check = [&]<class T>(T /*type*/, Index taps) {
    const Tensor x = random.integers<T>(Shape<2>{2, taps + random.between(95, 500)});
    const Tensor weights = random.integers<T>(Shape<1>{taps});
    BOOST_TEST(agree((x.unfold(1, taps, 1) * weights).sum(-1), slide_by_hand(x, weights, 1, true)));
  };
  on_every_target([&] {
    for (Index taps = 10; taps != 50; ++taps) {
      check(0.0F, taps);
      check(0.0, taps);
    }
  });
}

BOOST_AUTO_TEST_CASE(short_rows_with_gaps_are_mapped_apart_or_in_place) {
  Random random(16);
  on_every_target([&] {
    for (Index length = 4; length < 140; length += 3) {
      const Tensor x = random.integers(Shape<2>{random.between(2, 50), length + 1});
      const Tensor scale = random.integers(Shape<1>{1});
      Tensor<float, 2> expected({x.size(0), length});
      for (Index n = 0; n != expected.numel(); ++n)
        expected.data()[n] = x(n / length, n % length) * scale(0) + 1;
      BOOST_TEST(std::ranges::equal(Tensor(x.narrow(1, 0, length) * scale + 1), expected));
      Tensor copy = x;
      auto rows = copy.narrow(1, 0, length);
      rows.assign(rows * scale + 1);
      BOOST_TEST(std::ranges::equal(Tensor(rows), expected));
    }
  });
}

BOOST_AUTO_TEST_CASE(windows_that_move_down_long_rows) {
  on_every_target([] {
    Random random(7);
    for (int round = 0; round != 24; ++round) {
      const Index taps = 2 + round % 8;
      const Shape<2> sizes{taps + random.between(0, 10), random.between(1, round < 8 ? 70 : 4000)};
      const Tensor x = random.integers<float>(sizes);
      const Tensor weights = random.integers<float>(Shape<1>{taps});
      const Tensor turned = x.transpose(0, 1);
      const auto windows = x.unfold(0, taps, 1).transpose(0, 1);
      const auto check = [](const Matrix& found, const Tensor<float, 2>& expected) {
        BOOST_TEST(agree(pl::eval(found.transpose(0, 1)), pl::eval(expected.transpose(0, 1))));
      };
      check((windows * weights).sum(-1), slide_by_hand(turned, weights, 1, true));
      check(windows.amax(-1), slide_by_hand(turned, weights, 1, false));
      check((windows * windows).sum(-1),
            slide_by_hand<float>(square(turned), pl::ones({taps}), 1, true));
    }
  });
}

BOOST_AUTO_TEST_CASE(folds_of_any_mix_of_rows_and_repeated_values) {
  on_every_target([] {
    Random random(8);
    for (unsigned mix = 1; mix != 8; ++mix) {
      for (const Index length : {5, 64, 150, 1100}) {
        const auto operand = [&](unsigned k) {
          const Tensor values = random.integers(Shape<2>{4, ((mix >> k) & 1U) != 0 ? length : 1});
          return pl::eval(values).expand({4, length});
        };
        const auto term = (operand(0) - operand(1)) * operand(2);
        const Tensor stored = term;
        for (const Index dim : {0, 1}) BOOST_TEST(agree(term.sum(dim), stored.sum(dim)));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(a_table_of_taps_holds_runs_of_any_length) {
  on_every_target([] {
    Random random(16);
    for (int round = 0; round != 40; ++round) {
      const Shape<2> window{random.between(1, 14), random.between(1, 14)};
      const Tensor x = random.integers(Shape<2>{window[0] + 1, random.between(30, 420)});
      const Tensor patch = random.integers(window);
      const auto term = square(x.unfold(0, window[0], 1).unfold(1, window[1], 1) - patch.flip(1));
      const Tensor stored = term;
      BOOST_TEST(agree(term.sum({2, 3}), stored.sum({2, 3})));
    }
  });
}

BOOST_AUTO_TEST_CASE(pads_and_rolls_of_long_rows_are_read_in_place) {
  Random random(5);
  for (int round = 0; round != 60; ++round) {
    const pl::Lazy<float, 2> x =
        random.strided(Shape<2>{random.between(40, 200), random.between(200, 900)});
    const Index before = random.between(0, 20);
    const std::array<pl::Lazy<float, 2>, 4> grown{
        pl::pad(x, {before, 1, 2, 3}, 7), pl::pad(x, {2, before, 1, 0}, pl::border::reflect),
        pl::roll(pl::roll(x, before, 1), -1, 0), pl::pad(x.flip(1), {1, before}).flip(1)};
    const auto& lazy = grown[static_cast<std::size_t>(round % 4)];
    const pl::Lazy<float, 2> stored = pl::eval(lazy);
    const pl::Window<2> window{.kernel = {random.between(1, 3), 3}, .stride = random.between(1, 2)};
    BOOST_TEST(
        agree(pl::windows(lazy, window).sum({-2, -1}), pl::windows(stored, window).sum({-2, -1})));
    BOOST_TEST(agree(lazy.flip(0) + lazy, stored.flip(0) + stored));
  }
  BOOST_TEST(plans(pl::roll(seq(200, 900), 1, 1) + 1, "only the edges copy"));
}

BOOST_AUTO_TEST_CASE(merges_with_masked_ends) {
  on_every_target([] {
    check_merges<float>();
    check_merges<double>();
  });
}

BOOST_AUTO_TEST_CASE(a_last_tile_of_one_row_in_a_transposed_merge) {
  constexpr pl::Window<2> window{.kernel = 4, .stride = 2, .padding = 1};
  const Tensor columns = Random(4).integers(Shape<2>{16, 1024L * 179});
  const auto image = pl::col2im(columns, {2049, 358}, window);
  Tensor<float, 3> turned({1, 358, 2049});
  BOOST_TEST(agree(turned.transpose(1, 2).assign(image, {.tile = {1, 2049, 358}}), image));
}

// Some step makes a window start just where the short last tile of the one before it does.
BOOST_AUTO_TEST_CASE(a_staged_tile_is_not_taken_for_a_longer_one) {
  const Tensor memory = seq(100'000);
  const auto x = memory.slice(0, 0, 100'000, 5);
  for (Index step = 16; step < 8400; step += 16) {
    const Tensor out = -x.unfold(0, step + 40, step).narrow(0, 0, 2);
    BOOST_TEST(out(1, step / 2) == -x(step + step / 2));
  }
}

BOOST_AUTO_TEST_CASE(many_short_rows_under_broadcasts_run_as_one) {
  Random random(13);
  for (const Index columns : {8, 9, 16, 31, 32, 63, 64}) {
    const Index rows = random.between(256, 900);
    const Tensor x = random.integers(Shape<2>{rows, columns});
    const Tensor gain = random.integers(Shape<2>{1, columns});
    const Tensor bias = random.integers(Shape<2>{rows, 1});
    Tensor<float, 2> expected({rows, columns});
    for (Index i = 0; i != rows; ++i) {
      for (Index j = 0; j != columns; ++j) expected(i, j) = x(i, j) * gain(0, j) + bias(i, 0);
    }
    on_every_target([&] {
      Tensor in_place = x.clone();
      in_place = in_place * gain + bias;
      BOOST_TEST(agree(in_place, expected));
    });
  }
}

BOOST_AUTO_TEST_CASE(a_row_of_several_loops_takes_in_no_further_one) {
  const Tensor x = Random(15).integers(Shape<4>{3, 2, 3000, 4});
  const Tensor bias = Random(16).integers(Shape<2>{3000, 4});
  // Hints leave the loops unmerged, and the last task has no loop for this vector axis.
  const pl::Hints hints{.vector_axis = 0, .tile = {2, pl::dynamic, pl::dynamic, pl::dynamic}};
  Tensor<float, 4> out(x.sizes());
  on_every_target([&] { BOOST_TEST(agree(out.assign(x + bias, hints), x + bias)); });
}

BOOST_AUTO_TEST_CASE(strided_windows_on_many_small_pictures) {
  Random random(14);
  for (int round = 0; round != 60; ++round) {
    const Index step = random.between(2, 4);
    const Index size = random.between(2, 4);
    const Index side = random.between(size, 17);
    const Tensor x = random.integers(Shape<3>{random.between(1, 90), side, side});
    const auto windows = x.unfold(1, size, step).unfold(2, size, step);
    Tensor<float, 3> expected({x.size(0), windows.size(1), windows.size(2)});
    for (Index n = 0; n != expected.numel(); ++n) {
      const Index across = expected.size(2);
      const float* const corner =
          &x(n / across / across, n / across % across * step, n % across * step);
      float& total = expected.data()[n] = 0;
      for (Index tap = 0; tap != size * size; ++tap)
        total += corner[tap / size * side + tap % size];
    }
    on_every_target([&] { BOOST_TEST(agree(windows.sum({-2, -1}), expected)); });
  }
}

BOOST_AUTO_TEST_CASE(several_large_transposes_share_the_workspace) {
  const Tensor a = Random(9).integers(Shape<2>{1300, 1025});
  const Tensor b = a.transpose(0, 1);
  const Tensor c = 2 * a;
  const Tensor expected = 3 * b + b;
  const auto sum = a.transpose(0, 1) + c.transpose(0, 1) + b;
  on_every_target([&] { BOOST_TEST(std::ranges::equal(pl::eval(sum), expected)); });
  BOOST_TEST(pl::explain(sum).temporary_bytes == 0);
  BOOST_TEST(pl::explain(sum).scratch_bytes < 2 << 20);
}

BOOST_AUTO_TEST_CASE(streamed_results_of_every_row_length) {
  const Tensor memory = Random(3).integers(Shape<1>{6'700'000});
  on_every_target([&] {
    for (const Index length : {17, 64, 100, 512, 1001, 1'100'000}) {
      const Index rows = 3'300'000 / length;
      const auto x = memory.narrow(0, 0, 2 * rows * length).view({2, rows, length});
      for (const Index gap : {0, 1, 16}) {
        Tensor frame = pl::full({rows * (length + gap) + gap}, 9.0F);
        const auto out = frame.as_strided({rows, length}, {length + gap, 1}, gap);
        const auto is_right = [&] {
          const float* in = x.data();
          for (const float value : out) {
            if (value != in[rows * length] + *in) return false;
            ++in;
          }
          return std::ranges::count(frame, 9.0F) == (rows + 1) * gap;
        };
        BOOST_TEST(pl::explain(out, x.sum(0)).text.find("past the cache") != std::string::npos);
        if (gap != 16) {
          out.assign(x.sum(0));
          BOOST_TEST(is_right());
          out.assign(0);
        }
        out.assign(x.select(0, 0) + x.select(0, 1));
        BOOST_TEST(is_right());
      }
    }
  });
}

// With AVX-512, 64 lanes of each operand would not fit the staging buffers.
BOOST_AUTO_TEST_CASE(many_wide_operands_under_a_fold_of_bytes) {
  on_every_target([] {
    for (const Index length : {64, 150, 333}) {
      Tensor<std::complex<double>, 3> x({3, length, 14});
      for (Index i = 0; i < length; i += 5) x(i % 3, i, i % 14) = 1;
      const auto total = [&]<Index... Ks>(std::integer_sequence<Index, Ks...>) {
        return (x.select(2, Ks) + ...);
      }(std::make_integer_sequence<Index, 14>{});
      const Tensor found = (total != 0).any(0);
      for (Index i = 0; i != length; ++i) BOOST_TEST(found(i) == (i % 5 == 0));
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()
