// A plucked string, stepped in time by one assignment that is planned once.

#include <iostream>
#include <numbers>
#include <pleat/pleat.hpp>

namespace pl = pleat;

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the example.
int main() {
  constexpr int cells = 200;
  const pl::Tensor shape = sin(pl::arange<double>(cells + 1) * (std::numbers::pi / cells));
  pl::Tensor now = shape;
  pl::Tensor before = shape * std::cos(std::numbers::pi / cells);
  const auto inner = [](auto& u, int shift = 0) { return u.narrow(0, 1 + shift, cells - 1); };

  // The wave moves one cell a step. Both values are read before either is written.
  pl::Prepared step =
      pl::prepare(std::tuple{inner(now), inner(before)},
                  std::tuple{inner(now, -1) + inner(now, 1) - inner(before), inner(now)});
  for (int i = 0; i != cells; ++i) step();

  const double error = abs(now + shape).amax().item();
  std::cout << "After half a period the string is its own mirror image, to " << error << '\n';
  return error < 1e-9 ? 0 : 1;
}
