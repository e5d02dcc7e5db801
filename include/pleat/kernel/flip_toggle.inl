// Tells Highway's per-target headers that the next target has begun.

#ifndef HWY_TARGET_TOGGLE
#define HWY_TARGET_TOGGLE
#else
#undef HWY_TARGET_TOGGLE
#endif
