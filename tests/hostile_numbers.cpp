// Every size, axis, stride, padding and dilation, at the ends of its range.

#include "support/allocations.hpp"
#include "support/samples.hpp"

using namespace testing;
using pl::Tensor;

BOOST_AUTO_TEST_CASE(hostile_numbers_give_a_result_or_an_error, *boost::unit_test::timeout(120)) {
  constexpr Index most = std::numeric_limits<Index>::max();
  const std::array<Index, 9> numbers{0,    -1,    1,        2, Index{1} << 31, Index{1} << 62,
                                     most, -most, -most - 1};
  const auto x = pl::ones({4, 6}) * Tensor(pl::ones({4, 6}));
  const Tensor memory = x;
  using Build = std::function<Matrix(Index, Index, Index)>;
  const auto window = [](Index a, Index b, Index c) {
    return pl::Window<1>{.kernel = 2, .stride = a, .padding = b, .dilation = c};
  };
  // Each gives only zeros and ones.
  const std::vector<Build> builds{
      [&](Index a, Index b, Index c) { return x.narrow(a, b, c); },
      [&](Index a, Index b, Index c) { return x.slice(1, a, b, c).slice(1, 0, b, c); },
      [&](Index a, Index b, Index c) {
        return memory.slice(0, a, b, c).unfold(0, 1, c).select(2, 0);
      },
      [&](Index a, Index b, Index c) { return x.unfold(a, b, c).select(0, -1); },
      [&](Index a, Index b, Index c) { return x.diagonal(a, b, c).unsqueeze(0); },
      [&](Index a, Index b, Index c) {
        return x.select(1, 0).unsqueeze(1).expand({a, -1, b}).select(1, c);
      },
      [&](Index a, Index b, Index c) { return x.reshape({a, b, c}).select(0, 0); },
      [&](Index a, Index b, Index c) { return memory.as_strided({2, a}, {1, b}, c); },
      [&](Index a, Index b, Index c) { return pl::roll(x.chunk(a)[b], c, 1); },
      [&](Index a, Index b, Index c) { return x.split(a, b)[c]; },
      [&](Index a, Index b, Index c) { return pl::pad(x, a, b, c); },
      [&](Index a, Index b, Index c) {
        return pl::pad(x, 1, b, c, static_cast<pl::border>(a & 3));
      },
      [&](Index a, Index b, Index c) { return pl::im2col(x, window(a, b, c)); },
      [&](Index a, Index b, Index c) {
        return pl::im2col(x, pl::Window<1>{.kernel = a, .stride = b, .blocks = c});
      },
      [&](Index a, Index b, Index c) {
        return pl::col2im(pl::im2col(x, window(a, b, c)), {6}, window(a, b, c), pl::merge::max);
      },
      [&](Index a, Index b, Index c) {
        return pl::col2im(x.narrow(1, 0, 1), {a},
                          {.kernel = 2, .stride = b, .dilation = c, .blocks = 1});
      },
      [&](Index a, Index b, Index c) {
        return minimum(pl::conv(x, pl::ones({1, 4, 2}), {.stride = a, .padding = b, .dilation = c}),
                       1);
      },
      [&](Index a, Index b, Index c) {
        return minimum(
            pl::conv_transpose(x, pl::ones({4, 1, 2}), {.stride = a, .padding = b, .dilation = c}),
            1);
      },
      [&](Index a, Index b, Index c) { return x.transpose(a, b).flip(c); },
      [&](Index a, Index b, Index c) { return x.unsqueeze(a).movedim(b, c).amax(0); },
      [&](Index a, Index b, Index c) { return x.unsqueeze(0).permute({a, b, c}).squeeze(0); },
      [&](Index a, Index b, Index c) { return x.unflatten(a, {b, c}).select(0, 0); },
      [&](Index a, Index b, Index c) { return memory.view({a, b, c}).select(0, 0); },
      [&](Index a, Index b, Index c) { return pl::stack(a, x, x).select(b, c); },
      [&](Index a, Index b, Index c) { return pl::cat(c, pl::ones({a, b}), pl::zeros({a, b})); },
      [&](Index a, Index b, Index c) { return pl::index_select(x, a, {b, c}); },
      [&](Index a, Index b, Index c) { return x.unsqueeze(0).mean({a, b}).unsqueeze(c); },
      [&](Index a, Index b, Index c) {
        return (softmax(x, a).cumsum(b).argmax(c, pl::keepdim) >= 0) * 1.0F;
      },
      [&](Index a, Index b, Index c) { return (pl::arange(a).unfold(0, b, c) >= 0) * 1.0F; },
      [&](Index a, Index b, Index c) { return pl::crop(x, {.origin = {a, 0}, .sizes = {b, c}}); },
      [&](Index a, Index b, Index c) { return pl::borrow(memory.data(), {a, b}, {0, 0}).flip(c); },
      [&](Index a, Index b, Index c) {
        return pl::unfold_backward(pl::ones({2, 1, b}), {2, a}, 1, b, c);
      },
      [&](Index a, Index b, Index c) {
        return pl::windows(x, pl::Window<1>{.kernel = 2, .padding = a, .padding_after = b},
                           static_cast<pl::border>(c & 3))
            .select(2, 1);
      },
      [&](Index a, Index b, Index c) {
        const pl::Window<1> all = pl::covering({a}, pl::Window<1>{.kernel = b, .stride = c});
        return pl::merge_windows(pl::ones({1, all.blocks[0], b}), {a}, all, pl::merge::max);
      },
      [&](Index a, Index b, Index c) {
        Tensor<float, 2> sums({2, 4});
        pl::add_windows(sums, pl::ones({1, 2, 2}),
                        pl::Window<1>{.kernel = 2, .stride = a, .dilation = b}, c);
        return sums;
      },
      [&](Index a, Index b, Index c) {
        return minimum(
            pl::conv(x, pl::ones({2, 2, 2}), {.padding = a, .groups = b, .padding_after = c}), 1);
      },
      [&](Index a, Index b, Index c) {
        return minimum(pl::conv_transpose(x, pl::ones({4, 1, 2}),
                                          {.stride = a, .groups = b, .output_padding = c}),
                       1);
      },
      [&](Index a, Index b, Index c) {
        return minimum(pl::conv_backward_input(x.narrow(1, 0, 1), pl::ones({4, 1, 2}), {1, a},
                                               {.stride = b, .dilation = c}),
                       1);
      },
      [&](Index a, Index b, Index c) {
        return minimum(pl::conv_backward_weight(x.narrow(1, 0, 1), x, {4, 4, a},
                                                {.stride = b, .dilation = c}),
                       1)
            .select(0, 0);
      },
      [&](Index a, Index b, Index c) {
        return Tensor<float, 2>({4, 6}).assign(x, {.vector_axis = a, .tile = {b, c}});
      },
  };
  for (std::size_t i = 0; i != builds.size(); ++i) {
    int results = 0;
    for (std::size_t n = 0; n != 9 * 9 * 9UL; ++n) {
      float value = 0;
      const auto read = [&] {
        const Matrix e = builds[i](numbers[n % 9], numbers[n / 9 % 9], numbers[n / 81]);
        value = e(-1, -1) * e(0, 0) + e(0, e.size(1) / 2) * 2;
      };
      const Allocations allocations;
      if (!refuses(read)) ++results;
      BOOST_TEST(allocations.bytes() < std::size_t{1} << 24U, "build " << i << ", numbers " << n);
      BOOST_TEST((value == 0 || value == 1 || value == 2 || value == 3),
                 "build " << i << ", numbers " << n);
    }
    BOOST_TEST(results > 0, "build " << i);
  }
}
