// Inlined code uses the target in the argument, and is right. Highway's own code is unharmed.

#include <hwy/highway.h>

#include <iostream>
#include <pleat/pleat.hpp>

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main(int count, char** arguments) {
  namespace hn = hwy::HWY_NAMESPACE;
  const float one = hn::GetLane(hn::Set(hn::ScalableTag<float>(), static_cast<float>(count - 1)));
  pleat::FixedTensor<float, 4, 4> a;
  a = one;
  const pleat::Explanation plan = pleat::explain(a, a * a + a);
  a = a * a + a;
  std::cout << plan.text;
  return count == 2 && plan.target == arguments[1] && a(3, 3) == 2 ? 0 : 1;
}
