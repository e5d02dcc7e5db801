// Hints, `autotune`, prepared assignments, several outputs, and `explain`.

#include "support/allocations.hpp"
#include "support/samples.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

bool has(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(steering)

BOOST_AUTO_TEST_CASE(no_hint_changes_a_result) {
  Random random(1);
  for (int round = 0; round != 30; ++round) {
    for (const Matrix& e :
         samples(random.strided(Shape<2>{4 * random.between(1, 12), random.between(2, 90)}))) {
      const pl::Hints hints = random_hints(random, e.sizes(), pl::explain(e));
      BOOST_TEST(agree(random.strided(e.sizes()).assign(e, hints), e, 1e-5), hints);
    }
  }
}

BOOST_AUTO_TEST_CASE(hints_shape_the_plan) {
  const Tensor x = seq(20, 30, 40);
  const auto plan = [&](const pl::Hints& hints) {
    return pl::explain(x, x * x.flip(0).clone(), hints);
  };
  const std::string ordered = plan({.order = {1, 2, 0}}).text;
  BOOST_TEST(ordered.find("i0 < 30") < ordered.find("i1 < 40"), ordered);
  BOOST_TEST(has(ordered, "i2 < 20  strides out 1200, in (1200, 1200)  vector"), ordered);
  BOOST_TEST(has(plan({.vector_axis = -2}).text, "i2 < 30  strides out 40"));
  const std::string tiled = plan({.tile = {5, pl::dynamic, 16}}).text;
  BOOST_TEST((has(tiled, "in 12 tasks") && has(tiled, "boxes of (5, 30, 16)")), tiled);
  BOOST_TEST(plan({}).threads == 1);
  if (has_threads()) BOOST_TEST(plan({.threads = 3}).threads == 3);
  for (const std::string& target : pl::available_targets())
    BOOST_TEST(plan({.target = target}).target == target);
  BOOST_TEST(plan({}).target == pl::available_targets().front());
}

BOOST_AUTO_TEST_CASE(tasks_run_in_the_order_of_the_hints) {
  std::vector<float> seen;
  const auto note = [&seen](float value) {
    if (std::ranges::find(seen, value) == seen.end()) seen.push_back(value);
    return value;
  };
  Tensor<float, 2> out({2, 3});
  out.assign(pl::map(note, seq(2, 3)), {.order = {1, 0}, .tile = {1, 1}});
  BOOST_TEST((seen == std::vector<float>{1, 4, 2, 5, 3, 6}));
}

BOOST_AUTO_TEST_CASE(an_impossible_hint_is_refused) {
  Tensor x = seq(2, 1, 3);
  CHECK_REFUSED("one entry for each axis", x.assign(0, {.order = {0, 1}}));
  CHECK_REFUSED("twice", x.assign(0, {.order = {0, 1, -2}}));
  CHECK_REFUSED("out of range", x.assign(0, {.vector_axis = 3}));
  CHECK_REFUSED("only one element", x.assign(0, {.vector_axis = 1}));
  CHECK_REFUSED("only one element", x.assign(0, {.vector_axis = 2, .tile = {1, 1, 1}}));
  CHECK_REFUSED("tile", x.assign(0, {.tile = {1, 0, 1}}));
  CHECK_REFUSED("threads", x.assign(0, {.threads = 0}));
  CHECK_REFUSED("threads", x.assign(0, {.threads = 1 << 30}));
  CHECK_REFUSED(pl::available_targets()[0], x.assign(0, {.target = "MMX"}));
  CHECK_REFUSED("cuts dim 2", x.assign(seq(2, 1, 3).cumsum(2), {.tile = {1, 1, 2}}));
  BOOST_TEST(agree(x, seq(2, 1, 3)));
}

BOOST_AUTO_TEST_CASE(autotune_gives_hints_and_leaves_the_destination) {
  Tensor x = seq(40, 40);
  const auto update = x + x.transpose(0, 1);
  const Tensor expected = update;
  const pl::Hints best = pl::autotune(x, update);
  BOOST_TEST(agree(x, seq(40, 40)));
  BOOST_TEST(agree(x.assign(update, best), expected));
  // Three axes have orders to try, and the tiles that cut the running sum cannot be followed.
  Tensor sums = seq(5, 6, 700);
  const auto running = seq(5, 6, 700).cumsum(2);
  BOOST_TEST(agree(sums.assign(running, pl::autotune(sums, running)), running));
  BOOST_TEST(pl::autotune(seq(0), 1) == pl::Hints{});
  const pl::Hints all{
      .order = {1, 0}, .vector_axis = 0, .tile = {8, -1}, .threads = 2, .target = "AVX2"};
  BOOST_TEST(
      (std::ostringstream() << all).str() ==
      R"({.order = {1, 0}, .vector_axis = 0, .tile = {8, -1}, .threads = 2, .target = "AVX2"})");
}

BOOST_AUTO_TEST_CASE(a_prepared_assignment_runs_on_new_contents_without_allocating) {
  const Threads three(3);
  on_every_target([] {
    for (const Shape<2> sizes : {Shape<2>{8, 21}, Shape<2>{300, 1001}}) {
      Tensor<float, 2> x(sizes);
      for (const Matrix& e : samples(x)) {
        Tensor out = pl::full(e.sizes(), 7.0F);
        pl::Prepared step = pl::prepare(out, e);
        BOOST_TEST((out == 7).all().item());
        for (const unsigned seed : {1U, 2U}) {
          x.assign(Random(seed).reals(sizes));
          const Allocations allocations;
          step();
          const std::size_t count = allocations.count();
          BOOST_TEST(count == 0U);
          BOOST_TEST(agree(out, e));
        }
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(a_prepared_assignment_keeps_all_that_it_needs) {
  Tensor u = seq(4);
  pl::Prepared step;
  step();
  step = pl::prepare(
      u,
      pl::map([shift = std::vector{1.0F}](float v) { return v + shift[0]; }, u.flip(0)) * seq(4));
  step();
  step();
  BOOST_TEST(holds(u, {9, 20, 27, 24}));
  BOOST_TEST(step.explanation().passes == 2);
}

BOOST_AUTO_TEST_CASE(outputs_of_any_sizes_share_a_pass) {
  Random random(2);
  for (const Shape<2> sizes : {Shape<2>{4, 3}, Shape<2>{36, 70}, Shape<2>{240, 700}}) {
    const std::vector<Matrix> all = samples(random.integers(sizes));
    for (std::size_t i = 0; i != all.size(); ++i) {
      const Matrix& a = all[i];
      const Matrix& b = all[(i + static_cast<std::size_t>(random.between(0, 14))) % all.size()];
      const auto first = random.strided(a.sizes());
      const auto second = random.strided(b.sizes());
      Tensor<float, 0> total;
      pl::assign(std::tie(first, second, total), std::tuple{a, b, b.amax()});
      BOOST_TEST(agree(first, a, 1e-5));
      BOOST_TEST(agree(second, b, 1e-5));
      BOOST_TEST(agree(total, b.amax(), 1e-5));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_mean_and_a_variance_read_each_row_once) {
  const Threads one(1);
  const Tensor x = Random(3).reals(Shape<2>{600, 1000});
  Tensor<float, 1> mean({600});
  Tensor<float, 1> variance({600});
  const auto both = std::tuple{x.mean(1), x.var(1)};
  const pl::Explanation plan = pl::explain(std::tie(mean, variance), both);
  BOOST_TEST(plan.passes == 1, plan);
  BOOST_TEST(plan.bytes_moved == 4 * (x.numel() + 1200));
  pl::prepare(std::tie(mean, variance), both)();
  BOOST_TEST(agree(variance, x.var(1), 1e-6));
  BOOST_TEST(agree(std::get<0>(pl::eval(both)), mean));

  // Each output reads the first row before either reads the last.
  const Tensor rows = pl::arange<float>(600).unsqueeze(1).expand(x.sizes());
  int turns = 0;
  float last = 0;
  const auto note = [&](float row) {
    if (row == 0 && last == 599) ++turns;
    return last = row;
  };
  pl::assign(std::tie(mean, variance),
             std::tuple{pl::map(note, rows).sum(1), pl::map(note, rows).amax(1)});
  BOOST_TEST(turns == 0);
  BOOST_TEST(last == 599);
}

BOOST_AUTO_TEST_CASE(outputs_may_read_but_not_overlap_one_another) {
  Tensor a = seq(100'000);
  Tensor b = a * 10;
  pl::assign(std::tie(a, b), std::tuple{b.flip(0), a - b});
  BOOST_TEST(agree(a, seq(100'000).flip(0) * 10));
  BOOST_TEST(agree(b, seq(100'000) * -9));
  CHECK_REFUSED("0 and 1 overlap",
                pl::assign(std::forward_as_tuple(a, a.narrow(0, 5, 1)), std::tuple{1, 2}));
  CHECK_REFUSED("broadcast", pl::assign(std::tie(a, b), std::tuple{1, seq(2)}));
  BOOST_TEST(a(0) == 1e6);
  pl::assign(std::forward_as_tuple(a.narrow(0, 0, 0), b), std::tuple{1, 2});
  BOOST_TEST(b(-1) == 2);
}

BOOST_AUTO_TEST_CASE(outputs_that_read_one_another_in_place_need_no_temporary) {
  Tensor x = seq(500, 700);
  Tensor y = x * 3;
  const std::tuple turned{x + 2 * y, y - x};
  BOOST_TEST(pl::explain(std::tie(x, y), turned).temporary_bytes == 0);
  pl::assign(std::tie(x, y), turned);
  BOOST_TEST(agree(x, seq(500, 700) * 7));
  pl::prepare(std::tie(x, y), std::tuple{pl::identity(y), x + y}, {.tile = {7, 90}})();
  BOOST_TEST(agree(x, seq(500, 700) * 2));
  BOOST_TEST(agree(y, seq(500, 700) * 9));
}

BOOST_AUTO_TEST_CASE(explain_gives_the_statement_and_the_reasons) {
  const Tensor x = seq(600, 1000);
  const pl::Explanation plan = pl::explain(relu(pl::pad(x, 0, 1, 1) * 2 - x.mean()).cumsum(1));
  for (const char* words :
       {"out = relu((in0 * scalar) - in1)", "out = in0 / scalar", "out += in0", "  vector",
        "borders are filled apart: 2000 cells", "stored as it would be computed more than once",
        "lane by lane, as each sum waits", "bytes moved"}) {
    BOOST_TEST(has(plan.text, words), words << " in " << plan);
  }
  BOOST_TEST(plan.bytes_moved == 4 * (2 * x.numel() + 602'000 + 2));
  BOOST_TEST(plan.graphviz.starts_with("digraph plan {"));
  BOOST_TEST(has(plan.graphviz, "s1 -> s0"));
  BOOST_TEST(has(plan.graphviz, "stored, as"));
  BOOST_TEST(pl::explain(x.narrow(0, 0, 599) + x.narrow(0, 1, 599)).bytes_moved == 4 * 1'199'000);
  BOOST_TEST(pl::explain(pl::materialize(x * 2) + 1).temporary_bytes == 4 * x.numel());
}

BOOST_AUTO_TEST_SUITE_END()
