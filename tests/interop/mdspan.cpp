// This is built against libc++, with which the installed Boost.Test library does not link.

#include <boost/core/lightweight_test.hpp>
#include <numeric>
#include <pleat/interop/mdspan.hpp>

namespace pl = pleat;

namespace {

bool is_same_array(const auto& view, const auto& span) {
  for (std::size_t axis = 0; axis != view.rank; ++axis) {
    if (std::cmp_not_equal(view.size(axis), span.extent(axis))) return false;
  }
  for (pl::Index i = 0; i != view.numel(); ++i) {
    const auto at = pl::unravel_index(i, view.sizes());
    if (&std::apply(view, at) != &span[at]) return false;
  }
  return true;
}

void borrow_every_layout() {
  std::vector<float> cells(24);
  std::iota(cells.begin(), cells.end(), 0.0F);
  const std::mdspan right(cells.data(), 2, 3, 4);
  const std::mdspan<const float, std::extents<int, 4, 6>, std::layout_left> left(cells.data());
  const std::mdspan stepped(
      cells.data(), std::layout_stride::mapping(std::dextents<int, 2>(3, 2), std::array{2, 12}));
  const std::mdspan<float, std::extents<int>> one(cells.data() + 5);
  BOOST_TEST(is_same_array(pl::borrow(right), right));
  BOOST_TEST(is_same_array(pl::borrow(left), left));
  BOOST_TEST(is_same_array(pl::borrow(stepped), stepped));
  BOOST_TEST_EQ(pl::borrow(one)(), 5);
  BOOST_TEST_EQ(pl::borrow(std::mdspan(cells.data(), 0, 3)).size(1), 3);
  static_assert(std::same_as<decltype(pl::borrow(left)), pl::View<const float, 2>>);

  pl::borrow(stepped) = pl::borrow(left).narrow(0, 0, 3).sum(1, pl::keepdim) * 2;
  BOOST_TEST_EQ((stepped[2, 1]), 2 * (2 + 6 + 10 + 14 + 18 + 22));
}

void lend_every_layout() {
  pl::Tensor<float, 3> a({2, 3, 4});
  const auto turned = a.permute({2, 1, 0});
  const auto part = a.narrow(2, 1, 2).movedim(0, 1).unsqueeze(1);
  BOOST_TEST(is_same_array(pl::View(a), pl::as_mdspan<std::layout_right>(a)));
  BOOST_TEST(is_same_array(turned, pl::as_mdspan<std::layout_left>(turned)));
  BOOST_TEST(is_same_array(part, pl::as_mdspan(part)));
  BOOST_TEST(is_same_array(pl::borrow(pl::as_mdspan(part)), pl::as_mdspan(part)));
  BOOST_TEST(pl::as_mdspan(a.narrow(1, 0, 0).flip(0)).empty());
  pl::as_mdspan(a.select(0, 1).select(0, 2).select(0, 3))[] = 7;
  BOOST_TEST_EQ(a(1, 2, 3), 7);
  static_assert(std::is_const_v<decltype(pl::as_mdspan(std::as_const(a)))::element_type>);

  BOOST_TEST_THROWS(pl::as_mdspan<std::layout_right>(turned), pl::Error);
  BOOST_TEST_THROWS(pl::as_mdspan<std::layout_left>(a), pl::Error);
  BOOST_TEST_THROWS(pl::as_mdspan(a.flip(1)), pl::Error);
  BOOST_TEST_THROWS(pl::as_mdspan(a.unfold(2, 2, 1)), pl::Error);
  BOOST_TEST_THROWS(pl::as_mdspan(a.expand({2, 2, 3, 4})), pl::Error);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main() {
  borrow_every_layout();
  lend_every_layout();
  return boost::report_errors();
}
