// The user's own Highway must work beside pleat's.
#include <hwy/highway.h>

#include <pleat/pleat.hpp>
// Must follow both.
#include <hwy/contrib/math/math-inl.h>

namespace pl = pleat;

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main() {
  constexpr pl::Window<2> patch{.kernel = 2};
  const pl::Tensor image = pl::ones({1, 3, 3});
  const pl::Tensor counts = pl::col2im(relu(pl::im2col(image, patch) * 2 - 1), {3, 3}, patch);
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<float> d;
  return counts(0, 1, 1) == 4 && counts(0, 0, 0) == hn::GetLane(hn::Exp(d, hn::Zero(d))) ? 0 : 1;
}
