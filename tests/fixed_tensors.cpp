// Loops that are planned at compile time, against the same expressions planned at run time.

#include "support/allocations.hpp"
#include "support/testing.hpp"

using namespace testing;
using namespace pl::literals;
using boost::hana::make_tuple;
using pl::FixedTensor;

namespace {

template <class T, Index... Sizes>
FixedTensor<T, Sizes...> random_array(unsigned seed) {
  FixedTensor<T, Sizes...> array;
  Random random(seed);
  for (T& value : array) value = static_cast<T>(random.between(-3, 3));
  return array;
}

/// Hints send an assignment to the scheduler.
template <class E>
auto inlines_rightly(const E& e) {
  static_assert(pl::static_plan<E>::inlined);
  pl::Tensor scheduled = e;
  const pl::Tensor inlined = scheduled;
  scheduled.assign(e, {.threads = 1});
  return agree(inlined, scheduled, 1e-6);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(fixed_tensors)

BOOST_AUTO_TEST_CASE(arithmetic_needs_no_heap_and_no_plan) {
  const FixedTensor<float, 2, 2> a(1, 2, 3, 4);
  FixedTensor<float, 2, 2> b;
  const Allocations allocations;
  b = a * 2 + a.transpose(0_c, 1_c);
  b -= 1;
  const float total = pl::matmul(a, b).sum().item();
  BOOST_TEST(allocations.count() == 0U);
  BOOST_TEST(holds(b, {2, 2}, {2, 6, 7, 11}));
  BOOST_TEST(total == 16 + 28 + 34 + 62);
  BOOST_TEST(sizeof(b) == 4 * sizeof(float));
  CHECK_REFUSED("out of range", b(2, 0));
  CHECK_REFUSED("broadcast", b = seq(3));
}

BOOST_AUTO_TEST_CASE(loops_are_ordered_and_merged_at_compile_time) {
  FixedTensor<float, 2, 3, 4> a;
  const std::string merged = pl::explain(a, a + 1).text;
  BOOST_TEST(merged.find("planned at compile time") != std::string::npos, merged);
  BOOST_TEST(merged.find("for i0 < 24 ") != std::string::npos, merged);
  const std::string turned =
      pl::explain(pl::borrow(a).transpose(0_c, 2_c), FixedTensor<float, 4, 1, 1>() + 1).text;
  BOOST_TEST(turned.find("for i0 < 6  strides out 4, in (0)\n  for i1 < 4 ") != std::string::npos,
             turned);
  BOOST_TEST(!(pl::static_plan<decltype(pl::fixed<512, 512>(seq(1, 1)) + 1)>::inlined));
  BOOST_TEST(pl::explain(a, a + 1, pl::autotune(a, a + 1)).text == merged);
  BOOST_TEST(a.assign(2, {.vector_axis = 1})(1_c * 1_c, 2, 3) == 2);
  BOOST_TEST(!(pl::static_plan<decltype(a.transpose(0, 1))>::inlined));
}

BOOST_AUTO_TEST_CASE(inlined_loops_agree_with_the_scheduler) {
  const auto a = random_array<float, 3, 5, 9>(1);
  const auto row = random_array<float, 9>(2);
  const auto whole = random_array<std::int8_t, 5, 3>(3);
  const pl::Tensor memory = seq(9, 5);
  BOOST_TEST(inlines_rightly(
      (a * row).permute(make_tuple(2_c, 0_c, 1_c)).flip(0_c).narrow(2_c, 1_c, 3_c)));
  BOOST_TEST(inlines_rightly(a.select(0_c, -1_c).slice(1_c, 1_c, 9_c, 3_c) * whole));
  BOOST_TEST(inlines_rightly(a.reshape(make_tuple(15_c, -1_c)).diagonal(1_c)));
  BOOST_TEST(inlines_rightly(a.unfold(2_c, 3_c, 2_c).amax(make_tuple(0_c, -1_c))));
  BOOST_TEST(inlines_rightly(a - a.mean(1_c, pl::keepdim)));
  BOOST_TEST(inlines_rightly(pl::matmul(a.select(0_c, 0_c), pl::fixed<9, 5>(memory).flip(1_c))));
  BOOST_TEST(inlines_rightly(softmax(row, 0_c)));
  BOOST_TEST(inlines_rightly((whole > 0).sum(0_c)));
  BOOST_TEST(inlines_rightly(row.unsqueeze(1_c).expand(make_tuple(2_c, -1_c, 3_c))));
}

BOOST_AUTO_TEST_CASE(constants_that_differ_only_in_order_are_told_apart) {
  const FixedTensor<float, 2, 2> a(1, 2, 3, 4);
  const FixedTensor<float, 2> v(1, 2);
  BOOST_TEST(holds(a.sum(0_c), {2}, {4, 6}));
  BOOST_TEST(holds(a.sum(1_c), {2}, {3, 7}));
  BOOST_TEST(holds(v.unsqueeze(0_c).expand(make_tuple(2_c, 2_c)) + 0, {2, 2}, {1, 2, 1, 2}));
  BOOST_TEST(holds(v.unsqueeze(1_c).expand(make_tuple(2_c, 2_c)) + 0, {2, 2}, {1, 1, 2, 2}));
  BOOST_TEST(holds((a + a).select(0_c, 1_c), {2}, {6, 8}));
  BOOST_TEST(holds((a + a).select(1_c, 1_c), {2}, {4, 8}));
}

BOOST_AUTO_TEST_CASE(overlap_and_strided_destinations) {
  FixedTensor<float, 2, 3> a(1, 2, 3, 4, 5, 6);
  const auto view = pl::borrow(a);
  view.assign(view.flip(1_c));
  BOOST_TEST(holds(a, {2, 3}, {3, 2, 1, 6, 5, 4}));
  view.slice(1_c, 0_c, 3_c, 2_c).flip(0_c) = FixedTensor<float, 2, 2>(7, 8, 9, 10);
  BOOST_TEST(holds(a, {2, 3}, {9, 2, 10, 7, 5, 8}));
  CHECK_REFUSED("overlaps itself", view.unfold(1_c, 2_c, 1_c) = 0);
  pl::Tensor<float, 2> turned({3, 2});
  turned.transpose(0, 1) = a;
  BOOST_TEST(holds(turned, {3, 2}, {9, 7, 2, 5, 10, 8}));
}

BOOST_AUTO_TEST_CASE(an_expression_keeps_a_copy) {
  FixedTensor<float, 2> a(1, 2);
  const pl::Lazy<float, 1> copied = a;
  const pl::Lazy<float, 1> borrowed = pl::borrow(a);
  a = 5;
  BOOST_TEST(holds(copied, {1, 2}));
  BOOST_TEST(holds(borrowed, {5, 5}));
}

BOOST_AUTO_TEST_CASE(gradients_pass_through_constants) {
  const auto loss = [](const auto& x) { return square(x.transpose(0_c, 1_c).sum(1_c)).sum(); };
  BOOST_TEST(holds(pl::grad(loss, FixedTensor<float, 2, 2>(1, 2, 3, 4)), {2, 2}, {8, 12, 8, 12}));
}

BOOST_AUTO_TEST_CASE(a_constant_window_gives_the_values_of_a_plain_one) {
  constexpr pl::Window<2> window{.kernel = 3, .padding = 1};
  on_every_target([&] {
    for (const Index width : {1, 7, 8, 61, 200}) {
      const pl::Tensor x = Random(4).integers(pl::Shape<2>{5, width});
      const auto constant =
          abs(pl::windows(x, pl::constant<window>) - seq(3, 3)).sum(make_tuple(-2_c, -1_c));
      BOOST_TEST(agree(constant, pl::eval(abs(pl::windows(x, window) - seq(3, 3))).sum({-2, -1})));
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()
