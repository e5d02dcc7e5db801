// Inputs that have broken other tensor libraries.

#include "support/testing.hpp"

using namespace testing;
using pl::Shape;
using pl::Window;

BOOST_AUTO_TEST_SUITE(edge_cases)

BOOST_AUTO_TEST_CASE(bad_windows_are_refused) {
  CHECK_REFUSED("(-4, -3) blocks",
                pl::col2im(seq(1, 12, 12), {4, 5}, {.kernel = 2, .dilation = 8}));
  constexpr Window<1> too_long{.kernel = 3, .stride = 2};
  CHECK_REFUSED("no window fits", pl::window_blocks({2}, {.kernel = 3, .stride = 2}));
  CHECK_REFUSED("no window fits", pl::im2col(seq(1, 2), too_long));
  CHECK_REFUSED("no window fits", pl::col2im(seq(3, 1), {2}, too_long));
  CHECK_REFUSED("no window fits", pl::conv(seq(1, 1, 2), seq(1, 1, 3), {.stride = 2}));
  CHECK_REFUSED("(2, 3)", pl::unfold_backward(seq(3, 3), {6}, 0, 3, 2));
  CHECK_REFUSED("size", seq(5, 5, 5).unfold(2, -1, 2));
  CHECK_REFUSED("step", seq(5, 5, 5).unfold(2, 1, 0));
  CHECK_REFUSED("step", pl::unfold_backward(seq(2, 3), {6}, 0, 3, 0));
  CHECK_REFUSED("blocks", pl::windows(seq(4), {.kernel = 2, .blocks = 0}));
}

BOOST_AUTO_TEST_CASE(borderline_moves) {
  CHECK_REFUSED("expand", seq(3).expand({-2, 3}));
  CHECK_REFUSED("expand", seq(3).expand({-1, 3}));
  BOOST_TEST((seq(4, 3).expand({2, -1, -1}).sizes() == Shape<3>{2, 4, 3}));
  const auto lengths = [](const auto& pieces) {
    List all;
    for (const auto& piece : pieces) all.push_back(piece.size(0));
    return all;
  };
  BOOST_TEST(lengths(seq(11).chunk(5)) == (List{3, 3, 3, 2}));
  BOOST_TEST(lengths(seq(4).chunk(3)) == (List{2, 2}));
  BOOST_TEST(lengths(seq(6).chunk(5)) == (List{2, 2, 2}));
  BOOST_TEST(lengths(seq(0).chunk(3)) == (List{0, 0, 0}));
  BOOST_TEST(lengths(seq(0).split(2)) == (List{0}));
  CHECK_REFUSED("4 pieces", seq(11).chunk<5>());
  CHECK_REFUSED("cat", pl::cat(1, seq(2), seq(2)));
  CHECK_REFUSED("999", pl::cat(999, seq(0), seq(0)));
  CHECK_REFUSED("as_strided", seq(16).as_strided({4}, {-42}, 8));
  BOOST_TEST(holds(seq(5).as_strided({5}, {-1}, 4), {5, 4, 3, 2, 1}));
}

BOOST_AUTO_TEST_CASE(rank_zero_and_extent_zero) {
  const pl::Tensor<float, 0> seven({}, {7});
  BOOST_TEST(holds(seven.unfold(0, 1, 1), {7}));
  BOOST_TEST(holds(seven.flatten(), {7}));
  BOOST_TEST(seven.sum(0).item() == 7);
  BOOST_TEST(holds(seq(3).unfold(0, 0, 1), {4, 0}, {}));
  BOOST_TEST(holds(pl::cat(0, seq(0), seq(0)), {0}, {}));
  BOOST_TEST(seq(0).sum().item() == 0);
  BOOST_TEST(std::isnan(seq(0).mean().item()));
  CHECK_REFUSED("empty", seq(0).amax(0));
  BOOST_TEST(holds(seq(2, 1) + seq(0), {2, 0}, {}));
  BOOST_TEST(holds(seq(1).expand({0}), {0}, {}));
  CHECK_REFUSED("(2) and (0)", seq(2) + seq(0));
  CHECK_REFUSED("expand", seq(0).expand({1}));
  BOOST_TEST(holds(pl::conv(seq(0, 1, 5), seq(2, 1, 3)), {0, 2, 3}, {}));
}

