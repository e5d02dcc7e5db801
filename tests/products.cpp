// Sums of products in each tile, and the stages that are built on them.

#include "support/samples.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

Index awkward_extent(Random& random) {
  return random.between(1, random.one_in(2) ? 9 : random.one_in(4) ? 150 : 40);
}

template <class T>
Tensor<T, 3> product_by_hand(const Tensor<T, 3>& a, const Tensor<T, 3>& b) {
  const auto [batch, height, depth] = a.sizes();
  const Index width = b.size(2);
  Tensor<T, 3> out({batch, height, width});
  for (Index row = 0; row != batch * height; ++row) {
    for (Index k = 0; k != depth; ++k) {
      const T* const line = b.data() + (row / height * depth + k) * width;
      for (Index j = 0; j != width; ++j)
        out.data()[row * width + j] += a.data()[row * depth + k] * line[j];
    }
  }
  return out;
}

template <class T>
void check_products() {
  Random random(1);
  for (int round = 0; round != 500; ++round) {
    const bool is_tiny = random.one_in(2);
    const auto extent = [&] {
      return is_tiny ? random.between(1, 4) : random.one_in(30) ? 600 : awkward_extent(random);
    };
    const Index batch = random.between(1, is_tiny ? 60 : 2);
    const Index height = extent();
    const Index width = extent();
    const Index depth = extent();
    const auto a = random.strided<T>(Shape<3>{batch, height, depth});
    const auto b = random.strided<T>(Shape<3>{batch, depth, width});
    auto out = random.strided<T>(Shape<3>{batch, height, width});
    out = matmul(a, b);
    BOOST_TEST(agree(out, product_by_hand<T>(a, b)), "round " << round);
  }
}

/// The products are deep enough to be summed in several parts, so a row taken twice would show.
template <class T>
void check_edges_of_wide_tiles() {
  Random random(7);
  for (Index height = 2; height != 42; ++height) {
    const Index depth = random.between(520, 700);
    const Index width = height < 26 ? 16 - height % 3 : 16 * random.between(1, 20) + height % 5;
    const Tensor a = random.integers<T>(Shape<3>{2, height, depth});
    const auto b = random.strided<T>(Shape<3>{2, depth, width});
    BOOST_TEST(agree(matmul(a, b), product_by_hand<T>(a, b)), "height " << height);
  }
}

struct Layer {
  Shape<4> input;
  Shape<4> weight;
  pl::ConvOptions<2> options;

  explicit Layer(Random& random) {
    const bool is_depthwise = random.one_in(2);
    options.groups = random.between(1, 3);
    weight = {options.groups * random.between(1, is_depthwise ? 2 : 18),
              is_depthwise ? 1 : random.between(1, 18), 0, 0};
    input = {random.between(1, 2), options.groups * weight[1], 0, 0};
    for (std::size_t k = 0; k != 2; ++k) {
      weight[2 + k] = random.between(1, is_depthwise ? 7 : 4);
      options.stride.values[k] = random.one_in(2) ? 1 : random.between(2, 3);
      options.dilation.values[k] = random.one_in(5) ? 2 : 1;
      options.padding.values[k] = random.between(0, weight[2 + k] / 2);
      input[2 + k] = options.dilation[k] * weight[2 + k] + random.between(0, k == 0 ? 16 : 36);
    }
  }

  /// Calls `visit(input, weight, output)` with the flat positions of each product.
  template <class Visit>
  void for_each_tap(const Shape<4>& output, const Visit& visit) const {
    const Index taps = weight[1] * weight[2] * weight[3];
    for (Index o = 0; o != output[0] * output[1] * output[2] * output[3]; ++o) {
      const Index plane = o / (output[2] * output[3]);
      const Index filter = plane % output[1];
      const Index first =
          plane / output[1] * input[1] + filter / (weight[0] / options.groups) * weight[1];
      for (Index t = 0; t != taps; ++t) {
        const Index y = o / output[3] % output[2] * options.stride[0] - options.padding[0] +
                        t / weight[3] % weight[2] * options.dilation[0];
        const Index x = o % output[3] * options.stride[1] - options.padding[1] +
                        t % weight[3] * options.dilation[1];
        if (y < 0 || y >= input[2] || x < 0 || x >= input[3]) continue;
        const Index channel = first + t / (weight[2] * weight[3]);
        visit((channel * input[2] + y) * input[3] + x, filter * taps + t, o);
      }
    }
  }
};

