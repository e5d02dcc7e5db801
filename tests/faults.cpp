// Exhausted memory and small stacks.

#include <pthread.h>

#include "support/allocations.hpp"
#include "support/samples.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

// ASan puts guard zones around every variable.
#ifdef PLEAT_ASAN
constexpr std::size_t stack_bytes = std::size_t{2} << 20U;
#else
/// What musl gives a thread.
constexpr std::size_t stack_bytes = std::size_t{128} << 10U;
#endif

void on_small_stack(std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  BOOST_TEST_REQUIRE(pthread_create(&thread, &attributes, run, &body) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

/// Fails each allocation of `write` in turn, until it needs no more.
void check_each_failure(Tensor<float, 2>& out, const std::function<void()>& write) {
  out = 7;
  for (std::ptrdiff_t successes = 0;; ++successes) {
    const std::ptrdiff_t live = live_allocations();
    fail_allocation_after(successes);
    try {
      write();
      fail_allocation_after(-1);
      BOOST_TEST(successes > 0);
      return;
    } catch (const std::bad_alloc&) {
      const std::ptrdiff_t leaked = live_allocations() - live;
      BOOST_TEST(leaked == 0);
      BOOST_TEST((out == 7).all().item());
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(faults)

BOOST_AUTO_TEST_CASE(exhausted_memory_changes_and_leaks_nothing) {
  const Threads two(2);
  // The first few hundred nodes have a pool, which cannot fail.
  std::vector<Matrix> crowd;
  for (int i = 0; i != 300; ++i) crowd.emplace_back(seq(1, 1));
  for (const Matrix& e : samples(Random(3).reals(Shape<2>{400, 801}))) {
    Tensor<float, 2> out(e.sizes());
    check_each_failure(out, [&] { out = Matrix(e + 0); });
    BOOST_TEST(agree(out, e, 1e-4));
  }
}

BOOST_AUTO_TEST_CASE(nor_does_it_in_calls_that_write_several_times) {
  const Tensor x = Random(3).integers(Shape<2>{8, 30});
  const pl::Hints hints{.threads = has_threads() ? 2 : 1};
  for (const Matrix& e : samples(x)) {
    Tensor<float, 2> out(e.sizes());
    Tensor other = x;
    check_each_failure(out, [&] {
      pl::assign(std::tie(out, other), std::tuple{Matrix(e + 0), other.flip(0)}, hints);
    });
    check_each_failure(out, [&] { pl::prepare(out, e, hints)(); });
    BOOST_TEST(agree(out, e, 1e-4));
  }
  Tensor<float, 2> image({6, 6});
  check_each_failure(image,
                     [&] { pl::add_windows(image, seq(7, 2, 2), {.kernel = 2, .stride = 2}, 1); });
  BOOST_TEST(image.sum().item() == 7 * 36 + 28 * 29 / 2.0F);
}

BOOST_AUTO_TEST_CASE(long_chains_fit_a_small_stack) {
  Tensor<float, 2> sums;
  Tensor<float, 2> turns;
  on_small_stack([&] {
    Matrix sum = seq(2, 3);
    Matrix turn = sum;
    for (int i = 0; i != 10'000; ++i) {
      sum = pl::pad(sum, 0, 1, 0).sum(0, pl::keepdim) + 1;
      turn = turn.transpose(0, 1).reshape({2, 3});
    }
    sums = sum;
    turns = turn;
  });
  BOOST_TEST(holds(sums, {1, 3}, {10005, 10007, 10009}));
  BOOST_TEST(agree(turns, seq(2, 3)));
}

BOOST_AUTO_TEST_CASE(the_largest_frames_fit_a_small_stack) {
  constexpr pl::Window<1> pairs{.kernel = 2, .stride = 2};
  const Tensor<float, 2> shift = pl::roll(pl::arange(8) == pl::arange(8).unsqueeze(1), 1, 0);
  const std::vector<std::function<Matrix(const Matrix&)>> steps{
      [&](const Matrix& x) { return pl::col2im(pl::im2col(x, pairs), {64}, pairs); },
      [&](const Matrix& x) { return pl::matmul(shift, x); },
      [](const Matrix& x) { return pl::pad(x, 1, 47, 0).unfold(1, 48, 1).amax(2); },
      [](const Matrix& x) { return x.unsqueeze(0).expand({2, 8, 64}).argmax(0) + 1; },
      [](const Matrix& x) { return pl::pad(x, 1, 47, 0).unfold(1, 48, 1).argmax(2) + 1; },
      [](const Matrix& x) { return x.unsqueeze(0).expand({2, 8, 64}).var(0) + x; },
      [](const Matrix& x) { return pl::sort(-x); },
      [](const Matrix& x) { return pl::gather(x, 1, pl::arange(64).flip(0).expand({8, 64})); },
      [](const Matrix& x) { return pl::interpolate(x, {8, 136 - x.size(1)}, pl::linear); },
      [](const Matrix& x) { return pl::roll(x, 1, 1); }};
  for (const auto& step : steps) {
    Tensor expected = seq(8, 64);
    Matrix chain = expected;
    for (int i = 0; i != 80; ++i) {
      chain = step(chain);
      expected = pl::eval(step(expected));
    }
    Tensor<float, 2> result;
    on_small_stack([&] { result = chain; });
    BOOST_TEST(agree(result, expected));
  }
}

BOOST_AUTO_TEST_CASE(each_kind_of_stage_fits_a_small_stack) {
  const Threads two(2);
  for (const Matrix& e : samples(Random(4).reals(Shape<2>{400, 801}))) {
    Tensor<float, 2> result;
    Tensor<float, 2> replayed(e.sizes());
    on_small_stack([&] {
      result = e;
      pl::prepare(replayed, e)();
    });
    BOOST_TEST(agree(result, e));
    BOOST_TEST(agree(replayed, e));
  }
}

BOOST_AUTO_TEST_SUITE_END()