static_assert(pl::infer_expand_geometry({3}, {1}, {1, 1, 3}).strides == Shape<3>{3, 3, 1});
static_assert(pl::infer_expand_geometry({3}, {1}, {2, 1, 3}).strides == Shape<3>{0, 3, 1});
static_assert(pl::infer_expand_geometry({3}, {1}, {1, 2, 3}).strides == Shape<3>{0, 0, 1});
static_assert(pl::infer_expand_geometry({}, {}, {1, 2, 1}).strides == Shape<3>{0, 0, 0});
static_assert(pl::infer_dense_strides({6, 5, 4, 3, 2}, {6, 0, 120, 0, 1}) ==
              Shape<5>{6, 36, 180, 2, 1});
static_assert(pl::infer_dense_strides({3, 2}, {1, 1}) == Shape<2>{2, 1});
static_assert(pl::infer_dense_strides({2, 3}, {1, 1}) == Shape<2>{1, 2});
static_assert(pl::infer_dense_strides({3, 3}, {1, 1}) == Shape<2>{3, 1});
static_assert(pl::infer_dense_strides({2, 0, 3}, {1, 4, 8}) == Shape<3>{1, 2, 2});
static_assert(pl::infer_dense_strides({4}, {5}) == Shape<1>{1});
static_assert(pl::infer_size({2, 1}, {0}) == Shape<2>{2, 0});
static_assert(pl::infer_size({}, Shape<1>{3}) == Shape<1>{3});
static_assert(pl::are_expandable({2, 1}, {3}) && !pl::are_expandable({2}, {3}));
static_assert(pl::unravel_index(7, {2, 4}) == Shape<2>{1, 3});
static_assert(pl::window_blocks({32, 21}, {.kernel = {5, 3}, .stride = {2, 1}}) ==
              Shape<2>{14, 19});
static_assert(pl::covering({10}, {.kernel = 4, .stride = 4}).blocks[0] == 3);

BOOST_AUTO_TEST_CASE(adjoints_of_windows) {
  BOOST_TEST(holds(pl::unfold_backward(seq(2, 3), {6}, 0, 3, 2), {1, 2, 7, 5, 6, 0}));
  BOOST_TEST(holds(pl::unfold_backward(seq(2, 2), {7}, 0, 2, 3), {1, 2, 0, 3, 4, 0, 0}));
  const auto merged = [](auto how) {
    return pl::merge_windows(seq(2, 3), {6}, {.kernel = 3, .stride = 2}, how);
  };
  BOOST_TEST(holds(merged(pl::merge::sum), {1, 2, 7, 5, 6, 0}));
  BOOST_TEST(holds(merged(pl::merge::mean), {1, 2, 3.5, 5, 6, 0}));
  BOOST_TEST(holds(merged(pl::merge::max), {1, 2, 4, 5, 6, 0}));
  BOOST_TEST(holds(merged(pl::merge::min), {1, 2, 3, 5, 6, 0}));
  constexpr Window<1> pair{.kernel = 2};
  BOOST_TEST(holds(pl::col2im(pl::im2col(pl::ones({1, 3}), pair), {3}, pair), {1, 3}, {1, 2, 1}));
  const pl::Tensor cube =
      pl::col2vol(pl::vol2col(pl::ones({1, 3, 3, 3}), {.kernel = 2}), {3, 3, 3}, {.kernel = 2});
  BOOST_TEST((cube(0, 0, 0, 0) == 1 && cube(0, 0, 0, 1) == 2 && cube(0, 0, 1, 1) == 4 &&
              cube(0, 1, 1, 1) == 8));
  const pl::Tensor<bool, 2> flags({2, 2}, {false, true, true, false});
  BOOST_TEST(holds(pl::merge_windows(flags, {3}, pair), {0, 1, 0}));
}

