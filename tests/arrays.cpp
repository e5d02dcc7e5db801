// `Tensor`, `View`, `Lazy` and `borrow`: ownership, assignment and printing.

#include <list>
#include <ranges>
#include <sstream>

#include "support/testing.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;
using pl::View;

static_assert(std::ranges::random_access_range<View<const float, 3>>);
static_assert(std::ranges::random_access_range<decltype(seq(4).chunk(2))>);
static_assert(std::same_as<decltype(std::declval<const Tensor<float, 2>&>().select(0, 0)),
                           View<const float, 1>>);
static_assert(std::convertible_to<Tensor<float, 2>&, View<float, 2>>);
static_assert(std::convertible_to<View<float, 2>, View<const float, 2>>);
static_assert(!std::convertible_to<const Tensor<float, 2>&, View<float, 2>>);
static_assert(!std::is_assignable_v<decltype(identity(seq(2))), decltype(identity(seq(2)))>);
static_assert(!std::is_assignable_v<decltype(identity(pl::Lazy(seq(2)))),
                                    decltype(identity(pl::Lazy(seq(2))))>);
static_assert(std::is_nothrow_move_constructible_v<Tensor<float, 2>>);

BOOST_AUTO_TEST_SUITE(arrays)

BOOST_AUTO_TEST_CASE(tensors_are_made_from_sizes_and_values) {
  const std::list<int> values{1, 2, 3, 4};
  BOOST_TEST(holds(Tensor<float, 2>({values.size() / 2, 2}, values), {2, 2}, {1, 2, 3, 4}));
  BOOST_TEST(holds(Tensor<float, 1>({2}), {0, 0}));
  BOOST_TEST(holds(Tensor<float, 0>({}), {}, {0}));
  BOOST_TEST((Tensor<float, 2>().numel() == 0));
  BOOST_TEST(reinterpret_cast<std::uintptr_t>(seq(3).data()) % 64 == 0U);
  CHECK_REFUSED("there are 3", Tensor<float, 2>({2, 2}, {1, 2, 3}));
  CHECK_REFUSED("there are more", Tensor<float, 1>({2}, {1, 2, 3}));
  CHECK_REFUSED("negative", Tensor<float, 1>({-1}));
  CHECK_REFUSED("too large", Tensor<float, 1>({Index{1} << 62}));
  BOOST_TEST(holds(pl::arange<float>(3) + pl::full({3}, 0.5) + pl::zeros({1}), {0.5, 1.5, 2.5}));
}

BOOST_AUTO_TEST_CASE(elements_are_bounds_checked) {
  auto a = seq(2, 3);
  a(-1, 0) = 9;
  BOOST_TEST((a + 1)(1, 0) == 10);
  CHECK_REFUSED("index 3", a(0, 3));
  CHECK_REFUSED("index -3", (a + 1)(-3, 0));
  CHECK_REFUSED("6 elements", a.item());
  CHECK_REFUSED("dim 2", a.size(2));
}

BOOST_AUTO_TEST_CASE(views_follow_the_buffer) {
  Tensor a = seq(3);
  Tensor b = a;
  const View view = a;
  const auto doubled = a * 2;
  b(0) = 7;
  a = a + 1;
  BOOST_TEST(holds(doubled, {4, 6, 8}));
  swap(a, b);
  b = seq(2);
  BOOST_TEST(holds(view, {2, 3, 4}));
  BOOST_TEST(holds(a, {7, 2, 3}));
}

BOOST_AUTO_TEST_CASE(views_write_and_rebind) {
  Tensor<double, 2> a({2, 3});
  View<double, 1> row;
  row.rebind(a.select(0, 1));
  row = seq(3) + 0;
  a.select(0, 0) = row;
  a.narrow(1, 0, 1) = 5;
  a.unflatten(1, {1, 3}) *= 2;
  a /= Tensor<int, 1>({1}, {2});
  a -= 1;
  BOOST_TEST(holds(a, {2, 3}, {4, 1, 2, 4, 1, 2}));
  View<double, 1> column = a.select(1, 0);
  swap(row, column);
  BOOST_TEST(holds(row, {4, 4}));
  std::ranges::sort(a.transpose(0, 1));
  BOOST_TEST(holds(a, {2, 3}, {1, 2, 4, 1, 2, 4}));
}

