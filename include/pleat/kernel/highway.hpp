#pragma once

// Imports Highway's operations for each target that pleat dispatches to, as `hn` in the namespaces
// `baseline`, `avx2` and `avx512`.
//
// `hwy/foreach_target.h` would break a user's file that includes Highway itself. So this header
// makes the passes by hand, under namespace names of its own, and leaves Highway's macros as it
// found them.

// Without this, Highway 1.0.3 rejects -march=native on CPUs that have both extensions.
#if defined(__AVX512VBMI2__) && defined(__AVXVNNI__) && !defined(HWY_WANT_AVX3_DL)
#define HWY_WANT_AVX3_DL
#endif

#include <hwy/targets.h>

#if HWY_ARCH_X86_64 && !defined(PLEAT_STATIC_DISPATCH)
#define PLEAT_DYNAMIC_DISPATCH 1
#else
#define PLEAT_DYNAMIC_DISPATCH 0
#endif

#if !PLEAT_DYNAMIC_DISPATCH

#include <hwy/highway.h>
// Must follow highway.h.
#include <hwy/contrib/math/math-inl.h>

namespace pleat::detail {
namespace fixed_target {
namespace hn = hwy::HWY_NAMESPACE;
}
namespace baseline = fixed_target;
namespace avx2 = fixed_target;
namespace avx512 = fixed_target;
}  // namespace pleat::detail

#else

#ifdef HWY_SSE2
#define PLEAT_BASELINE_TARGET HWY_SSE2
#else
#define PLEAT_BASELINE_TARGET HWY_SCALAR
#endif

// Highway reads a per-target header again whenever its guard equals the toggle.
#if defined(HWY_HIGHWAY_PER_TARGET) != defined(HWY_TARGET_TOGGLE)
#define PLEAT_HIGHWAY_IN_USE
#include <pleat/kernel/flip_toggle.inl>
#endif

#pragma push_macro("HWY_TARGET")
#pragma push_macro("HWY_HIGHWAY_INCLUDED")
#pragma push_macro("HWY_FULL")
#pragma push_macro("HIGHWAY_HWY_CONTRIB_MATH_MATH_INL_H_")

// The once-only part of highway.h is left for the user's own include; the operations need only
// this.
#undef HWY_HIGHWAY_INCLUDED
#define HWY_HIGHWAY_INCLUDED
#undef HWY_FULL
#define HWY_FULL(T) hwy::HWY_NAMESPACE::ScalableTag<T>

#define N_SSE2 pleat_baseline
#define N_AVX2 pleat_avx2
#define N_AVX3 pleat_avx512

// The first pass makes the count even, which returns every guard inside Highway to where it was.
// Its target is the quickest to read.
#define N_SCALAR pleat_unused
#undef HWY_TARGET
#define HWY_TARGET HWY_SCALAR
#include <hwy/highway.h>

#include <pleat/kernel/flip_toggle.inl>
#undef HIGHWAY_HWY_CONTRIB_MATH_MATH_INL_H_
#ifdef HWY_TARGET_TOGGLE
#define HIGHWAY_HWY_CONTRIB_MATH_MATH_INL_H_
#endif
#undef N_SCALAR
#define N_SCALAR pleat_baseline
#undef HWY_TARGET
#define HWY_TARGET PLEAT_BASELINE_TARGET
#include <pleat/kernel/import_target.inl>
#undef HWY_TARGET
#define HWY_TARGET HWY_AVX2
#include <pleat/kernel/import_target.inl>
#undef HWY_TARGET
#define HWY_TARGET HWY_AVX3
#include <pleat/kernel/import_target.inl>

#undef N_SCALAR
#undef N_SSE2
#undef N_AVX2
#undef N_AVX3

#pragma pop_macro("HIGHWAY_HWY_CONTRIB_MATH_MATH_INL_H_")
#pragma pop_macro("HWY_FULL")
#pragma pop_macro("HWY_HIGHWAY_INCLUDED")
#pragma pop_macro("HWY_TARGET")

#ifdef PLEAT_HIGHWAY_IN_USE
#undef PLEAT_HIGHWAY_IN_USE
#include <pleat/kernel/flip_toggle.inl>
#endif
#include <pleat/kernel/set_target_macros.inl>

namespace pleat::detail {
namespace baseline {
namespace hn = hwy::pleat_baseline;
}
namespace avx2 {
namespace hn = hwy::pleat_avx2;
}
namespace avx512 {
namespace hn = hwy::pleat_avx512;
}
}  // namespace pleat::detail

#endif
