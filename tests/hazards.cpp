// Destinations that lie close to their sources, or to memory that must stay as it is.

#include "support/testing.hpp"

using namespace testing;
using pl::Tensor;

BOOST_AUTO_TEST_SUITE(hazards)

BOOST_AUTO_TEST_CASE(a_small_dense_source_that_is_shifted) {
  Tensor x = seq(100);
  x.narrow(0, 1, 99) = x.narrow(0, 0, 99) * 2;
  BOOST_TEST(agree(x.narrow(0, 1, 99), seq(99) * 2));
}

BOOST_AUTO_TEST_CASE(a_stage_that_reads_in_place_but_is_moved) {
  Tensor x = seq(300'000);
  x = pl::Lazy(x * 2).flip(0);
  BOOST_TEST(agree(x, seq(300'000).flip(0) * 2));
}

BOOST_AUTO_TEST_CASE(a_smaller_output_that_reads_itself) {
  Tensor large = seq(300'000);
  Tensor small = seq(1000);
  pl::assign(std::tie(large, small), std::tuple{-large, small + 1});
  BOOST_TEST(agree(large, -seq(300'000)));
  BOOST_TEST(agree(small, seq(1000) + 1));
}

BOOST_AUTO_TEST_CASE(a_destination_inside_wider_elements) {
  Tensor wide = pl::arange<double>(100'000);
  const auto upper_halves = pl::borrow(reinterpret_cast<float*>(wide.data()) + 1, {100'000}, {2});
  upper_halves.assign(pl::cast<float>(wide.flip(0)));
  BOOST_TEST(agree(upper_halves, pl::arange<float>(100'000).flip(0)));
}

BOOST_AUTO_TEST_CASE(a_box_that_starts_between_the_cells_of_a_lattice) {
  const auto spread = pl::vjp([](const auto& x) { return x.slice(0, 0, 9, 3); }, seq(3), seq(9));
  Tensor frame = pl::full({6}, 9.0F);
  frame.narrow(0, 1, 4) = spread.narrow(0, 1, 4);
  BOOST_TEST(holds(frame, {9, 0, 0, 2, 0, 9}));
}

BOOST_AUTO_TEST_SUITE_END()
