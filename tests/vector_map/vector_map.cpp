#include "support/samples.hpp"

using namespace testing;

/// `weight * a * a + b`.
struct Blend {
  static constexpr const char* name = "blend";
  int weight;

  auto derivative(const auto& a, const auto& /*b*/) const { return std::tuple{2 * weight * a, 1}; }
};

struct LaneCount {};

struct CappedRelu {
  static constexpr const char* name = "relu";
};

#define PLEAT_PER_TARGET_FILE "vector_map/operations.inl"
#include <pleat/each_target.inl>

BOOST_AUTO_TEST_SUITE(vector_map)

BOOST_AUTO_TEST_CASE(it_fuses_like_a_built_in) {
  on_every_target([] {
    const auto x = Random(1).strided(pl::Shape<2>{7, 45});
    const auto e = pl::vector_map(Blend{3}, x, seq(45)).sum(0);
    BOOST_TEST(agree(e, (3 * x * x + seq(45)).sum(0)));
    BOOST_TEST(pl::static_plan<decltype(e)>::kernels == 1U);
    const pl::Explanation plan = pl::explain(e);
    BOOST_TEST((plan.vectorized && plan.passes == 1));
    BOOST_TEST(plan.text.find("out += blend(in0, in1)") != std::string::npos, plan);
    BOOST_TEST(pl::vector_map(Blend{2}, pl::full<std::uint8_t>({}, 12), 1).item() ==
               (2 * 144 + 1) % 256);
  });
}

BOOST_AUTO_TEST_CASE(its_name_may_be_that_of_a_built_in) {
  const pl::Tensor x = seq(100);
  const auto sums = x.unfold(0, 3, 1).sum(-1);
  BOOST_TEST(agree(pl::vector_map(CappedRelu{}, sums), minimum(pl::Tensor(sums), 60)));
}

BOOST_AUTO_TEST_CASE(it_is_dispatched_at_run_time) {
  std::vector<float> lanes;
  pl::Tensor out = seq(100);
  for (const std::string& target : pl::available_targets())
    lanes.push_back(out.assign(pl::vector_map(LaneCount{}, out), {.target = target})(0));
  BOOST_TEST((std::ranges::adjacent_find(lanes, std::ranges::less_equal{}) == lanes.end()));
  BOOST_TEST(pl::vector_map(LaneCount{}, out)(0) == lanes.front());
}

BOOST_AUTO_TEST_CASE(every_thread_takes_the_target_of_the_hints) {
  const pl::Hints hints{.threads = has_threads() ? 2 : 1, .target = pl::available_targets().back()};
  pl::Tensor<float, 1> out({4'000'000});
  out.assign(pl::vector_map(LaneCount{}, out), hints);
  BOOST_TEST(std::ranges::count(out, out(0)) == out.numel());
}

BOOST_AUTO_TEST_CASE(its_derivative_joins_the_chain_rule) {
  const auto f = [](const auto& a, const auto& b) { return pl::vector_map(Blend{3}, a, b).sum(); };
  const auto [da, db] = pl::grad(f, seq(3), seq(1));
  BOOST_TEST(holds(da, {6, 12, 18}));
  BOOST_TEST(holds(db, {3}));
}

BOOST_AUTO_TEST_SUITE_END()
