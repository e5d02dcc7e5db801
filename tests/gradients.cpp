// Gradients of whole expressions against finite differences. Each rule alone is in the oracle.

#include <atomic>

#include "support/testing.hpp"

using namespace testing;
using pl::Shape;

namespace {

template <std::size_t N>
pl::Tensor<double, N> reals(const pl::detail::BracedList<N>& sizes) {
  static Random random(1);
  return random.reals<double>(pl::detail::to_shape(sizes));
}

template <class F, std::size_t N>
pl::Tensor<double, N> differences(F f, const pl::Tensor<double, N>& x) {
  constexpr double step = 1e-6;
  pl::Tensor moved = x;
  pl::Tensor expected = x;
  for (Index i = 0; i != x.numel(); ++i) {
    moved.data()[i] = x.data()[i] + step;
    const double above = f(moved).item();
    moved.data()[i] = x.data()[i] - step;
    expected.data()[i] = (above - f(moved).item()) / (2 * step);
    moved.data()[i] = x.data()[i];
  }
  return expected;
}

template <class F, std::size_t N>
void check_gradient(F f, const pl::Tensor<double, N>& x) {
  BOOST_TEST(agree(pl::grad(f, x), differences(f, x), 1e-6));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(gradients)

BOOST_AUTO_TEST_CASE(chains_of_moves) {
  const auto weights = reals({3, 8});
  check_gradient(
      [&](const auto& x) {
        const auto [low, high] =
            x.clone().transpose(0, 1).contiguous().view({4, 6}).template chunk<2>(0);
        const auto joined = pl::pad(pl::cat(0, sin(high), pl::identity(low).narrow(0, 1, 1)), 1, 1,
                                    1, pl::border::replicate);
        return square((joined * weights).unfold(1, 3, 2).expand({2, -1, -1, -1})).sum();
      },
      reals({3, 8}));
}

BOOST_AUTO_TEST_CASE(a_patch_filter) {
  constexpr pl::Window<2> patch{.kernel = 3, .stride = {1, 2}, .padding = 1};
  const auto image = reals({2, 5, 6});
  const auto weight = reals({18, 1});
  const auto loss = [&](const auto& x, const auto& w) {
    return square(pl::col2im(tanh(pl::im2col(x, patch) * w), {5, 6}, patch, pl::merge::mean)).sum();
  };
  check_gradient([&](const auto& x) { return loss(x, weight); }, image);
  check_gradient([&](const auto& w) { return loss(image, w); }, weight);
}

BOOST_AUTO_TEST_CASE(a_small_network) {
  const auto image = reals({2, 4, 9});
  const auto first = reals({6, 2, 3});
  const auto second = reals({6, 3, 2});
  const auto loss = [&](const auto& w) {
    const auto hidden =
        sigmoid(pl::conv(image, w, {.stride = 2, .padding = 2, .dilation = 2, .groups = 2}));
    return log(softmax(pl::conv_transpose(hidden, second, {.stride = 2}), 1)).select(1, 0).mean();
  };
  check_gradient(loss, first);
}

BOOST_AUTO_TEST_CASE(a_derivative_that_is_a_plain_product_drops_the_scalars) {
  const auto x = reals({2, 17});
  check_gradient([&](const auto& w) { return (x * w + 1).sum(); }, reals({17}));
  check_gradient([&](const auto& w) { return pl::logsumexp(x + w); }, reals({17}));
}

BOOST_AUTO_TEST_CASE(several_inputs_give_a_tuple) {
  const auto [dx, dy, unused] = pl::eval(pl::grad(
      [](const auto& x, const auto& y, const auto&) { return (x * y * pl::detach(y)).sum(); },
      seq(2, 2), seq(2), seq(3)));
  BOOST_TEST(holds(dx, {2, 2}, {1, 4, 1, 4}));
  BOOST_TEST(holds(dy, {4, 12}));
  BOOST_TEST(holds(unused, {0, 0, 0}));
  CHECK_REFUSED("cotangent", pl::vjp([](const auto& x) { return x * 2; }, seq(3), seq(2)));
}

BOOST_AUTO_TEST_CASE(a_gradient_is_lazy_and_fuses) {
  pl::Tensor x = seq(600, 600);
  const auto gradient = pl::grad([](const auto& v) { return square(v.unfold(1, 3, 1)).sum(); }, x);
  BOOST_TEST(pl::explain(gradient).passes == 1);
  x = 2;
  BOOST_TEST(gradient(0, 5) == 12);
}

BOOST_AUTO_TEST_CASE(second_derivatives_nest) {
  const auto direction = reals({2, 7});
  const auto w = reals({3, 2, 2});
  const auto f = [&](const auto& x) { return tanh(pl::conv(x, w, {.dilation = 2})).sum(); };
  check_gradient([&](const auto& x) { return (pl::grad(f, x) * direction).sum(); }, reals({2, 7}));
}

BOOST_AUTO_TEST_CASE(second_derivatives_of_a_product_see_its_zeros) {
  const auto product = [](const auto& x) { return x.prod(1).sum(); };
  const pl::Tensor<double, 2> x({4, 3}, {2, 3, 5, 0, 3, 5, 0, 0, 5, 0, 0, 0});
  const auto hessian_times_ones =
      pl::grad([&](const auto& y) { return pl::grad(product, y).sum(); }, x);
  BOOST_TEST(holds(hessian_times_ones, {4, 3}, {8, 7, 5, 8, 5, 3, 5, 5, 0, 0, 0, 0}, 1e-12));
  const pl::Tensor<double, 2> huge({1, 4}, {1e300, 1e300, 1e300, 0});
  BOOST_TEST(holds(pl::grad(product, huge), {1, 4}, {0, 0, 0, HUGE_VAL}));
}

BOOST_AUTO_TEST_CASE(powers_of_zero_have_finite_derivatives) {
  const auto zeros = pl::full<double>({4}, 0);
  const pl::Tensor<double, 1> exponents({4}, std::array{0, 1, 2, 3});
  const auto infinite = pl::full<double>({4}, std::numeric_limits<double>::infinity());
  const auto second = [&](auto f) {
    return pl::grad([&](const auto& x) { return pl::vjp(f, zeros + 1, x).sum(); }, zeros);
  };
  const auto flat = [](const auto& x) { return pow(x, 0); };
  const auto each = [&](const auto& x) { return pow(x, exponents); };
  BOOST_TEST(holds(second(flat), {0, 0, 0, 0}));
  BOOST_TEST(holds(second(each), {0, 0, 2, 0}));
  BOOST_TEST(holds(pl::vjp(flat, infinite, zeros), {0, 0, 0, 0}));
  BOOST_TEST(pl::vjp(each, infinite, zeros)(0) == 0);
}

BOOST_AUTO_TEST_CASE(an_inner_function_may_capture_an_outer_input) {
  const auto point = reals({4});
  check_gradient(
      [&](const auto& w) {
        return square(pl::grad([&](const auto& x) { return sin(x * w).sum(); }, point)).sum();
      },
      reals({4}));
}

BOOST_AUTO_TEST_CASE(cut_steps_keep_their_gradients) {
  const auto root = [](const auto& a) {
    const auto step = [&a](const auto& y) { return (y + a / y) * 0.5; };
    const auto four = [&step](const auto& y) { return step(step(step(step(y)))); };
    return four(four(four(four(four(four(a)))))).sum();
  };
  const pl::Tensor<double, 1> a({2}, {4, 16});
  BOOST_TEST(holds(pl::grad(root, a), {2}, {0.25, 0.125}, 1e-12));
}

BOOST_AUTO_TEST_CASE(a_run_time_number_of_parts_keeps_its_gradients) {
  const auto cubes = [](const auto& x) { return (pl::cat(0, (x * x).split(2)) * x).sum(); };
  BOOST_TEST(holds(pl::grad(cubes, seq(5)), {3, 12, 27, 48, 75}));
  BOOST_TEST(holds(pl::grad([&](const auto& x) { return pl::grad(cubes, x).sum(); }, seq(5)),
                   {6, 12, 18, 24, 30}));
}

BOOST_AUTO_TEST_CASE(a_model_of_run_time_depth_differentiates) {
  const auto x = reals({2, 3});
  const auto target = reals({2, 3});
  // The holder starts from plain data, and only then takes in the weights.
  const auto loss = [&](const auto& weights) {
    auto h = pl::lazy(x);
    for (const auto& w : weights) h = tanh(matmul(h, w));
    return square(h - target).mean();
  };
  static_assert(std::same_as<decltype(pl::lazy(x + 1)), pl::Lazy<double, 2>>);
  for (const std::size_t depth : {1U, 4U}) {
    std::vector<pl::Tensor<double, 2>> weights;
    while (weights.size() != depth) weights.push_back(reals({3, 3}));
    const auto [value, gradients] = pl::eval(pl::value_and_grad(loss, weights));
    BOOST_TEST(agree(value, loss(weights), 1e-12));
    BOOST_TEST_REQUIRE(gradients.size() == depth);
    BOOST_TEST(agree(pl::eval(pl::grad(loss, weights)).back(), gradients.back(), 1e-12));
    for (std::size_t layer = 0; layer != depth; ++layer) {
      const auto loss_at = [&](const pl::Tensor<double, 2>& w) {
        auto changed = weights;
        changed[layer] = w;
        return loss(changed);
      };
      BOOST_TEST(agree(gradients[layer], differences(loss_at, weights[layer]), 1e-6));
    }
  }
  BOOST_TEST(pl::eval(pl::grad(loss, std::vector<pl::Tensor<double, 2>>{})).empty());
}

BOOST_AUTO_TEST_CASE(a_holder_of_an_input_keeps_every_order) {
  const auto power = [](const auto& x) {
    auto h = pl::lazy(x);
    for (int i = 0; i != 3; ++i) h = h * x + 1;
    return h.sum();
  };
  const auto [value, slope] = pl::value_and_grad(power, seq(2));
  BOOST_TEST(value.item() == 4 + 23);
  BOOST_TEST(holds(slope, {7, 37}));
  BOOST_TEST(
      holds(pl::grad([&](const auto& x) { return pl::grad(power, x).sum(); }, seq(2)), {14, 50}));
}

BOOST_AUTO_TEST_CASE(a_plain_holder_never_loses_a_gradient_silently) {
  const auto through = [](auto use) {
    return [use](const auto& x) {
      pl::Lazy<float, 1> h;
      h = x * 2;
      return use(h);
    };
  };
  CHECK_REFUSED("would lose its gradient",
                pl::grad(through([](const auto& h) { return pl::eval(h).sum(); }), seq(2)));
  const auto mapped = [](const auto& h) { return pl::map([](float v) { return v; }, h).sum(); };
  CHECK_REFUSED("no derivative", pl::grad(through(mapped), seq(2)));
  const auto scaled = [](const auto& h) { return (h * pl::detach(h).amax().item()).sum(); };
  BOOST_TEST(holds(pl::grad(through(scaled), seq(2)), {8, 8}));
}

BOOST_AUTO_TEST_CASE(one_eval_runs_the_forward_pass_once) {
  std::atomic<Index> calls = 0;
  const pl::Tensor x = Random(2).reals(Shape<2>{300, 400});
  const auto counted = pl::map([&calls](float v) { return ++calls, v; }, x);
  const auto loss = [&](const auto& w, const auto& b) {
    return square((counted * 2).sum(0) * w + b).mean();
  };
  const auto [value, dw, db] = pl::eval(pl::value_and_grad(loss, seq(400), seq(1)));
  BOOST_TEST(calls <= x.numel() * 9 / 8);
  BOOST_TEST(agree(value, loss(seq(400), seq(1)), 1e-5));
}

BOOST_AUTO_TEST_SUITE_END()
