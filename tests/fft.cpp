#include <pleat/fft.hpp>
#include <thread>

#include "oracle/line_cases.hpp"
#include "support/child.hpp"
#include "support/guarded.hpp"
#include "support/hostile.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

using X = const Cube&;
using Spectrum = pl::Lazy<std::complex<double>, 3>;

auto as_complex(X x) { return pl::complex(x, x.flip(0) / 2); }
Cube as_real(const Spectrum& z) { return pl::cat(0, real(z), imag(z)); }

}  // namespace

BOOST_AUTO_TEST_SUITE(fft)

BOOST_AUTO_TEST_CASE(transforms_match_pytorch) {
  check_line_cases(
      "transforms",
      {{"fft", [](X x, Index d, Index) { return as_real(pl::fft(as_complex(x), d)); }},
       {"ifft", [](X x, Index d, Index) { return as_real(pl::ifft(as_complex(x), d)); }},
       {"rfft", [](X x, Index d, Index) { return as_real(pl::rfft(x, d)); }},
       {"irfft", [](X x, Index d, Index n) { return pl::irfft(as_complex(x), 3 * n - 2, d); }}});
}

BOOST_AUTO_TEST_CASE(no_transform_leaves_its_arrays_or_changes_its_input) {
  for (const Index length : {1, 2, 15, 16, 30, 97, 254, 1024, 20'000}) {
    const Tensor values = Random(1).reals(Shape<2>{5, length});
    for (const Placing placing : placings) {
      const Flush<float> signal(values.sizes(), placing);
      const Flush<std::complex<float>> spectrum({5, length / 2 + 1}, placing);
      const Tensor before = spectrum.view.assign(pl::rfft(signal.view.assign(values)));
      BOOST_TEST(agree(signal.view, values));
      signal.view = 0;
      BOOST_TEST(agree(signal.view.assign(pl::irfft(spectrum.view, length)), values, 1e-5));
      BOOST_TEST(std::ranges::equal(spectrum.view, before));
    }
  }
}

BOOST_AUTO_TEST_CASE(hostile_lengths_give_a_result_or_an_error) {
  constexpr Index most = std::numeric_limits<Index>::max();
  for (const Index length : {Index{0}, Index{-1}, Index{1} << 62, most, -most - 1}) {
    CHECK_REFUSED("", pl::irfft(seq(3), length));
    CHECK_REFUSED("", pl::rfft(pl::ones({length})));
  }
  CHECK_REFUSED("fft", pl::rfft(seq(3), most));
  BOOST_TEST(pl::rfft(pl::ones({Index{1} << 40, 8}))(-1, 0) == 8.0F);
  BOOST_TEST(pl::rfft(seq(0, 8)).size(1) == 5);
}

BOOST_AUTO_TEST_CASE(hostile_numbers_give_a_result_or_an_error, *boost::unit_test::timeout(120)) {
  const Tensor<float, 2> x({4, 6});
  check_zeros_and_ones(
      {[&](Index a, Index b, Index c) { return pl::irfft(pl::rfft(x, a), affordable(b), c); },
       [&](Index a, Index b, Index c) { return pl::irfft(pl::ifft(pl::fft(x, a), b), 3, c); }},
      x);
}

BOOST_AUTO_TEST_CASE(threads_may_plan_at_once) {
  std::array<bool, 4> is_right{true, true, true, true};
  std::vector<std::thread> threads;
  threads.reserve(is_right.size());
  for (bool& right : is_right) {
    threads.emplace_back([&right, first = std::ssize(threads) + 1] {
      // These are more lengths than there are plans kept.
      for (Index n = first; n < 120; n += 3)
        right = right && pl::rfft(seq(n))(0).real() > 0.499F * static_cast<float>(n * (n + 1));
    });
  }
  for (std::thread& thread : threads) thread.join();
  BOOST_TEST(std::ranges::count(is_right, true) == 4);
}

BOOST_AUTO_TEST_CASE(a_child_may_plan_though_another_thread_was_planning) {
  const auto sums = [](Index n) { return pl::rfft(pl::ones({n}))(0).real() > 0.99F * float(n); };
  BOOST_TEST(sums(3));
  const std::jthread planner([&](const std::stop_token& token) {
    for (Index n = 0; !token.stop_requested(); ++n) sums(200 + n % 50);
  });
  for (int round = 0; round != 8; ++round) BOOST_TEST(passes_in_child([&] { return sums(9); }));
}

BOOST_AUTO_TEST_CASE(a_spectrogram_stores_neither_frames_nor_spectrum) {
  const Tensor signal = Random(2).reals(Shape<1>{1 << 20});
  const auto frames = pl::windows(signal, pl::Window<1>{.kernel = 2048, .stride = 512});
  const auto power = square(abs(pl::rfft(frames * seq(2048))));
  for (const pl::Explanation& plan :
       {pl::explain(power), pl::explain(matmul(power, seq(1025, 80)))}) {
    BOOST_TEST(plan.temporary_bytes == 0, plan.text);
    BOOST_TEST(plan.scratch_bytes < 2 << 20, plan.text);
  }
}

BOOST_AUTO_TEST_SUITE_END()
