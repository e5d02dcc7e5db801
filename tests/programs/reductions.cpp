#include "programs/program.hpp"

namespace testing {

void add_reductions(Operations& ops) {
  using A = const List&;
  define<0, 6, 3>(ops, "sum", [](A a, const auto& x) { return x.sum(a[0]); });
  define<0, 6, 3>(ops, "sum_keep", [](A a, const auto& x) { return x.sum(a[0], pl::keepdim); });
  define<2, 6, 3>(ops, "sum_two", [](A a, const auto& x) { return x.sum({a[0], a[1]}); });
  define<0, 6, 3>(ops, "amax_keep", [](A a, const auto& x) { return x.amax(a[0], pl::keepdim); });
  define<0, 6, 3>(ops, "cumsum", [](A a, const auto& x) { return x.cumsum(a[0]); });
  define<0, 3, 3>(ops, "sum_all", [](A, const auto& x) { return x.sum(); });
  define<0, 3, 3>(ops, "amin_all", [](A, const auto& x) { return x.amin(); });
  define<0, 3, 3>(ops, "mean", [](A a, const auto& x) { return x.mean(a[0]); });
  define<0, 3, 3>(ops, "prod", [](A a, const auto& x) { return x.prod(a[0]); });
  define<0, 3, 3>(ops, "var", [](A a, const auto& x) { return x.var(a[0], pl::correction{a[1]}); });
  define<2, 3, 3>(ops, "stddev_two",
                  [](A a, const auto& x) { return x.stddev({a[0], a[1]}, pl::keepdim); });
  define<0, 3, 3>(ops, "softmax", [](A a, const auto& x) { return softmax(x, a[0]); });
  ops["any"] = on_ranks<0, 3>([](A a, const auto& x) { return (x > 1).any(a[0]); });
  ops["all"] = on_ranks<0, 3>([](A a, const auto& x) { return (x > -1).all(a[0]); });
  ops["argmax"] = on_ranks<0, 3>([](A a, const auto& x) { return x.argmax(a[0]); });
  ops["argmin_keep"] =
      on_ranks<0, 3>([](A a, const auto& x) { return x.argmin(a[0], pl::keepdim); });
  ops["argmax_all"] = on_ranks<0, 3>([](A, const auto& x) { return x.argmax(); });
}

}  // namespace testing
