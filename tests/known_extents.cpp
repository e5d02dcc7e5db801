// What constants tell the planner. Nothing here is evaluated, except where a value is checked.

#include "support/testing.hpp"

using namespace testing;
using namespace pl::literals;
using boost::hana::make_tuple;
using pl::Shape;

namespace {

constexpr Index any = pl::dynamic;

/// The type knows exactly `Known`, and the sizes are `sizes`.
template <Index... Known, class E>
bool knows(const E& e, const Shape<sizeof...(Known)>& sizes = {Known...}) {
  return pl::static_plan<E>::extents == Shape<sizeof...(Known)>{Known...} && e.sizes() == sizes;
}

template <class E>
constexpr std::size_t nodes = pl::detail::TermOf<E>::nodes;

void check_moves(const auto& x, int two) {
  BOOST_TEST((knows<4, any, 6>(x, {4, 5, 6})));
  BOOST_TEST((knows<4, 2, 6>(x.narrow(1_c, two, 2_c))));
  BOOST_TEST((knows<any, any, 6>(x.narrow(0_c, 1_c, two), {2, 5, 6})));
  BOOST_TEST((knows<any, any, any>(x.narrow(two, 0_c, 2_c), {4, 5, 2})));
  BOOST_TEST((knows<any, 6>(x.select(0_c, two), {5, 6})));
  BOOST_TEST((knows<4, any, 3>(x.slice(-1_c, 0_c, 99_c, 2_c), {4, 5, 3})));
  BOOST_TEST((knows<4, any, 6>(x.slice(1_c, 0_c, 9_c), {4, 5, 6})));
  BOOST_TEST((knows<6, any, 4>(x.transpose(0_c, -1_c), {6, 5, 4})));
  BOOST_TEST((knows<any, 6, 4>(x.movedim(0_c, 2_c), {5, 6, 4})));
  BOOST_TEST((knows<6, 4, any>(x.permute(make_tuple(2_c, 0_c, 1_c)), {6, 4, 5})));
  BOOST_TEST((knows<4, any, 6>(x.flip(1_c), {4, 5, 6})));
  BOOST_TEST((knows<4, 1, any, 6>(x.unsqueeze(1_c), {4, 1, 5, 6})));
  BOOST_TEST((knows<4, 6>(x.narrow(1_c, 0, two - 1).squeeze(1_c))));
  BOOST_TEST((knows<any, 4>(x.diagonal(1_c, 0_c, 2_c), {5, 4})));
  BOOST_TEST((knows<6, any>(x.diagonal(), {6, 4})));
  BOOST_TEST((knows<4, any, 2, 3>(x.unfold(2_c, 3_c, 2_c), {4, 5, 2, 3})));
  BOOST_TEST((knows<4, any, 6, 3>(x.unfold(1_c, 3_c, 1_c), {4, 3, 6, 3})));
  BOOST_TEST((knows<any, 4, 5, 6>(x.expand(make_tuple(two, -1_c, 5_c, 6)), {2, 4, 5, 6})));
  BOOST_TEST((knows<2, 2, any, 6>(x.unflatten(0_c, make_tuple(2_c, -1_c)), {2, 2, 5, 6})));
  BOOST_TEST((knows<any, 3>(x.reshape(make_tuple(-1_c, 3_c)), {40, 3})));
  BOOST_TEST((knows<24>(x.select(1_c, 0).flatten())));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(known_extents)

BOOST_AUTO_TEST_CASE(moves_mix_constants_and_values_axis_by_axis) {
  pl::Tensor x = seq(4, 5, 6);
  check_moves(pl::fixed<4, any, 6>(x), 2);
  check_moves(pl::fixed<4, any, 6>(x + 1), 2);
  BOOST_TEST((knows<any, any, any>(x, {4, 5, 6})));
  BOOST_TEST((knows<any, 3, any>(x.narrow(1_c, 1_c, 3_c), {4, 3, 6})));
  CHECK_REFUSED("fixed", pl::fixed<4, 6, any>(x));
  CHECK_REFUSED("narrow", x.narrow(1_c, 3_c, 3_c));
}

BOOST_AUTO_TEST_CASE(a_view_with_constants_writes_and_converts) {
  pl::Tensor x = seq(2, 3);
  x.narrow(1_c, 1_c, 2_c) = 0;
  const pl::View<float, 1> row = x.select(0_c, 1_c);
  BOOST_TEST(holds(row, {4, 0, 0}));
  auto kept = pl::fixed<2, 3>(x);
  const auto moved = std::move(kept);
  BOOST_TEST(kept.data() == moved.data());  // NOLINT(bugprone-use-after-move)
  BOOST_TEST(x(1_c, 0_c) == 4);
}

BOOST_AUTO_TEST_CASE(broadcasts_and_reductions) {
  const auto x = pl::fixed<4, any, 1>(seq(4, 5, 1));
  const auto y = pl::fixed<any, 6>(seq(1, 6));
  BOOST_TEST((knows<4, any, 6>(relu(x * y) + 1, {4, 5, 6})));
  BOOST_TEST((knows<4, any, any>(x + seq(6), {4, 5, 6})));
  BOOST_TEST((knows<4, 6>((x * y).sum(1_c))));
  BOOST_TEST((knows<1, 1, 6>((x * y).var(make_tuple(0_c, 1_c), pl::keepdim, pl::correction{0}))));
  BOOST_TEST((knows<any, any>((x * y).amax(1), {4, 6})));
  BOOST_TEST((knows<4, any, 6>(softmax(x * y, -1_c).cumsum(0_c), {4, 5, 6})));
  BOOST_TEST((knows<4, 1>(x.argmax(1_c))));
  BOOST_TEST((knows<4, any, 6>(pl::matmul(x, y), {4, 5, 6})));
  CHECK_REFUSED("broadcast", x + pl::fixed<any, 1>(seq(3, 1)));
  CHECK_REFUSED("matmul", pl::matmul(y, seq(1, 2)));
  auto sum = x + x + x + x;
  BOOST_TEST((knows<4, any, 1>(sum + sum + sum + sum + sum, {4, 5, 1})));
}

BOOST_AUTO_TEST_CASE(joins_pads_and_generators) {
  const auto x = pl::fixed<2, any>(seq(2, 3));
  BOOST_TEST((knows<4, 3>(pl::cat(0_c, x, pl::ones(make_tuple(2_c, 3_c))))));
  BOOST_TEST((knows<2, 2, any>(pl::stack(0_c, x, seq(2, 3)), {2, 2, 3})));
  BOOST_TEST((knows<5, any>(pl::pad(x, 0_c, 1_c, 2_c, pl::border::replicate), {5, 3})));
  BOOST_TEST((knows<2, any>(pl::roll(x, 1, 1), {2, 3})));
  BOOST_TEST(knows<7>(pl::arange(7_c)));
  std::vector<float> memory(6);
  BOOST_TEST((knows<3, any>(pl::borrow(memory, make_tuple(3_c, 2)), {3, 2})));
  BOOST_TEST((pl::Tensor<float, 2>(make_tuple(3_c, 2)).sizes() == Shape<2>{3, 2}));
}

BOOST_AUTO_TEST_CASE(constant_windows) {
  constexpr auto patch = pl::constant<pl::Window<2>{.kernel = 3, .stride = {1, 2}, .padding = 1}>;
  const auto x = pl::fixed<2, 4, any>(seq(2, 4, 6));
  BOOST_TEST((knows<2, 4, any, 3, 3>(pl::windows(x, patch), {2, 4, 3, 3, 3})));
  BOOST_TEST((knows<18, any>(pl::im2col(x, patch), {18, 12})));
  const auto columns = pl::im2col(pl::fixed<2, 4, 6>(x), patch);
  BOOST_TEST((knows<18, 12>(columns)));
  BOOST_TEST((knows<2, any, any>(pl::col2im(columns, {4, 6}, patch), {2, 4, 6})));
  BOOST_TEST((knows<2, 4, 6>(pl::col2im(columns, make_tuple(4_c, 6_c), patch))));
  BOOST_TEST((knows<2, any, 6>(pl::merge_windows(pl::windows(x, patch), make_tuple(4, 6_c), patch),
                               {2, 4, 6})));
  BOOST_TEST((knows<6>(pl::unfold_backward(seq(2, 3), make_tuple(6_c), 0_c, 3_c, 2_c))));
  const auto weight = pl::fixed<5, 2, 3, 3>(seq(5, 2, 3, 3));
  BOOST_TEST(
      (knows<5, 2, any>(pl::conv(x, weight, pl::constant<pl::ConvOptions<2>{}>), {5, 2, 4})));
  BOOST_TEST((pl::window_blocks({4, 6}, patch) == Shape<2>{4, 3}));
}

BOOST_AUTO_TEST_CASE(moves_add_nothing_to_the_term) {
  const auto e = -seq(4, 5);
  const auto moved = e.transpose(0, 1).narrow(0, 1, 3).flip(1).select(0_c, 2_c);
  BOOST_TEST(nodes<decltype(moved)> == nodes<decltype(e)>);
  BOOST_TEST(holds(moved, {-19, -14, -9, -4}));
}

BOOST_AUTO_TEST_CASE(a_move_leaves_the_type_alone) {
  const auto e = -seq(2, 2, 2);
  using E = std::remove_const_t<decltype(e)>;
  BOOST_TEST((std::same_as<decltype(e.transpose(0_c, 1_c).transpose(-2_c, 0_c)), E>));
  BOOST_TEST((std::same_as<decltype(e.movedim(0_c, 2_c).permute(make_tuple(2_c, 0_c, 1_c))), E>));
  BOOST_TEST((std::same_as<decltype(e.transpose(0, 1).flip(2)), E>));
  BOOST_TEST(
      holds(e.transpose(0_c, 1_c).transpose(0_c, 2_c).flatten(), {-1, -3, -5, -7, -2, -4, -6, -8}));
  // It has the coordinates of the identity, but fewer of them.
  BOOST_TEST(e.narrow(0_c, 0_c, 1_c).numel() == 4);
  BOOST_TEST(e.narrow(0_c, 0_c, 1_c).transpose(1_c, 1_c).numel() == 4);
}

BOOST_AUTO_TEST_CASE(scalars_fold) {
  const auto folded = relu(pl::cast<float>(pl::full({2, 3}, 7) * 2).transpose(0, 1) - 0.5) / 2;
  BOOST_TEST(nodes<decltype(folded)> == 1U);
  BOOST_TEST(holds(folded, {3, 2}, {6.75, 6.75, 6.75, 6.75, 6.75, 6.75}));
  BOOST_TEST((pl::full<std::uint8_t>({}, 200) + pl::full<std::uint8_t>({}, 100)).item() == 44);
  BOOST_TEST(nodes<decltype(seq(2) * 2 * 3)> == 5U);
}

BOOST_AUTO_TEST_SUITE_END()
