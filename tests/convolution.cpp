// Convolutions in every kind of element, at sizes that are tiled. PyTorch checks the small ones.

#include "support/testing.hpp"

using namespace testing;
using pl::Shape;

namespace {

using OtherTypes = std::tuple<std::int8_t, std::int64_t, pl::half, std::complex<float>>;

}  // namespace

BOOST_AUTO_TEST_SUITE(convolution)

BOOST_AUTO_TEST_CASE(large_convolutions_match_the_reference_and_their_adjoints) {
  for (unsigned seed = 0; seed != 24; ++seed) {
    Random random(seed);
    const Shape<2> spatial{random.between(9, 70), random.between(9, 140)};
    const auto window = random.window(spatial);
    const Index groups = random.between(1, 2);
    const Index inputs = random.one_in(4) ? 1 : random.between(2, 40);
    const Index outputs = random.one_in(4) ? 1 : random.between(2, 40);
    const pl::ConvOptions<2> options{window.stride, window.padding, window.dilation, groups,
                                     window.padding_after};
    const auto x = random.strided(Shape<4>{2, groups * inputs, spatial[0], spatial[1]});
    const auto w =
        random.strided(Shape<4>{groups * outputs, inputs, window.kernel[0], window.kernel[1]});
    const auto y = pl::conv(x, w, options);
    const auto g = random.strided(y.sizes());

    auto slides = reference::slides_of(window, {spatial[0], spatial[1]});
    slides[0].blocks = y.size(2);
    slides[1].blocks = y.size(3);
    const auto last_group = to_reference(x.select(0, 1).narrow(0, -inputs, inputs));
    const auto last_channel =
        (windows(last_group, slides) * to_reference(w.select(0, -1).unsqueeze(1).unsqueeze(1)))
            .sum({0, -2, -1});
    const auto dot = [](const pl::Tensor<double, 4>& a, const pl::Tensor<double, 4>& b) {
      return (a * b).sum().item();
    };
    BOOST_TEST_CONTEXT("seed " << seed) {
      on_every_target([&] {
        const pl::Tensor result = y;
        BOOST_TEST(same(to_reference(result.select(0, 1).select(0, -1)), last_channel));
        BOOST_TEST(dot(result, g) == dot(x, pl::conv_backward_input(g, w, x.sizes(), options)));
        BOOST_TEST(dot(result, g) == dot(w, pl::conv_backward_weight(g, x, w.sizes(), options)));
      });
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(other_types_match_float, T, OtherTypes) {
  Random random(1);
  const auto x = random.integers(Shape<2>{4, 37});
  const auto w = random.integers(Shape<3>{4, 2, 3});
  const pl::Tensor<T, 2> typed_x = pl::cast<T>(x);
  const pl::Tensor<T, 3> typed_w = pl::cast<T>(w);
  const auto check = [&](auto f) {
    static_assert(std::same_as<typename decltype(f(typed_x, typed_w))::value_type, T>);
    on_every_target([&] { BOOST_TEST(agree(pl::cast<float>(f(typed_x, typed_w)), f(x, w))); });
  };
  check([](const auto& a, const auto& b) {
    return pl::conv(a, b, {.stride = 2, .padding = 1, .groups = 2});
  });
  check([](const auto& a, const auto& b) {
    return pl::conv_transpose(a, b, {.stride = 2, .dilation = 3});
  });
}

BOOST_AUTO_TEST_CASE(refusals_name_the_argument_and_the_numbers) {
  const auto x = seq(2, 4, 9);
  const auto w = seq(6, 2, 3);
  CHECK_REFUSED("kernel must be at least 1, but is 0", pl::conv(x, seq(6, 4, 0)));
  CHECK_REFUSED("stride must be at least 1, but is 0", pl::conv(x, w, {.stride = 0, .groups = 2}));
  CHECK_REFUSED("dilation must be at least 1, but is -1",
                pl::conv(x, w, {.dilation = -1, .groups = 2}));
  CHECK_REFUSED("has 4 channels, but a weight of sizes (6, 2, 3) in 1 groups takes 2",
                pl::conv(x, w));
  CHECK_REFUSED("not a multiple of the 4 groups", pl::conv(x, w, {.groups = 4}));
  CHECK_REFUSED("the bias has 5 elements, but there are 6", pl::conv(x, w, seq(5), {.groups = 2}));
  CHECK_REFUSED("give (-1) blocks", pl::conv(x, w, {.dilation = 5, .groups = 2}));
  CHECK_REFUSED("leaves an output of extents (-1)",
                pl::conv_transpose(x, seq(4, 1, 3), {.padding = 6}));
  for (const auto& g : {seq(1, 6, 7), seq(2, 5, 7), seq(2, 6, 8)}) {
    CHECK_REFUSED("the output has (2, 6, 7)",
                  pl::conv_backward_input(g, w, x.sizes(), {.groups = 2}));
    CHECK_REFUSED("the output has (2, 6, 7)",
                  pl::conv_backward_weight(g, x, w.sizes(), {.groups = 2}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
