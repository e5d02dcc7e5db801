// A program with its own dispatch by Highway. `PLEAT_FIRST` says where it includes pleat.

#ifdef PLEAT_FIRST
#include <pleat/pleat.hpp>
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector_map/own_highway.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace user::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

float exponential(float x) {
  const hn::ScalableTag<float> d;
  return hn::GetLane(hn::Exp(d, hn::Set(d, x)));
}

}  // namespace user::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

#include <pleat/pleat.hpp>

namespace user {

HWY_EXPORT(exponential);

bool agrees() {
  const float own = HWY_DYNAMIC_DISPATCH(exponential)(1);
  return std::abs(exp(pleat::eval(pleat::ones({40})))(39) - own) < 1e-6F;
}

}  // namespace user

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main() { return user::agrees() ? 0 : 1; }

#endif
