// Views as ordinary C++ values.

#include <optional>

#include "support/testing.hpp"

using namespace testing;

namespace {

using Reading = pl::View<const float, 1>;

struct Channel {
  int number;
  Reading samples;
};

static_assert(std::semiregular<Reading> && std::semiregular<Channel>);
static_assert(std::is_nothrow_move_assignable_v<Channel>);

// What explains `float s = a.sum()` must not make an array pass for a number.
static_assert(!std::is_convertible_v<Reading, float> && !std::is_convertible_v<Reading, bool>);

}  // namespace

BOOST_AUTO_TEST_SUITE(ordinary)

BOOST_AUTO_TEST_CASE(assigning_a_view_of_const_rebinds_it) {
  auto rows = seq(3, 2);
  std::vector<Channel> channels;
  for (const int row : {2, 0, 1}) channels.push_back({row, rows.select(0, row)});
  std::ranges::sort(channels, {}, &Channel::number);
  channels.erase(channels.begin());
  BOOST_TEST(holds(channels[0].samples, {3, 4}));

  std::optional<Reading> chosen = channels[0].samples;
  chosen = channels[1].samples;
  BOOST_TEST(holds(*chosen, {5, 6}));
  Reading& view = *chosen;
  view = rows.select(1, 0);
  BOOST_TEST(holds(view, {1, 3, 5}));
  view = seq(4);
  view = *chosen;
  BOOST_TEST(holds(view, {1, 2, 3, 4}));

  auto known = pl::fixed<2>(std::as_const(rows).select(0, 0));
  known = pl::fixed<2>(channels[1].samples);
  BOOST_TEST(known.data() == &rows(2, 0));
  BOOST_TEST(agree(rows, seq(3, 2)));
}

BOOST_AUTO_TEST_SUITE_END()