BOOST_AUTO_TEST_CASE(a_failed_assignment_changes_nothing) {
  Tensor a = seq(2, 2);
  CHECK_REFUSED("does not broadcast", a.assign(seq(3)));
  CHECK_REFUSED("does not broadcast", a.narrow(0, 0, 1) += seq(2, 2));
  CHECK_REFUSED("narrow", a = a.narrow(0, 1, 2) * 2);
  BOOST_TEST(holds(a, {2, 2}, {1, 2, 3, 4}));
}

BOOST_AUTO_TEST_CASE(borrowed_memory_is_shared) {
  std::vector<int> memory{1, 2, 3, 4, 5, 6};
  pl::borrow(memory, {2, 3}).select(1, 0) = 0;
  BOOST_TEST(holds(pl::borrow(std::span(memory).first(2)), {0, 2}));
  BOOST_TEST(holds(pl::borrow(memory.data() + 5, {3}, {-2}), {6, 0, 2}));
  BOOST_TEST(holds(pl::borrow(memory).narrow(0, 4, 1).as_strided({2}, {1}, -3), {2, 3}));
  CHECK_REFUSED("6 elements", pl::borrow(memory, {7}));
  CHECK_REFUSED("leave the memory", pl::borrow(memory.data(), {2}).as_strided({3}, {1}));
  CHECK_REFUSED("null", pl::borrow(static_cast<int*>(nullptr), {1}));
}

BOOST_AUTO_TEST_CASE(contiguous_shares_and_clone_copies) {
  auto a = seq(2, 3);
  BOOST_TEST(a.contiguous().data() == a.data());
  BOOST_TEST(a.clone().data() != a.data());
  BOOST_TEST((a.transpose(0, 1).contiguous().strides() == Shape<2>{2, 1}));
  BOOST_TEST((a.transpose(0, 1).flip(0).clone().strides() == Shape<2>{1, 3}));
  BOOST_TEST(agree(a.transpose(0, 1).flip(0).clone(), a.transpose(0, 1).flip(0)));
  CHECK_REFUSED("use reshape", a.transpose(0, 1).view({6}));
}

BOOST_AUTO_TEST_CASE(lazy_values_stay_unevaluated) {
  Tensor a = seq(2);
  std::vector<pl::Lazy<double, 1>> parts{a * 2, a.flip(0), pl::ones<int>({2})};
  const auto stacked = pl::stack(-1, parts);
  parts.clear();
  a = 5;
  BOOST_TEST(holds(stacked, {2, 3}, {10, 5, 1, 10, 5, 1}));
  CHECK_REFUSED("at least one part", pl::cat(0, parts));
  BOOST_TEST(holds(pl::index_select(seq(4) * 2, 0, {3, 0, -1}), {8, 2, 8}));
  BOOST_TEST(holds(pl::index_select(seq(4), 0, pl::arange(2) * 2), {1, 3}));
}

BOOST_AUTO_TEST_CASE(running_sums_wrap_integers_and_keep_complex_parts) {
  constexpr Index most = std::numeric_limits<Index>::max();
  const Tensor sums = Tensor<Index, 2>({2, 2}, {most, 3, 1, -5}).cumsum(0);
  BOOST_TEST(std::ranges::equal(sums, std::array<Index, 4>{most, 3, -most - 1, -2}));
  using Complex = std::complex<float>;
  BOOST_TEST((Tensor<Complex, 1>({2}, {{1, 2}, {3, -7}}).cumsum(0)(1) == Complex(4, -5)));
}

BOOST_AUTO_TEST_CASE(printing_abbreviates) {
  const auto text = [](const auto& e) { return (std::ostringstream() << e).str(); };
  BOOST_TEST(text(seq(2, 2) * 5) == "[[ 5, 10],\n [15, 20]]");
  BOOST_TEST(text(seq(2) > 1) == "[false,  true]");
  BOOST_TEST(text(pl::full<std::uint8_t>({}, 65)) == "65");
  BOOST_TEST(text(pl::arange<std::int8_t>(Index{1} << 50)) == "[ 0,  1,  2, ..., -3, -2, -1]");
}

BOOST_AUTO_TEST_SUITE_END()
