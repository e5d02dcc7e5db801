// One pass, no repeated work, no cliff; and that `explain` tells the truth about them.

#include <atomic>

#include "support/allocations.hpp"
#include "support/counter.hpp"

using namespace testing;
using pl::keepdim;
using pl::Shape;
using pl::Tensor;

namespace {

constexpr Index most_scratch = Index{2} << 20;

/// Evaluates `e` on one thread, and checks its plan against the heap.
template <class E>
void check_plan(const E& e, Index passes, Index temporary_bytes) {
  const int threads = pl::num_threads();
  pl::set_num_threads(1);
  Tensor<typename E::value_type, E::rank> out(e.sizes());
  const pl::Explanation plan = pl::explain(out, e);
  const Allocations allocations;
  out = e;
  const auto bytes = static_cast<Index>(allocations.bytes());
  pl::set_num_threads(threads);
  BOOST_TEST_CONTEXT(plan) {
    BOOST_TEST(plan.passes == passes);
    BOOST_TEST(plan.temporary_bytes == temporary_bytes);
    BOOST_TEST(plan.vectorized);
    BOOST_TEST(plan.scratch_bytes <= most_scratch);
    BOOST_TEST(bytes >= temporary_bytes);
    // The rest is the plan itself.
    BOOST_TEST(bytes <= temporary_bytes + plan.scratch_bytes + 200'000);
  }
}

template <class E>
void check_one_pass(const E& e) {
  check_plan(e, 1, 0);
}

/// How many times each element of `x` is read on average, when `build` is applied to it.
template <class X, class Build>
double reads_of(const X& x, Build build) {
  Counter count;
  pl::eval(build(count(x)));
  return count.each_of(x.numel());
}

using Matrix = Tensor<float, 2>;

template <class E>
constexpr std::array counts{pl::static_plan<E>::operands, pl::static_plan<E>::reductions,
                            pl::static_plan<E>::kernels};
using Counts = std::array<std::size_t, 3>;

#define M std::declval<Matrix>()
static_assert(counts<Matrix> == Counts{1, 0, 1});
static_assert(counts<decltype(M * M + M * 2)> == Counts{3, 0, 1});
static_assert(counts<decltype(relu((M + M).transpose(0, 1).narrow(0, 1, 2) * M)
                                  .unfold(0, 2, 1)
                                  .expand({2, -1, -1, -1}) -
                              1)> == Counts{3, 0, 1});
static_assert(counts<decltype((M.unfold(0, 3, 1) * M).sum(-1))> == Counts{2, 1, 1});
static_assert(counts<decltype(M - M.sum(0, keepdim))> == Counts{2, 1, 2});
static_assert(counts<decltype(pl::col2im(relu(pl::im2col(M.unsqueeze(0), {.kernel = 8}) * M - 0.1F),
                                         {9, 9}, {.kernel = 8}))> == Counts{2, 1, 1});
static_assert(pl::static_plan<decltype(M.unfold(0, 3, 1).sum(-1))>::loop_axes == 3);
static_assert(pl::static_plan<Matrix>::extents == Shape<2>{pl::dynamic, pl::dynamic});
#undef M

}  // namespace

BOOST_AUTO_TEST_SUITE(promises)

BOOST_AUTO_TEST_CASE(a_patch_filter_never_builds_its_columns) {
  const auto image = seq(1, 3, 256, 256);
  const auto weight = seq(192, 1);
  constexpr pl::Window<2> patch{.kernel = 8};
  const auto shrunk = relu(pl::im2col(image, patch) * weight - 0.1F);
  check_one_pass(pl::col2im(shrunk, {256, 256}, patch));
  check_one_pass(pl::col2im(shrunk, {256, 256}, patch, pl::merge::mean));
  const Allocations allocations;
  const Tensor out = pl::col2im(shrunk, {256, 256}, patch);
  // The columns would take 62 times as much as the result.
  BOOST_TEST(allocations.bytes() <= sizeof(float) * static_cast<std::size_t>(out.numel()) + 1024);
}

BOOST_AUTO_TEST_CASE(moves_joins_and_one_reduction_are_one_pass) {
  const auto x = seq(8, 210, 330);
  const auto [low, high] = x.chunk<2>(-1);
  check_one_pass(x * 2 + pl::cat(-1, -high, low) * x);
  check_one_pass(x.transpose(1, 2).reshape({8, 154, 450}).transpose(0, 2).flatten() + 1);
  check_one_pass(pl::cat(1, x, x).unfold(2, 5, 3).reshape({-1, 7}) * 2);
  check_one_pass(
      sqrt(pl::windows(exp(x), {.kernel = 3, .padding = 1}, pl::border::reflect).amax({-2, -1})) +
      x);
  check_one_pass(pl::im2col(x, {.kernel = 3, .stride = 2, .padding = 1}));
  check_one_pass(pl::roll(pl::pad(x, 1, 3, 4), 5, 2).sum(0));
  check_one_pass(pl::cat(0, x, x * 2).sum());
  check_one_pass(x.flatten().unfold(0, 100'000, 1).mean(-1));
  check_one_pass(x.argmax());
  check_one_pass(x + pl::arange<float>(330));
  check_one_pass(pl::cat(1, x.chunk(100, 1)) + 1);
}

BOOST_AUTO_TEST_CASE(a_convolution_fuses_with_what_is_around_it) {
  const auto x = seq(2, 32, 90, 100);
  const auto w = seq(32, 32, 3, 3);
  const auto fused =
      relu(pl::conv(x * seq(32, 1, 1), w, seq(32), {.padding = 2, .dilation = 2})) + x;
  check_one_pass(fused);
  check_one_pass(pl::conv_transpose(x, w, seq(32), {.stride = 2}));
  check_one_pass(pl::conv_backward_weight(x, x, w.sizes(), {.padding = 1}));
  const auto by_hand =
      (pl::windows(x, {.kernel = 3}).unsqueeze(1) * w.unsqueeze(2).unsqueeze(2)).sum({2, -2, -1});
  for (const auto& plan :
       {pl::explain(fused), pl::explain(by_hand), pl::explain(pl::einsum<"abij,cbij->ac">(w, w))}) {
    BOOST_TEST(plan.text.find("register-tiled contraction") != std::string::npos, plan);
  }
  BOOST_TEST(agree(by_hand, pl::conv(x, w), 1e-5));
}

BOOST_AUTO_TEST_CASE(row_statistics_are_computed_once_a_row) {
  for (const Shape<2> sizes : {Shape<2>{3000, 100}, Shape<2>{300, 1000}, Shape<2>{5, 100'000}}) {
    const Tensor x = seq(sizes[0], sizes[1]) / 1e5;
    const auto weights = exp(x - x.amax(-1, keepdim));
    const auto centred = x - x.mean(-1, keepdim);
    check_one_pass(weights / weights.sum(-1, keepdim));
    check_one_pass(centred * rsqrt(square(centred).mean(-1, keepdim) + 1e-5));
    check_one_pass(softmax(x, -1));
    check_one_pass(x / x.stddev(-1, keepdim));
    // A row's last vector overlaps the one before it.
    BOOST_TEST(reads_of(x, [&](const auto& counted) { return x / counted.amax(1, keepdim); }) <=
               1.25);
  }
}

BOOST_AUTO_TEST_CASE(a_costly_value_that_no_tile_covers_is_stored) {
  const auto x = seq(1000, 1000);
  check_plan(x - x.mean(), 2, 4);
  BOOST_TEST(reads_of(x, [&](const auto& counted) { return x - counted.mean(); }) <= 1.01);
  BOOST_TEST(reads_of(x, [&](const auto& counted) { return x - counted.sum(0, keepdim); }) <= 1.25);
  BOOST_TEST(reads_of(x, [](const auto& counted) { return counted.sum(0).unfold(0, 30, 1) + 1; }) <=
             1.25);
  check_plan(pl::materialize(x * 2) + 1, 2, 4'000'000);

  const auto image = seq(1, 16, 200, 200);
  const auto w = seq(16, 16, 3, 3);
  BOOST_TEST(pl::explain(pl::conv(relu(pl::conv(image, w)), w)).temporary_bytes <=
             16 * 198 * 198 * 4);
  const pl::Tensor<float, 4> large({1, 16, 1000, 1000});
  BOOST_TEST(pl::explain(pl::conv(relu(pl::conv(large, w)), w)).temporary_bytes == 0);
}

BOOST_AUTO_TEST_CASE(long_windows_cost_little_and_lose_nothing) {
  Random random(1);
  Tensor x = random.integers(Shape<1>{120'000});
  x(70'000) = std::nanf("");
  x(100) = 1e30F;
  for (const Index size : {48, 1000, 40'001}) {
    for (const Index step : {1, 3}) {
      const auto [sums, peaks] =
          pl::eval(x.unfold(0, size, step).sum(-1), x.unfold(0, size, step).amax(-1));
      for (Index i = 0; i < sums.numel(); i += random.between(1, size / 8)) {
        const auto window = to_reference(x.narrow(0, i * step, size));
        BOOST_TEST(same(sums(i), window.sum({0}), 1e-7));
        BOOST_TEST(same(peaks(i), window.amax({0})));
      }
    }
    BOOST_TEST(reads_of(x, [size](const auto& counted) {
                 return counted.unfold(0, size, 1).sum(-1);
               }) <= 4);
  }
}

BOOST_AUTO_TEST_CASE(long_sums_stay_accurate_on_any_axis) {
  const Tensor x = pl::full({3'000'000, 3}, 0.1F);
  BOOST_TEST(holds(x.sum(0), {3}, {3e5, 3e5, 3e5}, 3e-6));
  BOOST_TEST(holds(x.sum(), {}, {9e5}, 3e-6));
  BOOST_TEST(holds(x.view({-1, 90}).mean(0).amax() * 1e4, {}, {1e3}, 3e-6));
  BOOST_TEST(holds((x * x).sum(), {}, {9e4}, 3e-6));
  BOOST_TEST(same(x.flatten().cumsum(0)(-1), 9e5, 1e-7));

  // Any few thousand of these ones are lost when they are added to the first element.
  constexpr double large = 0x1p38;
  Tensor column = pl::ones({1 << 20, 1});
  column(0, 0) = large;
  const Tensor sums = column.expand({-1, 300}).sum(0);
  BOOST_TEST(same(sums(299), large + 0x1p20, 0x1p-21));
}

BOOST_AUTO_TEST_CASE(index_select_computes_little_more_than_it_selects) {
  const Tensor x = Random(1).reals(Shape<2>{20'000, 9});
  const pl::Lazy<float, 2> lazy = softmax(x, 1);
  const Tensor stored = lazy;
  const std::vector<Index> apart{19'999, 3, 12'345, 3};
  const std::vector<Index> close{104, 101, 101, 103};
  for (const auto& rows : {apart, close}) {
    const auto expected = pl::index_select(stored, 0, rows);
    BOOST_TEST(agree(pl::index_select(lazy, 0, rows), expected, 1e-6));
    BOOST_TEST(
        agree(pl::index_select(lazy, 0, rows).flip(0).sum(1), expected.flip(0).sum(1), 1e-6));
    const auto turned = pl::index_select(lazy.transpose(0, 1), 1, rows);
    BOOST_TEST(agree(turned.transpose(0, 1), expected, 1e-6));
    BOOST_TEST(pl::explain(turned).temporary_bytes <= 4 * 9 * 4);
  }
}

BOOST_AUTO_TEST_CASE(overlap_takes_a_temporary_only_where_it_must) {
  for (const Index n : {6, 700}) {
    Tensor a = seq(n, n);
    const auto check = [&](const auto& destination, const auto& value, bool needs_temporary) {
      const Tensor expected = value;
      BOOST_TEST((pl::explain(destination, value).temporary_bytes != 0) == needs_temporary);
      destination.assign(value);
      BOOST_TEST(agree(destination, expected));
    };
    const pl::View all = a;
    check(all, a + a, false);
    check(all, pl::Lazy(a * 0.25) + a, false);
    check(a.narrow(0, 0, n / 2), a.narrow(0, n / 2, n / 2) + 1, false);
    check(a.narrow(1, 0, n / 2), a.narrow(1, n / 2, n / 2) + 1, false);
    check(a.select(1, 0), a.select(1, 1) + a.select(1, 2), false);
    check(a.slice(1, 0, n, 2), a.slice(1, 1, n, 2) + 1, false);
    check(all, a.transpose(0, 1) + a, true);
    check(all, a.flip(1), true);
    check(all, a - a.select(0, 0), true);
    check(all, pl::roll(a, 1, 0), true);
    BOOST_TEST(pl::explain(a, a - a.amax(0)).temporary_bytes == 4 * n);
    check(all, a - a.amax(0), true);
  }
}

BOOST_AUTO_TEST_CASE(shared_steps_do_not_explode) {
  const Tensor a = seq(50, 400);
  Tensor expected = a;
  pl::Lazy<float, 2> lazy = a;
  for (int i = 0; i != 30; ++i) {
    expected = expected + a / expected;
    lazy = lazy + a / lazy;
  }
  const auto twice = [](auto f) { return [f](const auto& y) { return f(f(y)); }; };
  const auto step = [&a](const auto& y) { return y + a / y; };
  const auto two = twice(step);
  const auto four = twice(two);
  const auto eight = twice(four);
  const auto typed = two(four(eight(twice(eight)(a))));
  BOOST_TEST(agree(lazy, expected));
  BOOST_TEST(agree(typed, expected));
  BOOST_TEST(pl::explain(lazy).temporary_bytes == 0);
  BOOST_TEST(pl::explain(typed).temporary_bytes == 0);
  BOOST_TEST(sizeof(typed) < 8192U);
}

BOOST_AUTO_TEST_CASE(sharing_at_other_positions_does_not_explode) {
  const auto smooth = [](const auto& y) {
    return (pl::roll(y, 1, 0) + pl::roll(y, -1, 1) + y.transpose(0, 1)) / 3;
  };
  for (const Index n : {5, 300}) {
    Tensor expected = seq(n, n);
    pl::Lazy<float, 2> lazy = pl::eval(expected);
    for (int i = 0; i != 40; ++i) {
      expected = smooth(expected);
      lazy = smooth(lazy);
    }
    BOOST_TEST(agree(lazy, expected));
    BOOST_TEST(pl::explain(lazy).passes <= 40);
  }
}

BOOST_AUTO_TEST_CASE(small_assignments_leave_the_heap_alone) {
  const auto a = seq(16, 16);
  Tensor out = a;
  const Allocations allocations;
  out = a * a + a;
  out += a.transpose(0, 1);
  out = (a + 1).transpose(0, 1);
  out = a - a.sum(0, keepdim);
  BOOST_TEST(allocations.count() == 0U);
}

BOOST_AUTO_TEST_CASE(map_sees_only_real_elements) {
  std::atomic<bool> saw_other = false;
  const auto checked = [&saw_other](float value) {
    if (value < 1 || value > 35) saw_other = true;
    return static_cast<int>(value);
  };
  on_every_target([&] {
    for (Index columns = 1; columns != 8; ++columns) {
      const auto mapped = pl::map(checked, seq(5, 7).narrow(1, 0, columns));
      BOOST_TEST(agree(pl::pad(mapped, 1, 2, 2).sum(0),
                       pl::pad(seq(5, 7).narrow(1, 0, columns), 1, 2, 2).sum(0)));
      BOOST_TEST(mapped.select(0, 0).sum().item() == columns * (columns + 1) / 2);
      BOOST_TEST(!pl::explain(mapped).vectorized);
    }
  });
  BOOST_TEST(!saw_other);
}

BOOST_AUTO_TEST_SUITE_END()
