#include <atomic>
#include <thread>

#include "support/samples.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

BOOST_AUTO_TEST_SUITE(threads)

BOOST_AUTO_TEST_CASE(results_do_not_depend_on_the_thread_count) {
  for (const Matrix& e : samples(Random(1).reals(Shape<2>{600, 1501}))) {
    const Threads one(1);
    const Tensor expected = e;
    for (const int count : {2, 3, 7, 37}) {
      const Threads several(count);
      BOOST_TEST(agree(e, expected));
    }
  }
  CHECK_REFUSED("count", pl::set_num_threads(0));
  CHECK_REFUSED("at most 1024", pl::set_num_threads(std::numeric_limits<int>::max()));
}

// A tile that one task left to the next would make the rounding depend on who took which task.
BOOST_AUTO_TEST_CASE(a_task_takes_nothing_from_the_one_before) {
  std::atomic<Index> calls = 0;
  const auto counted = [&calls](float value) {
    ++calls;
    return value;
  };
  const Matrix row = pl::map(counted, seq(1, 64));
  Tensor<float, 2> out({8, 64});
  pl::prepare(out, row + 0, {.tile = {2, 64}, .threads = has_threads() ? 4 : 1})();
  const Index apart = calls.exchange(0);
  pl::prepare(out, row + 0, {.tile = {2, 64}, .threads = 1})();
  BOOST_TEST(calls == apart);
}

BOOST_AUTO_TEST_CASE(one_expression_is_evaluated_from_several_threads) {
  for (const Matrix& e : samples(Random(2).reals(Shape<2>{200, 301}))) {
    std::array<Tensor<float, 2>, 3> results;
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (auto& result : results) threads.emplace_back([&] { result = e; });
    for (std::thread& thread : threads) thread.join();
    for (const auto& result : results) BOOST_TEST(agree(result, e));
  }
}

BOOST_AUTO_TEST_CASE(prepared_and_joint_assignments_share_their_work) {
  const Threads one(1);
  for (const Matrix& e : samples(Random(5).reals(Shape<2>{320, 901}))) {
    std::tuple expected{Tensor(e), Tensor(e)};
    std::tuple shared = expected;
    pl::assign(expected, std::tuple{e, e * e});
    const Threads three(3);
    pl::assign(shared, std::tuple{e, e * e});
    BOOST_TEST(agree(std::get<1>(shared), std::get<1>(expected)));
    pl::prepare(std::get<1>(shared), e)();
    BOOST_TEST(agree(std::get<1>(shared), e));
  }
}

BOOST_AUTO_TEST_CASE(repeated_steps_stop_at_the_end_of_a_kept_stage) {
  constexpr Index rows = 4096;
  constexpr Index width = 512;
  const Tensor memory = Random(6).reals(Shape<2>{rows + 200, width + 2});
  const Matrix kept = pl::windows(tanh(memory.narrow(0, 0, rows + 2)), {.kernel = 3}).sum({-2, -1});
  // The box around these two reads of the pad runs ahead of the one that reaches `kept`.
  const Matrix padded = pl::pad(pl::pad(kept, 0, 0, 96, pl::border::circular), 1, 0, width);
  const Matrix sum = padded.narrow(0, 32, rows).narrow(1, 0, width) +
                     padded.narrow(0, 96, rows).narrow(1, width, width) + kept;
  const Tensor stored = kept;
  const Tensor expected = roll(stored, -32, 0) + stored;
  const Threads two(2);
  Tensor<float, 2> out({rows, width});
  for (const Index task : {rows, rows / 2})
    BOOST_TEST(pl::allclose(out.assign(sum, {.tile = {task, pl::dynamic}}), expected, 1e-5, 1e-5));
}

BOOST_AUTO_TEST_SUITE_END()
