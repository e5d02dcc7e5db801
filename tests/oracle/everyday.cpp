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
}

}  // namespace

BOOST_AUTO_TEST_CASE(everyday_values_gradients_and_refusals_match_pytorch) {
  for (const auto add : {add_spellings, add_functions, add_statistics}) add(operations());
  check_against_oracle("everyday");
}

}  // namespace testing