BOOST_AUTO_TEST_CASE(windows_and_borders) {
  constexpr Index large = (Index{1} << 53) + 1;
  const pl::Tensor columns =
      pl::im2col(pl::Tensor<Index, 2>({1, 3}, {large, 2, 3}), Window<1>{.kernel = 2});
  BOOST_TEST(List(columns.begin(), columns.end()) == (List{large, 2, 2, 3}));
  BOOST_TEST(holds(pl::windows(seq(4), {.kernel = 2, .padding_after = 1}), {4, 2},
                   {1, 2, 2, 3, 3, 4, 4, 0}));
  BOOST_TEST(holds(pl::pad(seq(4), 0, 2, 2, pl::border::replicate), {1, 1, 1, 2, 3, 4, 4, 4}));
  BOOST_TEST(holds(pl::pad(seq(4), 0, 2, 2, pl::border::reflect), {3, 2, 1, 2, 3, 4, 3, 2}));
  BOOST_TEST(holds(pl::pad(seq(4), 0, 2, 2, pl::border::circular), {3, 4, 1, 2, 3, 4, 1, 2}));
  BOOST_TEST(holds(pl::pad(seq(4), 0, 2, -1, pl::border::circular), {2, 3, 1, 2, 3}));
  BOOST_TEST(holds(pl::pad(seq(4), 0, 3, -2, pl::border::reflect), {4, 3, 2, 1, 2}));
  BOOST_TEST((pl::windows(seq(100, 3, 32, 21), {.kernel = {5, 3}, .stride = {2, 1}}).sizes() ==
              Shape<6>{100, 3, 14, 19, 5, 3}));
  BOOST_TEST(holds(seq(10).unfold(0, 3, 2), {4, 3}, {1, 2, 3, 3, 4, 5, 5, 6, 7, 7, 8, 9}));
  BOOST_TEST(holds(pl::windows(seq(4), {.kernel = 2, .dilation = 2, .blocks = 1}), {1, 2}, {1, 3}));
}

BOOST_AUTO_TEST_CASE(convolutions_with_fewer_windows_than_fit) {
  const pl::Tensor<float, 2> five({1, 1}, {5});
  const auto spread = [](const auto& x, const auto& w) {
    return pl::conv_transpose(x, w, {.dilation = 2, .output_padding = 1});
  };
  BOOST_TEST(holds(spread(five, seq(1, 1, 2)), {1, 4}, {5, 0, 10, 0}));
  CHECK_REFUSED("output_padding 2",
                pl::conv_transpose(five, seq(1, 1, 2), {.dilation = 2, .output_padding = 2}));
  const auto [input, weight] = pl::vjp(spread, seq(1, 4), five, seq(1, 1, 2));
  BOOST_TEST(holds(input, {1, 1}, {7}));
  BOOST_TEST(holds(weight, {1, 1, 2}, {5, 15}));
  BOOST_TEST(
      holds(pl::conv_backward_weight(seq(1, 1, 2, 2), seq(1, 1, 5, 5), {1, 1, 2, 2}, {.stride = 2}),
            {1, 1, 2, 2}, {92, 102, 142, 152}));
  BOOST_TEST(holds(pl::conv_backward_input(seq(1, 1, 2), seq(1, 1, 2), {1, 1, 5}, {.stride = 2}),
                   {1, 1, 5}, {1, 2, 2, 4, 0}));
}

BOOST_AUTO_TEST_CASE(aliasing) {
  pl::Tensor x = -seq(5);
  const auto u = x.unfold(0, 3, 2);
  BOOST_TEST(holds(abs(u), {2, 3}, {1, 2, 3, 3, 4, 5}));
  CHECK_REFUSED("overlaps itself", u.assign(abs(u)));
  BOOST_TEST(holds(x, {-1, -2, -3, -4, -5}));
  CHECK_REFUSED("overlaps itself", seq(1, 1).expand({4, 5}) += 1);
  CHECK_REFUSED("overlaps itself", seq(1, 1).expand({4, 5}).assign(2));
  for (const Index length : {4, 100, 300'000}) {
    pl::Tensor y = seq(length);
    pl::Tensor z = y;
    y.narrow(0, 1, length - 1) = y.narrow(0, 0, length - 1);
    z.narrow(0, 1, length - 1) = z.narrow(0, 0, length - 1).clone();
    BOOST_TEST(agree(y, maximum(seq(length) - 1, 1)));
    BOOST_TEST(agree(y, z));
  }
  pl::Tensor a = pl::ones({4});
  a = pl::cat(0, a, pl::ones({3}));
  BOOST_TEST(holds(a, {1, 1, 1, 1, 1, 1, 1}));
}

BOOST_AUTO_TEST_CASE(lifetimes) {
  const auto doubled = [] {
    const auto x = seq(3);
    const float c = 2;
    return x * c;
  }();
  const auto f = [] { return pl::eval(seq(2) * 2); };
  const auto e = f() - 0.5 * f();
  BOOST_TEST(holds(doubled, {2, 4, 6}));
  BOOST_TEST(holds(e, {1, 2}));
}

BOOST_AUTO_TEST_CASE(views_and_reductions) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  BOOST_TEST(holds(seq(2, 2, 3).permute({2, 1, 0}).select(0, 0), {2, 2}, {1, 7, 4, 10}));
  BOOST_TEST(holds((seq(2, 2, 3) * 1).permute({2, 1, 0}).select(0, 0), {2, 2}, {1, 7, 4, 10}));
  BOOST_TEST(holds(pl::matmul(seq(2, 3).transpose(0, 1), pl::ones({2})), {5, 7, 9}));
  BOOST_TEST(holds(pl::im2col(seq(1, 3, 2).transpose(1, 2), {.kernel = 2}), {4, 2},
                   {1, 3, 3, 5, 2, 4, 4, 6}));
  BOOST_TEST((pl::Tensor<float, 1>({1}, {-10}).amax().item() == -10));
  BOOST_TEST((pl::Tensor<double, 1>({2}, {-infinity, -infinity}).amax().item() == -infinity));
  BOOST_TEST(std::isnan(pl::Tensor<double, 1>({3}, {1, std::nan(""), 2}).amax().item()));
  BOOST_TEST(holds(pl::ones<float>({20'000'000, 2}).sum(0), {2e7, 2e7}));
  const std::vector<pl::Tensor<float, 1>> parts{seq(2) * 2 - 1, seq(3) * 2 - 1, seq(4) * 2 - 1};
  BOOST_TEST(holds(pl::cat(0, parts), {1, 3, 1, 3, 5, 1, 3, 5, 7}));
}

