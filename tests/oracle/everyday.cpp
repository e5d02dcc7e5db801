// Words that are compositions or pointwise maths. No chain draws them, so one rank is enough.

#include "programs/program.hpp"

namespace testing {
namespace {

using A = const List&;

/// An end of 99 is left out.
pl::Slice slice_at(A a, std::size_t first) {
  pl::Slice slice{.step = a[first + 2]};
  if (a[first] != 99) slice.start = a[first];
  if (a[first + 1] != 99) slice.stop = a[first + 1];
  return slice;
}

pl::Window<2> pool_at(A a) { return {{a[0], a[1]}, {a[2], a[3]}, {a[4], a[5]}, {a[6], a[7]}}; }

template <class E>
auto with_gaps(const E& x) {
  return pl::lazy(where(x > 1.5, std::numeric_limits<double>::quiet_NaN(), x));
}

template <class E>
auto with_specials(const E& x) {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  return pl::lazy(where(x > 2, std::nan(""), where(abs(x) > 1.5, x * infinite, x)));
}

auto whole(const Real<2>& x, int scale) { return pl::cast<std::int32_t>(x * scale); }

double ratio(Index number, double unit) { return static_cast<double>(number) / unit; }

Real<0> truth(bool value) { return pl::full(pl::Shape<0>{}, value ? 1.0 : 0.0); }

void add_spellings(Operations& ops) {
  define<3, 3, 3>(ops, "subscripts", [](A a, const auto& x) {
    return x(slice_at(a, 0), pl::newaxis, a[3], pl::ellipsis, slice_at(a, 4));
  });
  define<3, 3, 3>(ops, "patches", [](A a, const auto& x) {
    return pl::rearrange<"b (h p) (w q) -> (h w) b (q p)">(x, {{"p", a[0]}, {"w", a[1]}});
  });
  define<3, 3, 3>(ops, "pad_two",
                  [](A a, const auto& x) { return pad(x, {a[0], a[1], a[2], a[3]}, a[4]); });
  define<3, 3, 3>(ops, "border_two", [](A a, const auto& x) {
    return pad(x, {a[0], a[1], a[2], a[3]}, static_cast<pl::border>(a[4]));
  });
  define<1, 3, 3>(ops, "tile", [](A a, const auto& x) { return pl::tile(x, {a[0], a[1]}); });
  define<3, 3, 3>(ops, "repeat_interleave",
                  [](A a, const auto& x) { return pl::repeat_interleave(x, a[0], a[1]); });
  define<3, 3, 3>(ops, "diff", [](A a, const auto& x) { return pl::diff(x, a[0]); });
  define<3, 3, 3>(ops, "triangles",
                  [](A a, const auto& x) { return pl::triu(pl::tril(x, a[0]), a[1]); });
}

void add_functions(Operations& ops) {
  define<2, 2, 2>(ops, "arcs", [](A, const auto& x) {
    return tan(x) + 2 * asin(x / 3) + 4 * acos(x / 3) + 8 * atan(x);
  });
  define<2, 2, 2>(ops, "hyperbolics", [](A, const auto& x) {
    return sinh(x) + 2 * cosh(x) + 4 * asinh(x) + 8 * acosh(x + 4) + 16 * atanh(x / 3);
  });
  define<2, 2, 2>(ops, "powers_logs", [](A, const auto& x) {
    return expm1(x) + 2 * exp2(x) + 4 * log1p(x / 3) + 8 * log2(x + 3) + 16 * log10(x + 3);
  });
  define<2, 2, 2>(ops, "activations", [](A, const auto& x) {
    return pl::gelu(x) + 2 * pl::silu(x) + 4 * pl::softplus(x * 10) + 8 * erfc(x);
  });
  define<2, 2, 2>(ops, "signs", [](A, const auto& x) {
    return x * (trunc(x) + 2 * pl::sign(x) + pl::angle(x)) +
           pl::nan_to_num(pl::reciprocal(x), 1, 2);
  });
  define<2, 2, 2, 2>(ops, "pairs", [](A, const auto& x, const auto& y) {
    return atan2(x, y) + 2 * hypot(x, y + 0.0625) + 4 * copysign(x, y) + 8 * pl::logaddexp(x, y);
  });
  define<2, 2, 2, 3>(ops, "lerp",
                     [](A, const auto& x, const auto& y, const auto& w) { return lerp(x, y, w); });
  define<2, 2, 2>(ops, "complex_functions", [](A, const auto& x) {
    const auto z = pl::lazy(x * std::complex(0.25, 0.5) + std::complex(0.0, 0.03));
    return pl::angle(tan(z) + asin(z) * acosh(z) + expm1(z) * log1p(z) + exp2(z) * log2(z));
  });
}

void add_statistics(Operations& ops) {
  define<3, 3, 3>(ops, "logsumexp",
                  [](A a, const auto& x) { return pl::logsumexp(x, {a[0], a[1]}); });
  define<3, 3, 3>(ops, "norm", [](A a, const auto& x) { return pl::norm(x, a[0], pl::keepdim); });
  ops["count_nonzero"] =
      on_ranks<3, 3>([](A a, const auto& x) { return pl::count_nonzero(x, a[0]); });
  define<3, 3, 3>(ops, "nansum", [](A a, const auto& x) { return pl::nansum(with_gaps(x), a[0]); });
  define<3, 3, 3>(ops, "nanmean",
                  [](A a, const auto& x) { return pl::nanmean(with_gaps(x), a[0]); });
  define<3, 3, 3>(ops, "nanmax", [](A a, const auto& x) { return pl::nanmax(with_gaps(x), a[0]); });
  define<3, 3, 3>(ops, "nanstddev", [](A a, const auto& x) {
    return pl::nanstddev(with_gaps(x), a[0], pl::correction{a[1]});
  });
  define<3, 3, 3>(ops, "log_softmax", [](A a, const auto& x) { return pl::log_softmax(x, a[0]); });
  define<3, 3, 3>(ops, "layer_norm", [](A, const auto& x) { return pl::layer_norm(x, {1, 2}); });
  define<3, 3, 3>(ops, "max_pool", [](A a, const auto& x) {
    return pl::max_pool(x + detach(floor(x) - x), pool_at(a));
  });
  define<3, 3, 3>(ops, "avg_pool", [](A a, const auto& x) { return pl::avg_pool(x, pool_at(a)); });
  define<3, 3, 3>(ops, "nanmin", [](A a, const auto& x) {
    return pl::nanmin(with_gaps(x) + (a[1] == 0 ? 0 : std::numeric_limits<double>::infinity()),
                      a[0]);
  });
  define<3, 3, 3>(ops, "nanvar", [](A a, const auto& x) {
    return pl::nanvar(with_gaps(x), a[0], pl::correction{a[1]});
  });
  define<2, 2, 2>(ops, "of_all", [](A, const auto& x) {
    return pl::norm(x) + 2 * pl::count_nonzero(x) + 4 * pl::nansum(x);
  });
  ops["quantile_of_all"] =
      on_ranks<2, 2>([](A a, const auto& x) { return pl::quantile(x, ratio(a[0], 8)); });
  define<3, 3, 3>(ops, "layer_norm_along",
                  [](A a, const auto& x) { return pl::layer_norm(x, a[0], ratio(a[1], 8)); });
  define<3, 3, 3>(ops, "median_filter", [](A a, const auto& x) {
    const auto distinct = x + pl::arange<double>(x.numel()).reshape(x.sizes()) * 0x1p-20;
    const pl::Window<2> window{.kernel = {a[0], a[1]}, .padding = {a[0] / 2, a[1] / 2}};
    return pl::median(pl::windows(distinct, window, pl::border::symmetric), {-2, -1});
  });
}

void add_callers(Operations& ops) {
  ops["map_lines"] = on_ranks<2, 2>([](A a, const auto& x) {
    const auto repeated_sums = [](std::span<const double> line, std::span<double> results) {
      for (std::size_t i = 0; i != results.size(); ++i)
        results[i] = line[i % line.size()] + (i % line.size() == 0 ? 0 : results[i - 1]);
    };
    return pl::map_lines(repeated_sums, x, a[0], a[1]);
  });
  ops["model"] = on_ranks<2, 2, 2>([](A a, const auto& x, const auto& w) {
    const auto loss = [&](const auto& weights) {
      auto h = pl::lazy(x);
      for (const auto& weight : weights) h = tanh(matmul(h, weight));
      return square(h).sum();
    };
    std::vector<pl::Tensor<double, 2>> weights;
    for (Index k = 0; k != a[0]; ++k) weights.emplace_back(w / (k + 2));
    const auto [value, gradients] = pl::eval(pl::value_and_grad(loss, weights));
    Real<1> all = value.unsqueeze(0);
    for (const auto& each : gradients) all = pl::cat(0, all, each.flatten());
    return all;
  });
}

void add_operators_and_tests(Operations& ops) {
  define<2, 2, 2, 2>(ops, "modulo",
                     [](A, const auto& x, const auto& y) { return x % (y + 0.0625); });
  ops["shift_left"] = on_ranks<2, 2, 2>(
      [](A, const auto& x, const auto& y) { return whole(x, 8) << whole(y, 16); });
  ops["shift_right"] = on_ranks<2, 2, 2>(
      [](A, const auto& x, const auto& y) { return whole(x, 800) >> whole(y, 16); });
  ops["logic"] = on_ranks<2, 2, 2>(
      [](A, const auto& x, const auto& y) { return (x > 0 && y > -1) || x < y - 2; });
  define<2, 2, 2>(ops, "classes", [](A, const auto& x) {
    const auto y = pl::lazy(x + detach(with_specials(x) - x));
    return y.isfinite() * 1 + y.isinf() * 2 + y.signbit() * 4 + pl::nan_to_num(y, 3, 5, -7) * 8;
  });
  ops["isclose"] = on_ranks<2, 2, 2>([](A a, const auto& x, const auto& y) {
    return pl::isclose(with_specials(x), with_specials(y), ratio(a[0], 4), ratio(a[1], 4));
  });
  ops["allclose"] = on_ranks<2, 2, 2>([](A a, const auto& x, const auto& y) {
    return truth(pl::allclose(x, x + y / 4, ratio(a[0], 4), ratio(a[1], 4)));
  });
  ops["equal"] = on_ranks<2, 2>(
      [](A a, const auto& x) { return truth(pl::equal(x, minimum(x.narrow(0, 0, a[0]), a[1]))); });
}

void add_creation(Operations& ops) {
  define<1, 1, 1, 2>(ops, "meshgrid", [](A, const auto& x, const auto& y) {
    const auto [rows, columns] = pl::meshgrid(x, y);
    return rows + 2 * columns;
  });
  define<2, 2, 2>(ops, "likes", [](A a, const auto& x) {
    return x * (pl::zeros_like(x) + 2 * pl::ones_like(x) + 4 * pl::full_like(x, a[0]));
  });
  ops["full_like_bytes"] = on_ranks<2, 2>(
      [](A a, const auto& x) { return pl::full_like(pl::cast<std::int8_t>(x), a[0]); });

  const auto made = [&](const char* name, auto make) {
    ops[name] = [make](Stack& stack, A a) { stack.back() = to_value(make(a)); };
  };
  made("arange_whole", [](A a) { return pl::arange(a[0], a[1], a[2]); });
  made("arange_tenths",
       [](A a) { return pl::arange<double>(ratio(a[0], 10), ratio(a[1], 10), ratio(a[2], 10)); });
  made("linspace",
       [](A a) { return pl::linspace<double>(ratio(a[0], 10), ratio(a[1], 10), a[2]); });
  made("eye", [](A a) { return pl::eye(a[0], a[1]); });
  made("square_eye", [](A a) { return pl::eye(a[0]); });
  made("empty", [](A a) { return pl::ones_like(pl::empty({a[0], a[1]})); });
  made("rand", [](A a) { return floor(pl::rand({a[0], a[1]}, 1)); });
  made("randn", [](A a) { return isfinite(pl::randn({a[0], a[1]}, 1)); });
  made("randint", [](A a) {
    return floor_divide(pl::randint(a[0], a[0] + a[1], {a[2], a[3]}, 1) - a[0], a[1]);
  });
}

}  // namespace

BOOST_AUTO_TEST_CASE(everyday_values_gradients_and_refusals_match_pytorch) {
  for (const auto add : {add_spellings, add_functions, add_statistics, add_callers,
                         add_operators_and_tests, add_creation})
    add(operations());
  check_against_oracle("everyday");
}

}  // namespace testing
