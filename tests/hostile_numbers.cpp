// Every size, axis, stride, padding and dilation, at the ends of its range.

#include "support/hostile.hpp"

using namespace testing;
using pl::Tensor;

namespace {

using Wide = pl::detail::WideIndex;

pl::Window<1> window(Index stride, Index padding, Index dilation) {
  return {.kernel = 2, .stride = stride, .padding = padding, .dilation = dilation};
}

/// The last row of a result, in arithmetic that cannot overflow.
struct Row {
  Wide length;
  std::function<Wide(Wide)> element;
};

/// Element `i` of `seq(6)`, padded with zeros.
Wide cell(Wide i) { return i < 0 || i >= 6 ? 0 : i + 1; }

Wide blocks(Wide stride, Wide padding, Wide dilation) {
  return (6 + 2 * padding - dilation - 1) / stride + 1;
}

/// Cell `i` of a merge of the windows `seq(6) * {1, 2}`.
Wide merged(Wide i, Wide stride, Wide padding, Wide dilation) {
  Wide total = 0;
  for (int n = 0; n != 12; ++n)
    total += n / 2 * stride + n % 2 * dilation - padding == i ? cell(n / 2) * (n % 2 + 1) : 0;
  return total;
}

void check_row(const Matrix& e, const Row& row, std::initializer_list<Wide> landmarks) {
  BOOST_TEST((e.size(1) == row.length));
  for (const Wide landmark : landmarks) {
    for (Wide i = std::max<Wide>(landmark - 1, 0); i <= landmark + 1 && i < row.length; ++i)
      BOOST_TEST(e(-1, static_cast<Index>(i)) == static_cast<float>(row.element(i)));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(hostile_numbers)

BOOST_AUTO_TEST_CASE(give_a_result_or_an_error, *boost::unit_test::timeout(120)) {
  const auto x = pl::ones({4, 6}) * Tensor(pl::ones({4, 6}));
  const Tensor memory = x;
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
      [&](Index a, Index b, Index c) { return x(pl::Slice{a, b, c}, pl::Slice{b, c, a}); },
      [&](Index a, Index b, Index c) { return memory(a, pl::newaxis, pl::Slice{b, {}, c}); },
      [&](Index a, Index b, Index c) { return pl::pad(x, {a, b, c, 0}); },
      [&](Index a, Index b, Index c) { return pl::pad(x, {a, b, 0, c}, pl::border::symmetric); },
      [&](Index a, Index b, Index c) { return pl::tile(pl::repeat_interleave(x, a, 1), {b, c}); },
      [&](Index a, Index b, Index c) {
        return pl::rearrange<"(a b) (c d) -> (c a) (d b)">(x, {{"a", a}, {"b", b}, {"d", c}});
      },
      [&](Index a, Index b, Index c) { return pl::tril(pl::eye(a, b), c); },
      [&](Index a, Index b, Index c) { return (pl::arange(a, b, c).unsqueeze(0) >= 0) * 1.0F; },
      [&](Index a, Index b, Index c) { return (pl::randint(a, b, {1, c}, 0) >= a) * 1.0F; },
      [&](Index a, Index b, Index c) { return pl::max_pool(x, window(a, b, c)); },
      [&](Index a, Index b, Index c) {
        return ceil(pl::avg_pool(x, pl::Window<1>{.kernel = a, .stride = b, .blocks = c}));
      },
      [&](Index a, Index b, Index c) { return pl::nansum(pl::diff(x, a), {b, c}, pl::keepdim); },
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
      [&](Index a, Index b, Index c) { return pl::sort(pl::cummax(pl::cumprod(x, a), b), c); },
      [&](Index a, Index b, Index c) { return std::get<0>(pl::topk(pl::sort(x, a), b, c)); },
      [&](Index a, Index b, Index c) { return pl::median(x.unfold(a, b, c), 2); },
      [&](Index a, Index b, Index c) {
        return pl::quantile(x, static_cast<double>(a), {b, c}, pl::keepdim);
      },
      [&](Index a, Index b, Index c) {
        return pl::lfilter({1}, {1, 0}, pl::recurrence(pl::zeros({a}), x, b), c);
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
      [&](Index a, Index b, Index c) {
        const auto one = pl::borrow(memory.data(), {1, a & 1}, {b, c});
        return one.clone() * one.flip(1).transpose(0, 1);
      },
  };
  check_zeros_and_ones(builds, memory);
}

BOOST_AUTO_TEST_CASE(give_the_right_elements, *boost::unit_test::timeout(120)) {
  const Tensor x = seq(1, 6);
  const Tensor weight = seq(1, 1, 2);
  const Tensor columns = x * seq(2, 1);
  const auto ramp = [](Index count) -> Matrix {
    return (pl::cast<float>(pl::arange(count) & 255)).unsqueeze(0);
  };
  const std::vector<std::pair<Build, std::function<Row(Wide, Wide, Wide)>>> cases{
      {[&](Index a, Index b, Index) { return pl::pad(x, 1, a, b); },
       [](Wide a, Wide b, Wide) { return Row{6 + a + b, [=](Wide i) { return cell(i - a); }}; }},
      {[&](Index a, Index b, Index) { return pl::pad(x, 1, a, b, pl::border::replicate); },
       [](Wide a, Wide b, Wide) {
         return Row{6 + a + b, [=](Wide i) { return cell(std::clamp<Wide>(i - a, 0, 5)); }};
       }},
      {[&](Index a, Index b, Index c) { return pl::im2col(x, window(a, b, c)); },
       [](Wide a, Wide b, Wide c) {
         return Row{blocks(a, b, c), [=](Wide i) { return cell(a * i - b + c); }};
       }},
      {[&](Index a, Index b, Index c) { return pl::conv(x, weight, {a, b, c}); },
       [](Wide a, Wide b, Wide c) {
         return Row{blocks(a, b, c),
                    [=](Wide i) { return cell(a * i - b) + 2 * cell(a * i - b + c); }};
       }},
      {[&](Index a, Index b, Index c) { return pl::conv_transpose(x, weight, {a, b, c}); },
       [](Wide a, Wide b, Wide c) {
         return Row{5 * a + c + 1 - 2 * b, [=](Wide i) { return merged(i, a, b, c); }};
       }},
      {[&](Index a, Index b, Index c) {
         pl::Window<1> six = window(a, b, c);
         six.blocks = 6;
         return pl::col2im(columns, {Index{1} << 40}, six);
       },
       [](Wide a, Wide b, Wide c) {
         return Row{Wide{1} << 40, [=](Wide i) { return merged(i, a, b, c); }};
       }},
      {[&](Index a, Index b, Index) { return pl::roll(ramp(a), b, 1); },
       [](Wide a, Wide b, Wide) {
         return Row{a, [=](Wide i) { return ((i - b) % a + a) % a % 256; }};
       }},
      {[&](Index a, Index b, Index c) { return ramp(a).unfold(1, b, c).select(2, -1); },
       [](Wide a, Wide b, Wide c) {
         return Row{(a - b) / c + 1, [=](Wide i) { return (i * c + b - 1) % 256; }};
       }},
      {[&](Index a, Index b, Index c) {
         return pl::index_select(ramp(a), 1, {b, c}).sum(1, pl::keepdim);
       },
       [](Wide a, Wide b, Wide c) {
         return Row{1, [=](Wide) { return (b + a) % a % 256 + (c + a) % a % 256; }};
       }},
  };
  for (std::size_t i = 0; i != cases.size(); ++i) {
    BOOST_TEST_CONTEXT("case " << i) {
      for_each_triple(cases[i].first, [&](const Matrix& e, Wide a, Wide b, Wide c) {
        const Row row = cases[i].second(a, b, c);
        check_row(e, row, {0, row.length / 2, row.length - 1, a, b, c, a - b, a + c - b, b - c});
      });
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