BOOST_AUTO_TEST_CASE(sizes_beyond_32_bits) {
  const auto image = pl::arange<Index>(64 * 1167 * 1167).reshape({1, 64, 1167, 1167});
  const auto columns = pl::im2col(image, {.kernel = 5, .dilation = 2});
  BOOST_TEST((columns.sizes() == Shape<3>{1, 1600, 1343281}));
  BOOST_TEST(columns(0, 1599, 1343280) == 64 * 1167 * 1167 - 1);
  BOOST_TEST(columns(0, 26, 1159) == 1167 * 1167 + 1167 + 2);
  const auto filtered =
      pl::conv(pl::ones({1, 64, 1167, 1167}), pl::ones({1, 64, 5, 5}), {.dilation = 2});
  BOOST_TEST((filtered.sizes() == Shape<4>{1, 1, 1159, 1159}));
  BOOST_TEST(filtered(0, 0, 1158, 1158) == 1600);
  CHECK_REFUSED("too large", pl::zeros({Index{1} << 40, Index{1} << 40}));
  CHECK_REFUSED("too large", pl::zeros({Index{1} << 40, 1}) + pl::zeros({Index{1} << 40}));
}

BOOST_AUTO_TEST_CASE(fused_windows_and_reductions) {
  const pl::Tensor<float, 2> t({2, 2}, {5, 6, 8, 9});
  BOOST_TEST(holds(square(pl::windows(seq(3, 3), {.kernel = 2}) - t).sum({-2, -1}), {2, 2},
                   {64, 36, 4, 0}));
  const auto large =
      square(pl::windows(seq(3, 1000, 1000), Window<3>{.kernel = {3, 100, 100}}) - seq(3, 100, 100))
          .sum({-3, -2, -1});
  BOOST_TEST(pl::explain(large).temporary_bytes == 0);
  const pl::Tensor<float, 2> x({2, 2}, {1, 2, 4, 8});
  BOOST_TEST(holds(x / x.amax(1, pl::keepdim), {2, 2}, {0.5, 1, 0.5, 1}));
}

BOOST_AUTO_TEST_CASE(loops_merge) {
  const auto halves =
      seq(2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2).permute({6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 4, 5});
  BOOST_TEST(agree(halves.reshape({64, 64}), seq(64, 64).transpose(0, 1)));
  const std::string plan = pl::explain(halves).text;
  BOOST_TEST(
      (plan.find("i0 < 64") != std::string::npos && plan.find("i1 < 64") != std::string::npos),
      plan);
  BOOST_TEST(plan.find("i2") == std::string::npos);

  pl::Tensor<float, 2> canvas({1000, 1000});
  canvas.narrow(0, 250, 500).narrow(1, 250, 500) = seq(500, 500);
  BOOST_TEST(agree(canvas, pl::pad(pl::pad(seq(500, 500), 0, 250, 250), 1, 250, 250)));
}

BOOST_AUTO_TEST_SUITE_END()
