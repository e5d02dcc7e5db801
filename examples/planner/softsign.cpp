// An operation of one's own, written in Highway: x / (1 + |x|).

#include <iostream>
#include <pleat/pleat.hpp>

namespace pl = pleat;

struct Softsign {
  static constexpr const char* name = "softsign";
  static auto derivative(const auto& x) { return 1 / square(1 + abs(x)); }
};

#define PLEAT_PER_TARGET_FILE "softsign.inl"
#include <pleat/each_target.inl>

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the example.
int main() {
  const pl::Tensor<float, 1> x({4}, {-3, 0, 1, 3});
  const auto loss = [](const auto& v) { return pl::vector_map(Softsign{}, v).sum(); };
  const pl::Tensor slope = pl::grad(loss, x);
  std::cout << pl::explain(loss(x)) << loss(x) << '\n' << slope << '\n';
  return loss(x).item() == 0.5F && slope(2) == 0.25F ? 0 : 1;
}