/// As it is, with the channels last, or in any layout.
pl::View<float, 4> laid_out(Random& random, const Shape<4>& s) {
  if (random.one_in(2)) return random.integers(s).narrow(0, 0, s[0]);
  if (random.one_in(2)) return random.strided(s);
  return random.integers(Shape<4>{s[0], s[2], s[3], s[1]}).permute({0, 3, 1, 2});
}

void check_layers() {
  Random random(2);
  for (int round = 0; round != 150; ++round) {
    const Layer layer(random);
    const auto x = laid_out(random, layer.input);
    const auto w = laid_out(random, layer.weight);
    const auto forward = pl::conv(x, w, layer.options);
    const auto g = laid_out(random, forward.sizes());
    const std::array<Tensor<float, 4>, 3> dense{x, w, g};
    std::array sums{Tensor<float, 4>(layer.input), Tensor<float, 4>(layer.weight),
                    Tensor<float, 4>(g.sizes())};
    layer.for_each_tap(g.sizes(), [&](Index i, Index t, Index o) {
      sums[0].data()[i] += dense[1].data()[t] * dense[2].data()[o];
      sums[1].data()[t] += dense[0].data()[i] * dense[2].data()[o];
      sums[2].data()[o] += dense[0].data()[i] * dense[1].data()[t];
    });
    BOOST_TEST_CONTEXT("round " << round) {
      BOOST_TEST(agree(pl::conv_backward_input(g, w, layer.input, layer.options), sums[0]));
      BOOST_TEST(agree(pl::conv_backward_weight(g, x, layer.weight, layer.options), sums[1]));
      BOOST_TEST(agree(forward, sums[2]));
    }
  }
}

template <class T>
auto attend(const pl::Lazy<T, 3>& scores, const pl::View<T, 3>& values) {
  return matmul(softmax(scores, -1), values);
}

template <class T>
Tensor<T, 3> attend_in_steps(const pl::Lazy<T, 3>& scores, const pl::View<T, 3>& values) {
  return product_by_hand<T>(softmax(scores, -1), values);
}

template <class T>
void check_attention(double tolerance) {
  Random random(3);
  for (int round = 0; round != 12; ++round) {
    const Shape<3> sizes{random.between(1, 2), round == 0 ? 300 : awkward_extent(random),
                         random.between(128, 800)};
    const auto q = random.strided<T>(Shape<3>{sizes[0], sizes[1], 5});
    const auto k = random.strided<T>(Shape<3>{sizes[0], 5, sizes[2]});
    const auto v = random.strided<T>(Shape<3>{sizes[0], sizes[2], random.between(1, 40)});
    const pl::Lazy<T, 3> scores = matmul(q, k);
    BOOST_TEST(agree(attend(scores, v), attend_in_steps(scores, v), tolerance), "round " << round);
  }
}

