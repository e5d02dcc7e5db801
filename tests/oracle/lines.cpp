#include "oracle/line_cases.hpp"

using namespace testing;

namespace {

using X = const Cube&;

Cube distinct(X x) {
  pl::Tensor<double, 3> steps(x.sizes());
  for (Index i = 0; i != steps.numel(); ++i) steps.data()[i] = static_cast<double>(i) * 0x1p-20;
  return x + Cube(steps);
}

Cube with_gaps(X x) { return where(x > 1.5, std::nan(""), x); }

auto windows(X x, Index dim, Index size) {
  return distinct(x).unfold(dim, std::max<Index>(size, 1), 1);
}

Cube lfilter(X x, Index dim, Index number) {
  std::vector<double> b;
  std::vector<double> a;
  for (int k = 0; k != number / 10; ++k) b.push_back((k % 2 == 0 ? 1.0 : -1.0) / (k + 2));
  for (int k = 0; k != number % 10; ++k) a.push_back(2.0 / ((k + 1) * (k + 1)));
  return pl::lfilter(b, a, x, dim);
}

}  // namespace

BOOST_AUTO_TEST_CASE(order_and_scans_match_pytorch) {
  check_line_cases(
      "lines",
      {{"sort",
        [](X x, Index d, Index n) {
          return n % 2 == 0 ? pl::sort(x, d) : pl::sort(x, d, pl::descending);
        }},
       {"argsort",
        [](X x, Index d, Index n) {
          const Cube y = with_gaps(x);
          return x * (n % 2 == 0 ? pl::argsort(y, d) : pl::argsort(y, d, pl::descending));
        }},
       {"topk",
        [](X x, Index d, Index n) {
          const auto [values, places] = pl::topk(distinct(x), n, d);
          return values + places;
        }},
       {"median", [](X x, Index d, Index) { return pl::median(distinct(x), d, pl::keepdim); }},
       {"median_of_all", [](X x, Index, Index) { return pl::median(x, pl::keepdim); }},
       {"nanmedian",
        [](X x, Index d, Index) { return pl::nanmedian(with_gaps(distinct(x)), d, pl::keepdim); }},
       {"quantile",
        [](X x, Index d, Index n) {
          return pl::quantile(distinct(x), static_cast<double>(n) / 8, d, pl::keepdim);
        }},
       {"rolling_median", [](X x, Index d, Index n) { return pl::median(windows(x, d, n), -1); }},
       {"rolling_quantile",
        [](X x, Index d, Index n) { return pl::quantile(windows(x, d, n), 0.3, -1); }},
       {"cumprod", [](X x, Index d, Index) { return pl::cumprod(x, d); }},
       {"cummax", [](X x, Index d, Index) { return pl::cummax(x, d); }},
       {"cummin", [](X x, Index d, Index) { return pl::cummin(x, d); }},
       {"recurrence",
        [](X x, Index d, Index) { return pl::recurrence(x.narrow(0, 0, 1) / 3, x, d); }}});
}

BOOST_AUTO_TEST_CASE(filters_match_scipy) { check_line_cases("filters", {{"lfilter", lfilter}}); }
