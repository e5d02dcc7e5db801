// Programs of many stages: their values, their work and their memory.

#include "programs/graph.hpp"
#include "support/allocations.hpp"
#include "support/counter.hpp"
#include "support/samples.hpp"

using namespace testing;
using pl::keepdim;
using pl::Shape;
using pl::Tensor;

namespace {

template <class E>
pl::Lazy<float, E::rank> diffused(const E& u, const auto& border) {
  pl::Lazy<float, E::rank> padded = u;
  for (Index axis = 0; axis != Index{E::rank}; ++axis) padded = pl::pad(padded, axis, 1, 1, border);
  return pl::windows(padded, pl::Window<E::rank>{.kernel = 3})
      .template flatten<E::rank, 2 * E::rank - 1>()
      .mean(-1);
}

Matrix shrunk(const Matrix& u) {
  const auto at = [&](Index i, Index j) {
    return u.narrow(0, i, u.size(0) - 2).narrow(1, j, u.size(1) - 2);
  };
  return 0.2F * (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) + at(1, 1));
}

float distance(const auto& a, const auto& b) { return abs(a - b).amax().item(); }

}  // namespace

BOOST_AUTO_TEST_SUITE(whole_programs)

BOOST_AUTO_TEST_CASE(random_programs_agree_with_their_steps) {
  Random random(1);
  // The large ones take several strips, of several steps each.
  const std::array<Shape<2>, 6> all_sizes{
      {{3, 5}, {37, 41}, {700, 300}, {150, 3100}, {4000, 70}, {900, 900}}};
  int sliding = 0;
  for (unsigned seed = 0; seed != 90; ++seed) {
    const graphs::Program program(seed, static_cast<std::size_t>(random.between(2, 14)));
    const Tensor input = random.reals(all_sizes[seed % all_sizes.size()]);
    const Matrix fused = program.fused(input);
    BOOST_TEST_CONTEXT("seed " << seed << ": " << program.text()) {
      const Threads one(1);
      const Tensor alone = fused;
      BOOST_TEST(distance(alone, program.step_by_step(input)) <= 1e-4F);
      const pl::Explanation plan = pl::explain(fused);
      BOOST_TEST(plan.scratch_bytes <= Index{2} << 20);
      sliding += plan.text.find("bytes that slide") != std::string::npos ? 1 : 0;

      const Threads three(3);
      Tensor<float, 2> out(input.sizes());
      BOOST_TEST((out.assign(fused) == alone).all().item());
      out = 0;
      pl::prepare(out, fused)();
      BOOST_TEST((out == alone).all().item());
      BOOST_TEST(distance(out.assign(fused, {.tile = {random.between(20, 300), pl::dynamic}}),
                          alone) <= 1e-4F);
      const double total = pl::cast<double>(square(alone)).sum().item();
      BOOST_TEST(same(square(fused).sum().item(), total, 1e-4));
      out = input;
      BOOST_TEST(distance(out.assign(program.fused(out)), alone) <= 1e-4F);
    }
  }
  BOOST_TEST(sliding >= 5);
}

// A prepared assignment plans every step, where a plain one repeats those that are alike.
BOOST_AUTO_TEST_CASE(long_runs_of_steps_repeat_only_what_is_alike) {
  Random random(10);
  for (unsigned seed = 1000; seed != 1040; ++seed) {
    const graphs::Program program(seed, static_cast<std::size_t>(random.between(2, 8)));
    const Tensor input =
        random.reals(Shape<2>{random.between(1200, 2000), random.between(700, 1100)});
    const Matrix fused = program.fused(input);
    const pl::Hints tall{.tile = {input.size(0), pl::dynamic}};
    Tensor<float, 2> repeated(input.sizes());
    Tensor<float, 2> planned(input.sizes());
    repeated.assign(fused, tall);
    pl::prepare(planned, fused, tall)();
    BOOST_TEST(pl::equal(repeated, planned), "seed " << seed << ": " << program.text());
  }
}

