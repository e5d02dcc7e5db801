// The standard containers, and printing to a stream.

#include <pleat/interop/std.hpp>
#include <sstream>

#include "support/allocations.hpp"
#include "support/testing.hpp"

using namespace testing;

namespace {

template <class Source>
concept Borrowable = requires(Source& source) { pl::borrow(source); };

// A strided view has `data()` and a length, but is not one run of elements.
static_assert(!Borrowable<pl::View<float, 2>>);
static_assert(Borrowable<pl::Tensor<float, 2>>);
static_assert(std::same_as<decltype(pl::as_span(std::declval<const pl::Tensor<int, 2>&>())),
                           std::span<const int>>);
static_assert(std::same_as<decltype(pl::borrow(std::span<const int>())), pl::View<const int, 1>>);

}  // namespace

BOOST_AUTO_TEST_SUITE(containers)

BOOST_AUTO_TEST_CASE(borrowing_copies_nothing) {
  std::vector<float> vector{1, 2, 3, 4, 5, 6};
  std::array<float, 6> array{};
  const Allocations allocations;
  const auto from = pl::borrow(vector, {2, 3});
  const auto to = pl::borrow(array, {3, 2});
  const auto tail = pl::borrow(std::span(vector).last<2>());
  BOOST_TEST(allocations.count() == 0U);
  to.assign(from.transpose(0, 1));
  tail.assign(pl::borrow(array).narrow(0, 0, 2));
  BOOST_TEST((array == std::array<float, 6>{1, 4, 2, 5, 3, 6}));
  BOOST_TEST((vector == std::vector<float>{1, 2, 3, 4, 1, 4}));
}

BOOST_AUTO_TEST_CASE(a_span_shares_dense_memory) {
  pl::Tensor a = seq(2, 3);
  const std::span<float> row = pl::as_span(a.select(0, 1));
  BOOST_TEST((row.data() == &a(1, 0) && row.size() == 3));
  BOOST_TEST(pl::as_span(a).size() == 6U);
  BOOST_TEST(pl::as_span(a.narrow(1, 0, 0)).empty());
  CHECK_REFUSED("sizes (3, 2) with strides (1, 3) are not dense", pl::as_span(a.transpose(0, 1)));
  CHECK_REFUSED("would dangle", pl::as_span(a.clone()));
}

BOOST_AUTO_TEST_CASE(an_adopted_vector_lives_as_long_as_its_readers) {
  const std::ptrdiff_t before = live_allocations();
  {
    std::vector<float> values{1, 2, 3, 4};
    const float* const data = values.data();
    CHECK_REFUSED("take 3 elements, but there are 4", pl::adopt(std::move(values), {3}));
    // NOLINTNEXTLINE(bugprone-use-after-move): a refusal moves nothing.
    auto view = pl::adopt(std::move(values), {2, 2});
    BOOST_TEST(view.data() == data);
    const auto flat = view.transpose(0, 1).flatten();
    view.rebind({});
    BOOST_TEST(holds(flat, {1, 3, 2, 4}));
    BOOST_TEST(pl::adopt(std::vector<float>(5)).size(0) == 5);
  }
  BOOST_TEST(live_allocations() == before);
}

BOOST_AUTO_TEST_CASE(printing_computes_only_what_it_shows) {
  std::vector<bool> seen(100 * 100);
  const auto note = [&seen](Index i) {
    seen[static_cast<std::size_t>(i)] = true;
    return i;
  };
  const auto e = pl::map(note, pl::arange(100 * 100).reshape({100, 100}));
  BOOST_TEST((std::ostringstream() << e).str() ==
             "[[   0,    1,    2, ...,   97,   98,   99],\n"
             " [ 100,  101,  102, ...,  197,  198,  199],\n"
             " [ 200,  201,  202, ...,  297,  298,  299],\n"
             " ...,\n"
             " [9700, 9701, 9702, ..., 9797, 9798, 9799],\n"
             " [9800, 9801, 9802, ..., 9897, 9898, 9899],\n"
             " [9900, 9901, 9902, ..., 9997, 9998, 9999]]");
  BOOST_TEST(std::ranges::count(seen, true) == 36);
}

BOOST_AUTO_TEST_SUITE_END()
