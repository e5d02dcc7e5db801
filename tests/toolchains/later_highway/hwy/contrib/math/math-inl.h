// Stands for a Highway after 1.4, whose maths header reads a second one, with a guard of its own.

#if defined(HIGHWAY_HWY_CONTRIB_MATH_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)

#if defined(HIGHWAY_HWY_CONTRIB_MATH_FP_ARITH_INL_H_) != defined(HWY_TARGET_TOGGLE)
#error "fp_arith-inl.h would be skipped for this target"
#elif defined(HIGHWAY_HWY_CONTRIB_MATH_FP_ARITH_INL_H_)
#undef HIGHWAY_HWY_CONTRIB_MATH_FP_ARITH_INL_H_
#else
#define HIGHWAY_HWY_CONTRIB_MATH_FP_ARITH_INL_H_
#endif

#include_next <hwy/contrib/math/math-inl.h>

#endif
