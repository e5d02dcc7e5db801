// Reads Highway's operations for `HWY_TARGET`. The order matters.

// clang-format off
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
#include <pleat/kernel/flip_toggle.inl>
// clang-format on
