// A user's program. Its own Highway must work beside pleat's.
#include <hwy/highway.h>

#include <pleat/pleat.hpp>
// Must follow both.
#include <hwy/contrib/math/math-inl.h>

#include <iostream>

namespace pl = pleat;

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main() {
  constexpr pl::Window<2> patch{.kernel = 2};
  const pl::Tensor image = pl::ones({1, 3, 3});
  const auto counts = pl::col2im(relu(pl::im2col(image, patch) * 2 - 1), {3, 3}, patch);
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<float> d;
  std::cout << counts.flatten() << " in " << pl::explain(counts).passes << " pass; exp(0) is "
            << hn::GetLane(hn::Exp(d, hn::Zero(d)));
  // An exception must cross the library's boundary.
  try {
    image.select(0, 1);
  } catch (const pl::Error&) {
    std::cout << "; caught\n";
  }
}
