// Points `HWY_ATTR`, `HWY_BEFORE_NAMESPACE` and the like at `HWY_TARGET`, and moves no guard.

#pragma push_macro("HWY_SET_MACROS_PER_TARGET")
#undef HWY_SET_MACROS_PER_TARGET
#ifdef HWY_TARGET_TOGGLE
#define HWY_SET_MACROS_PER_TARGET
#endif
#include <hwy/ops/set_macros-inl.h>
#pragma pop_macro("HWY_SET_MACROS_PER_TARGET")