BOOST_AUTO_TEST_CASE(merges_repeat_their_steps_only_between_their_borders) {
  Random random(11);
  for (int round = 0; round != 8; ++round) {
    const Tensor x = random.integers(Shape<2>{random.between(1200, 2000), 1000});
    const pl::Window<2> window{.kernel = {random.between(2, 4), 2},
                               .padding = {random.between(0, 3), 0},
                               .dilation = {round % 2 == 0 ? 1 : random.between(20, 90), 1}};
    const auto spread = [&](const Matrix& u) -> Matrix {
      return pl::vjp([&](const auto& v) { return pl::windows(v, window) * 2; },
                     pl::windows(u, window), u);
    };
    const Matrix once = abs(spread(x));
    const Matrix fused = spread(once) + once;
    const Tensor stored = once;
    Tensor<float, 2> out(x.sizes());
    out.assign(fused, {.tile = {x.size(0), pl::dynamic}});
    BOOST_TEST(pl::equal(out, spread(stored) + stored));
  }
}

BOOST_AUTO_TEST_CASE(a_long_periodic_chain_keeps_fusing) {
  Matrix u = Tensor<float, 2>({2048, 2048});
  for (int i = 0; i != 30; ++i) u = roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1);
  BOOST_TEST(pl::explain(u).passes <= 15);
}

// The first step of a chain needs a halo for every stage, which limits how many one pass can keep.
BOOST_AUTO_TEST_CASE(a_long_reflected_chain_keeps_fusing) {
  const auto padded = [](const Matrix& u, Index axis) -> Matrix {
    return pl::pad(u, axis, 1, 1, pl::border::reflect);
  };
  for (Index columns = 1000; columns <= 2000; columns += 100) {
    Matrix u = Tensor<float, 2>({1600, columns});
    for (int i = 0; i != 12; ++i) {
      u = shrunk(padded(padded(u, 0), 1)) * 0.5F;
      u = shrunk(padded(padded(u, 0), 1));
    }
    BOOST_TEST(pl::explain(u).passes <= 12, columns << ": " << pl::explain(u).passes);
  }
}

BOOST_AUTO_TEST_CASE(a_reshaped_stage_is_read_at_any_offset) {
  Random random(12);
  for (int round = 0; round != 40; ++round) {
    // Long rows get a pitch in line buffers, so the flattened axes do not step evenly there.
    const Shape<3> sizes{random.between(1, 300), random.between(1, 5), random.between(1, 400)};
    const pl::Lazy<float, 3> value = pl::cumsum(pl::eval(random.integers(sizes)), 2);
    const Shape<2> coarse = round % 2 == 0 ? Shape<2>{sizes[0] * sizes[1], sizes[2]}
                                           : Shape<2>{sizes[0], sizes[1] * sizes[2]};
    const Index axis = round % 2;
    const Index size = coarse[static_cast<std::size_t>(axis)];
    const Index count = random.between(1, size);
    const Index first = random.between(0, size - count);
    const auto ends = [&](const Matrix& m) -> Matrix {
      return m.narrow(axis, first, count) * 2 + m.narrow(axis, size - count, count) -
             m.narrow(axis, 0, count).flip(axis);
    };
    BOOST_TEST(pl::equal(ends(value.reshape(coarse)), ends(pl::eval(value).reshape(coarse))));
  }
}

BOOST_AUTO_TEST_CASE(a_large_temporary_is_written_past_the_cache) {
  const Tensor x = Random(13).integers(Shape<2>{1801, 1803});
  const auto bordered = [](const Matrix& u) -> Matrix {
    return pl::pad(pl::pad(u * 2, 0, 2, 1, pl::border::reflect), 1, 3, 0, 7);
  };
  const auto fused = pl::materialize(bordered(x)).sum(0);
  const std::string plan = pl::explain(fused).text;
  BOOST_TEST(plan.find("past the cache; it is stored") != std::string::npos, plan);
  BOOST_TEST(pl::equal(fused, bordered(x).sum(0)));
}

BOOST_AUTO_TEST_CASE(time_steps_slide_in_one_pass) {
  const Tensor start = Random(2).reals(Shape<2>{1500, 2100});
  Matrix fused = start;
  Tensor expected = start;
  for (int i = 0; i != 6; ++i) {
    fused = shrunk(fused);
    expected = pl::eval(shrunk(expected));
  }
  const pl::Explanation plan = pl::explain(fused);
  BOOST_TEST(plan.passes == 1, plan);
  BOOST_TEST(std::ranges::count(plan.text, '\n') <= 30, plan);
  BOOST_TEST((fused == expected).all().item());

  Counter count;
  Matrix counted = count(start);
  for (int i = 0; i != 6; ++i) counted = shrunk(counted + 0);
  pl::eval(counted);
  BOOST_TEST(count.each_of(start.numel()) <= 1.1);
}