bool mentions(const pl::Explanation& plan, const char* words) {
  return plan.text.find(words) != std::string::npos;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(products)

BOOST_AUTO_TEST_CASE(matrices_of_every_shape_and_layout) {
  on_every_target(check_products<float>);
  on_every_target(check_products<double>);
}

BOOST_AUTO_TEST_CASE(rows_and_columns_that_fill_no_whole_tile) {
  on_every_target(check_edges_of_wide_tiles<float>);
  on_every_target(check_edges_of_wide_tiles<double>);
}

BOOST_AUTO_TEST_CASE(small_pictures_of_many_channels) {
  Random random(8);
  const Tensor w = random.integers(Shape<4>{29, 70, 3, 3});
  for (const Index side : {5, 6, 7, 9, 14}) {
    const Tensor x = random.integers(Shape<4>{2, 70, side, side});
    const Tensor columns = pl::im2col(x, {.kernel = 3, .padding = 1});
    const Tensor expected =
        product_by_hand<float>(w.view({1, 29, 630}).expand({2, 29, 630}), columns);
    on_every_target([&] {
      BOOST_TEST(agree(pl::conv(x, w, {.padding = 1}), expected.view({2, 29, side, side})));
    });
  }
}

BOOST_AUTO_TEST_CASE(layers_of_every_shape_and_layout) { on_every_target(check_layers); }

BOOST_AUTO_TEST_CASE(a_result_with_the_pitch_of_its_input_leaves_the_gaps_alone) {
  Random random(6);
  const Tensor w = random.integers(Shape<4>{8, 4, 3, 3});
  on_every_target([&] {
    for (Index side = 5; side != 40; ++side) {
      const Tensor x = random.integers(Shape<4>{1, 4, side, side});
      const Tensor dense = pl::conv(x, w);
      BOOST_TEST(agree(pl::pad(pl::conv(x, w), {1, 1, 1, 1}), pl::pad(dense, {1, 1, 1, 1})));
    }
  });
}

BOOST_AUTO_TEST_CASE(the_tile_fits_the_shape) {
  const auto plan_of = [](Index batch, Index height, Index depth, Index width) {
    return pl::explain(matmul(seq(batch, height, depth), seq(batch, depth, width)));
  };
  BOOST_TEST(mentions(plan_of(1, 64, 64, 64), "register-tiled contraction\n"));
  BOOST_TEST(mentions(plan_of(1, 500, 500, 1), "along the taps"));
  BOOST_TEST(mentions(pl::explain(pl::conv(seq(8, 14, 14), seq(8, 1, 5, 5), {.groups = 8})),
                      "register-tiled stencil"));
  const auto halved = pl::conv(seq(2, 20, 400), seq(2, 1, 3, 3), {.stride = 2, .groups = 2});
  BOOST_TEST(mentions(pl::explain(halved), "register-tiled stencil"));
  BOOST_TEST(!mentions(plan_of(1, 3, 5000, 3), "register-tiled contraction\n"));
  if (plan_of(1, 1, 1, 1).target.starts_with("AVX")) {
    BOOST_TEST(mentions(plan_of(100, 7, 7, 7), "small matrices"));
    BOOST_TEST(mentions(plan_of(100, 2, 3, 2), "each fit a vector"));
  }
}

BOOST_AUTO_TEST_CASE(a_transposed_convolution_is_one_stage_of_sums) {
  const auto plan =
      pl::explain(pl::conv_transpose(seq(2, 32, 9, 9), seq(32, 16, 4, 4), {.stride = 2}));
  BOOST_TEST(mentions(plan, "margin of zeros"), plan);
  BOOST_TEST(!mentions(plan, "= contract"), plan);
}

BOOST_AUTO_TEST_CASE(an_infinite_weight_reaches_only_the_cells_of_its_tap) {
  Random random(4);
  for (int round = 0; round != 40; ++round) {
    const Layer layer(random);
    Tensor w = random.integers(layer.weight);
    const Tensor g =
        random.integers(pl::conv(Tensor<float, 4>(layer.input), w, layer.options).sizes());
    Tensor<float, 4> out(layer.input);
    const auto backward = pl::conv_backward_input(g, w, layer.input, layer.options);
    // It is prepared while the weights are finite.
    auto prepared = pl::prepare(out, backward);
    w.data()[random.between(0, w.numel() - 1)] = infinity;
    Tensor<float, 4> expected(layer.input);
    layer.for_each_tap(g.sizes(), [&](Index i, Index t, Index o) {
      expected.data()[i] += w.data()[t] * g.data()[o];
    });
    BOOST_TEST(agree(backward, expected), "round " << round);
    prepared();
    BOOST_TEST(agree(out, expected), "round " << round);
  }
}

BOOST_AUTO_TEST_CASE(attention_matches_its_steps) {
  on_every_target([] { check_attention<float>(1e-4); });
  on_every_target([] { check_attention<double>(1e-12); });
}

BOOST_AUTO_TEST_CASE(attention_keeps_masks_and_hostile_scores_to_their_rows) {
  Random random(5);
  Tensor scores = random.reals(Shape<3>{1, 6, 700});
  const pl::View<float, 3> v = random.reals(Shape<3>{1, 700, 20});
  scores.select(1, 0).narrow(1, 0, 600) = -infinity;
  scores.select(1, 1) = -infinity;
  scores(0, 2, 300) = infinity;
  scores(0, 3, 5) = std::numeric_limits<float>::quiet_NaN();
  scores(0, 4, 699) = 3e38F;
  scores.select(1, 5) = std::numeric_limits<float>::lowest();
  on_every_target([&] {
    BOOST_TEST(agree(attend<float>(scores, v), attend_in_steps<float>(scores, v), 1e-5));
  });
}

BOOST_AUTO_TEST_CASE(attention_stores_no_scores_at_any_length) {
  for (const Index length : {200, 5000, 1 << 20}) {
    const auto x = seq(1, 1, 16).expand({2, length, 16});
    const auto plan = pl::explain(attend<float>(matmul(x, x.transpose(1, 2)), x));
    BOOST_TEST(mentions(plan, "softmax and sum"), plan);
    BOOST_TEST(plan.temporary_bytes == 0, plan);
  }
}

BOOST_AUTO_TEST_SUITE_END()
