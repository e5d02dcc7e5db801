// `footprint` against brute force: what it leaves out is set to NaN, and must change nothing.

#include "support/testing.hpp"

using namespace testing;

namespace {

using Box = pl::IndexBox<3>;
using Input = pl::View<float, 3>;
using Value = pl::Lazy<float, 3>;
using pl::Shape;

Shape<3> random_sizes(Random& random, Index least = 1) {
  return {random.between(1, 3), random.between(least, 12), random.between(least, 12)};
}

Box random_box(Random& random, const Shape<3>& sizes) {
  Box box;
  for (std::size_t axis = 0; axis != 3; ++axis) {
    box.origin[axis] = random.between(0, sizes[axis] - 1);
    box.sizes[axis] = random.between(1, sizes[axis] - box.origin[axis]);
  }
  return box;
}

/// Whether `part` changes when the elements of `input` that `is_poisoned` picks become NaN.
bool is_affected(const Value& part, const Input& input,
                 const std::function<bool(const Shape<3>&)>& is_poisoned) {
  const reference::Array clean = to_reference(part);
  const pl::Tensor saved = input;
  Index next = 0;
  for (float& element : input) {
    if (is_poisoned(pl::unravel_index(next++, input.sizes()))) element = NAN;
  }
  const bool affected = !same(to_reference(part), clean);
  input.assign(saved);
  return affected;
}

/// The footprint holds all that matters; if `tight`, something on each face does.
void check(const Value& value, const Input& input, Random& random, bool tight = true) {
  const Box box = random_box(random, value.sizes());
  const Value part = pl::crop(value, box);
  const Box read = pl::footprint(value, box, input).value_or(Box{});
  BOOST_TEST(!is_affected(part, input, [&](const Shape<3>& at) {
    for (std::size_t a = 0; a != 3; ++a) {
      if (at[a] < read.origin[a] || at[a] >= read.origin[a] + read.sizes[a]) return true;
    }
    return false;
  }));
  if (!tight || read == Box{}) return;
  for (std::size_t a = 0; a != 3; ++a) {
    const Index first = read.origin[a];
    const Index last = read.origin[a] + read.sizes[a] - 1;
    BOOST_TEST(is_affected(part, input, [&](const Shape<3>& at) { return at[a] <= first; }));
    BOOST_TEST(is_affected(part, input, [&](const Shape<3>& at) { return at[a] >= last; }));
  }
}

void for_seeds(unsigned count, const std::function<void(Random&)>& body) {
  for (unsigned seed = 0; seed != count; ++seed) {
    Random random(seed);
    BOOST_TEST_CONTEXT("seed " << seed) { body(random); }
  }
}

Value random_step(const Value& x, Random& random) {
  const Index dim = random.between(0, 2);
  const Index extent = x.size(dim);
  const Index some = random.between(0, extent - 1);
  const auto [a, b, c] = x.sizes();
  switch (random.between(0, 11)) {
    case 0:
      return x.transpose(dim, random.between(0, 2)).flip(dim);
    case 1:
      return x.reshape({c, a, b});
    case 2:
      return x.slice(dim, some / 2, extent, random.between(1, 3));
    case 3:
      return pad(x, dim, random.between(0, 2), -some / 2);
    case 4:
      return pad(x, dim, some, some / 2, static_cast<pl::border>(random.between(0, 2)));
    case 5:
      return x + roll(x, some, dim);
    case 6:
      return x.cumsum(dim);
    case 7:
      return x.unfold(dim, some + 1, random.between(1, 2)).sum(-1);
    case 8:
      return cat(dim, x.narrow(dim, some, 1), materialize(x));
    case 9:
      return index_select(x, dim, std::vector<Index>{some, 0, some / 2});
    case 10:
      return pl::cast<float>(x.argmax(dim, pl::keepdim));
    default:
      return unfold_backward(x.unfold(dim, some + 1, 2), x.sizes(), dim, some + 1, 2);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(footprints)

BOOST_AUTO_TEST_CASE(a_stencil_gives_its_halo_and_computes_nothing) {
  // Never touched, so the system need not provide it.
  constexpr Index side = 400;
  const std::unique_ptr<float[]> memory(new float[side * side * side]);
  const Input u = pl::borrow(memory.get(), {side, side, side});
  const pl::Window<3> window{.kernel = {5, 3, 2}, .stride = {1, 1, 2}, .padding = {2, 1, 0}};
  const Value e = pl::windows(u, window).sum({3, 4, 5});
  BOOST_TEST(
      (pl::footprint(e, {{100, 0, 7}, {50, side, 150}}, u) == Box{{98, 0, 14}, {54, side, 300}}));
  BOOST_TEST((pl::footprint(e, {{0, 399, 0}, {1, 1, 1}}, u) == Box{{0, 398, 0}, {3, 2, 2}}));
}

BOOST_AUTO_TEST_CASE(what_is_not_read_has_none) {
  const pl::Tensor a = seq(4);
  const pl::Tensor b = seq(3);
  const auto e = pad(cat(0, a, b), 0, 2, 0);
  BOOST_TEST(!pl::footprint(e, {{0}, {2}}, a).has_value());
  BOOST_TEST(!pl::footprint(e, {{0}, {6}}, b).has_value());
  BOOST_TEST((pl::footprint(e, {{5}, {3}}, b) == pl::IndexBox<1>{{0}, {2}}));
  BOOST_TEST(!pl::footprint(e, {{9}, {0}}, b).has_value());
  BOOST_TEST(!pl::footprint(e, {{0}, {9}}, b.narrow(0, 1, 0)).has_value());
  BOOST_TEST(!pl::footprint(a.slice(0, 0, 4, 2), {{0}, {2}}, a.slice(0, 1, 4, 2)).has_value());
  BOOST_TEST(pl::footprint(e, {{3}, {1}}, a.select(0, 1)).has_value());
  BOOST_TEST(!pl::footprint(e, {{3}, {1}}, a.select(0, 2)).has_value());
  BOOST_TEST((pl::footprint(a.sum(), {}, a) == pl::IndexBox<1>{{0}, {4}}));
}

BOOST_AUTO_TEST_CASE(a_box_must_lie_within_the_result) {
  const pl::Tensor a = seq(4);
  for (const pl::IndexBox<1> box : std::initializer_list<pl::IndexBox<1>>{
           {{-1}, {1}}, {{2}, {3}}, {{0}, {-1}}, {{5}, {0}}, {{INT64_MAX}, {INT64_MAX}}}) {
    CHECK_REFUSED("does not lie within sizes (4)", pl::footprint(a, box, a));
    CHECK_REFUSED("crop: the box", pl::crop(a, box));
  }
}

BOOST_AUTO_TEST_CASE(windows_are_tight) {
  for_seeds(300, [](Random& random) {
    const Input x = random.strided(random_sizes(random));
    const auto window = random.window(Shape<2>{x.size(1), x.size(2)});
    check(pl::windows(x, window).sum({3, 4}), x, random);
    check(pl::im2col(x, window).unsqueeze(0), x, random);
  });
}

BOOST_AUTO_TEST_CASE(long_windows_are_tight) {
  for_seeds(20, [](Random& random) {
    const Input x = random.strided(Shape<3>{1, 2, 300});
    check(x.unfold(2, random.between(48, 200), 1).sum(-1), x, random);
  });
}

BOOST_AUTO_TEST_CASE(padding_and_selections_are_tight) {
  for_seeds(200, [](Random& random) {
    const Input x = random.strided(random_sizes(random, 4));
    const Index before = random.between(-1, 3);
    check(pad(pad(x, 1, before, 2), 2, 3, before), x, random);
    check(pad(x, 1, before, 2, static_cast<pl::border>(random.between(0, 2))), x, random);
    check(index_select(x, 2, std::vector<Index>{2, 1, 3, 1}), x, random);
  });
}

BOOST_AUTO_TEST_CASE(merges_are_tight) {
  for_seeds(300, [](Random& random) {
    const Shape<3> sizes = random_sizes(random);
    const Shape<2> plane{sizes[1], sizes[2]};
    const auto window = random.window(plane);
    const Input x = random.strided(sizes);
    const Input columns = random.strided(pl::im2col(x, window).unsqueeze(0).sizes());
    check(pl::col2im(columns.select(0, 0), plane, window), columns, random);
    // Each cell comes back only from itself, so there is no halo.
    check(pl::col2im(pl::im2col(x, window), plane, window), x, random);

    const Index step = random.between(1, 5);
    const Shape<2> line{sizes[0], (sizes[1] - 1) * step + sizes[2]};
    check(unfold_backward(x, line, 1, sizes[2], step).unsqueeze(0), x, random);
  });
}

BOOST_AUTO_TEST_CASE(convolutions_are_tight) {
  for_seeds(300, [](Random& random) {
    const Index groups = random.between(1, 3);
    const Input x = random.strided(Shape<3>{2, 2 * groups, random.between(9, 20)});
    const Input w = random.strided(Shape<3>{3 * groups, 2, random.between(1, 3)});
    const pl::Window<1> window{.kernel = w.size(2),
                               .stride = random.between(1, 3),
                               .padding = random.between(0, 2),
                               .dilation = random.between(1, 3)};
    const pl::ConvOptions<1> options{window.stride, window.padding, window.dilation, groups};
    const Value y = pl::conv(x, w, options);
    check(y, x, random);
    check(y, w, random);
    const Input gradient = random.strided(y.sizes());
    check(pl::conv_backward_input(gradient, w, x.sizes(), options), gradient, random);
  });
}

BOOST_AUTO_TEST_CASE(the_input_may_be_any_view_of_the_memory) {
  for_seeds(200, [](Random& random) {
    pl::Tensor x = random.integers(random_sizes(random, 4));
    const Value e = x.unfold(1, 3, 1).sum(-1);
    check(e, pl::crop(x, random_box(random, x.sizes())), random);
    check(e, x.slice(2, 1, x.size(2), 2).transpose(0, 2), random);
    check(e, x.view({x.size(2), x.size(1), x.size(0)}), random);
  });
  const pl::Tensor a = seq(10);
  BOOST_TEST((pl::footprint(a, {{4}, {1}}, a.unfold(0, 3, 1)) == pl::IndexBox<2>{{2, 0}, {3, 3}}));
  BOOST_TEST((pl::footprint(a, {{4}, {2}}, a.expand({3, 10})) == pl::IndexBox<2>{{0, 4}, {3, 2}}));
}

BOOST_AUTO_TEST_CASE(no_chain_reads_beyond_it) {
  for_seeds(1500, [](Random& random) {
    const Input x = random.strided(random_sizes(random));
    Value e = x;
    for (Index left = random.between(1, 6); left != 0; --left) e = random_step(e, random);
    check(e, x, random, /*tight=*/false);
  });
}

BOOST_AUTO_TEST_CASE(a_long_chain_of_shared_steps_is_followed_once) {
  const pl::Tensor x = seq(1, 1, 5000);
  Value e = x;
  for (Index length = 4999; length != 3999; --length)
    e = e.narrow(2, 0, length) + e.narrow(2, 1, length);
  BOOST_TEST((pl::footprint(e, {{0, 0, 7}, {1, 1, 1}}, x) == Box{{0, 0, 7}, {1, 1, 1001}}));
}

BOOST_AUTO_TEST_SUITE_END()
