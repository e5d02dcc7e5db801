// Both Sobel gradients in one pass: its plan, a schedule by hand, and one found by timing.
// With `--graphviz`, it prints the plan for `dot`.

#include <iostream>
#include <pleat/pleat.hpp>

namespace pl = pleat;

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the example.
int main(int argc, char** argv) {
  const pl::Tensor ramp = 2 * pl::arange<float>(300).unsqueeze(1) + pl::arange<float>(400);
  const pl::Tensor<float, 2> sobel({3, 3}, {-1, 0, 1, -2, 0, 2, -1, 0, 1});
  const auto patches = pl::windows(ramp, {.kernel = 3});
  const std::tuple gradients{(patches * sobel).sum({-2, -1}),
                             (patches * sobel.transpose(0, 1)).sum({-2, -1})};
  pl::Tensor<float, 2> across({298, 398});
  pl::Tensor<float, 2> down({298, 398});
  const auto both = std::tie(across, down);

  const pl::Explanation plan = pl::explain(both, gradients, {.order = {1, 0}, .tile = {64, 64}});
  if (argc == 2 && std::string_view(argv[1]) == "--graphviz") {
    std::cout << plan.graphviz;
    return 0;
  }
  const pl::Hints best = pl::autotune(both, gradients);
  std::cout << "By hand:\n"
            << plan << "\nBy timing, " << best << ":\n"
            << pl::explain(both, gradients, best);
  pl::assign(both, gradients, best);
  return ((across == 8) & (down == 16)).all().item() ? 0 : 1;
}
