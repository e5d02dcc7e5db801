// Until `end_strict.inl`, floating point is exact whatever the program's flags.
//
// GCC inlines no such function into the program's own, so no standard header may be read first
// here.

// Whether the program has -ffast-math, or a part of it that the compiler tells of.
#ifndef PLEAT_LAX_MATHS
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#define PLEAT_LAX_MATHS 1
#else
#define PLEAT_LAX_MATHS 0
#endif
#endif

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#pragma float_control(precise, on, push)
#if PLEAT_LAX_MATHS
// Only this takes the flags off the intrinsics that are inlined here.
#pragma float_control(except, on)
#endif
#elif PLEAT_LAX_MATHS && !defined(__clang__)
#pragma GCC push_options
#pragma GCC optimize("no-fast-math")
#endif