BOOST_AUTO_TEST_CASE(periodic_steps_wrap_around_their_buffers) {
  const auto step = [](const auto& u) {
    return (roll(u, 1, 0) + roll(u, -2, 0) + roll(u, 1, 1) + roll(u, -1, 1)) * 0.25F;
  };
  for (const Shape<2> sizes : {Shape<2>{2500, 1300}, Shape<2>{200, 30'000}}) {
    Tensor expected = Random(9).reals(sizes);
    Matrix fused = pl::eval(expected);
    for (int i = 0; i != 5; ++i) {
      fused = step(fused);
      expected = pl::eval(step(expected));
    }
    // With boxes around both ends, each step would be a pass.
    BOOST_TEST(pl::explain(fused).passes <= 2, pl::explain(fused));
    BOOST_TEST((pl::eval(fused) == expected).all().item());
  }
}

BOOST_AUTO_TEST_CASE(steps_in_three_dimensions_keep_their_borders) {
  const Tensor start = Random(3).reals(Shape<3>{90, 110, 300});
  const auto check = [&](const auto& border) {
    const Tensor once = diffused(start, border);
    const Tensor twice = diffused(once, border);
    const auto fused = diffused(diffused(diffused(start, border), border), border);
    BOOST_TEST(distance(pl::eval(fused), diffused(twice, border)) <= 1e-5F);
  };
  check(0);
  check(pl::border::reflect);
  check(pl::border::circular);
}

BOOST_AUTO_TEST_CASE(a_value_is_computed_once_for_all_its_readers) {
  const Tensor x = Random(4).reals(Shape<2>{1200, 1024});
  Counter count;
  const Matrix shared = count(x);
  const auto centred = shared - shared.mean(1, keepdim);
  pl::eval(centred * rsqrt(square(centred).mean(1, keepdim)) + shared.flip(1));
  BOOST_TEST(count.each_of(x.numel()) <= 1.02);
  pl::eval(shared.sum(0), shared.amax(1), shared * 2);
  BOOST_TEST(count.each_of(x.numel()) <= 1.02);
  pl::eval(softmax(shared, 1).sum() + shared.sum());
  BOOST_TEST(count.each_of(x.numel()) <= 1.02);

  const Tensor w = Random(5).reals(Shape<2>{1024, 16});
  const Tensor b = Random(6).reals(Shape<1>{16});
  const auto loss = [&](const auto& weight, const auto& bias) {
    return square(tanh(matmul(shared, weight) + bias)).mean();
  };
  pl::eval(pl::value_and_grad(loss, w, b));
  BOOST_TEST(count.each_of(x.numel()) <= 1.02);
}

BOOST_AUTO_TEST_CASE(a_fold_over_shared_rows_needs_no_large_temporary) {
  const Tensor x = Random(7).reals(Shape<2>{4000, 1000});
  const Matrix e = exp(x);
  const auto entropy = (e / e.sum(1, keepdim) * x).sum();
  BOOST_TEST(pl::explain(entropy).temporary_bytes <= 4 * 4000, pl::explain(entropy));
  BOOST_TEST(same(entropy.item(), (pl::eval(softmax(x, 1)) * x).sum().item(), 1e-5));
}

BOOST_AUTO_TEST_CASE(a_long_chain_takes_turns_in_a_few_temporaries) {
  const Tensor start = Random(8).reals(Shape<2>{600, 600});
  const Index bytes = 4 * start.numel();
  Matrix u = start;
  Tensor expected = start;
  const auto step = [](const auto& v) { return (v + v.transpose(0, 1).flip(0)) * 0.5F; };
  for (int i = 0; i != 300; ++i) {
    u = step(u);
    expected = pl::eval(step(expected));
  }
  const Threads one(1);
  Tensor<float, 2> out(start.sizes());
  BOOST_TEST(pl::explain(out, u).temporary_bytes <= 2 * bytes);
  const Allocations allocations;
  out = u;
  // The plan itself takes the rest.
  BOOST_TEST(static_cast<Index>(allocations.bytes()) <= 6 * bytes);
  BOOST_TEST((out == expected).all().item());
}

BOOST_AUTO_TEST_SUITE_END()
