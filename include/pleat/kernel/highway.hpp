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

// Highway gives up its vectors for want of these two, which -march=x86-64-v3 does not promise.
#if defined(PLEAT_STATIC_DISPATCH) && defined(__SSE4_2__) && !defined(HWY_STATIC_TARGET) && \
    !(defined(__AES__) && defined(__PCLMUL__)) && !defined(HWY_DISABLE_PCLMUL_AES)
#define HWY_DISABLE_PCLMUL_AES
#endif

#include <hwy/targets.h>

#include <cmath>

#if HWY_ARCH_X86_64 && !defined(PLEAT_STATIC_DISPATCH)
#define PLEAT_DYNAMIC_DISPATCH 1
#else
#define PLEAT_DYNAMIC_DISPATCH 0
#endif

// Kernels count lanes at compile time and keep vectors in structs, so NEON stands in for SVE.
#if defined(__ARM_FEATURE_SVE) && defined(HWY_NEON_WITHOUT_AES)
#define PLEAT_BASELINE_TARGET HWY_NEON_WITHOUT_AES
#elif defined(__ARM_FEATURE_SVE)
#define PLEAT_BASELINE_TARGET HWY_NEON
#elif PLEAT_DYNAMIC_DISPATCH && defined(HWY_SSE2)
#define PLEAT_BASELINE_TARGET HWY_SSE2
#elif PLEAT_DYNAMIC_DISPATCH
#define PLEAT_BASELINE_TARGET HWY_SCALAR
#endif

#include <pleat/core/begin_strict.inl>

// Some of -ffast-math reaches a kernel all the same, so the linker must not take it for a strict
// one.
#if PLEAT_LAX_MATHS
#define PLEAT_NAMESPACE_OF(target) lax_##target
#else
#define PLEAT_NAMESPACE_OF(target) target
#endif

#ifndef PLEAT_BASELINE_TARGET

#include <hwy/highway.h>
// Must follow highway.h.
#include <hwy/contrib/math/math-inl.h>

namespace pleat::detail::PLEAT_NAMESPACE_OF(fixed_target) {
namespace hn = hwy::HWY_NAMESPACE;
}

#else

// Highway reads a per-target header again whenever its guard equals the toggle.
#if defined(HWY_HIGHWAY_PER_TARGET) != defined(HWY_TARGET_TOGGLE)
#define PLEAT_HIGHWAY_IN_USE
#include <pleat/kernel/flip_toggle.inl>
#endif

#include <pleat/kernel/begin_passes.inl>
#pragma push_macro("HWY_HIGHWAY_INCLUDED")
#pragma push_macro("HWY_FULL")
#pragma push_macro("HIGHWAY_HWY_CONTRIB_MATH_MATH_INL_H_")
#pragma push_macro("HIGHWAY_HWY_CONTRIB_MATH_FP_ARITH_INL_H_")

// The once-only part of highway.h is left for the user's own include; the operations need only
// this.
#undef HWY_HIGHWAY_INCLUDED
#define HWY_HIGHWAY_INCLUDED
#undef HWY_FULL
#define HWY_FULL(T) hwy::HWY_NAMESPACE::ScalableTag<T>

#define N_NEON pleat_baseline
#define N_NEON_WITHOUT_AES pleat_baseline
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
// The maths headers sat that pass out, and the program may or may not have read them.
#undef HIGHWAY_HWY_CONTRIB_MATH_MATH_INL_H_
#undef HIGHWAY_HWY_CONTRIB_MATH_FP_ARITH_INL_H_
#ifdef HWY_TARGET_TOGGLE
#define HIGHWAY_HWY_CONTRIB_MATH_MATH_INL_H_
#define HIGHWAY_HWY_CONTRIB_MATH_FP_ARITH_INL_H_
#endif
#undef N_SCALAR
#define N_SCALAR pleat_baseline
#undef HWY_TARGET
#define HWY_TARGET PLEAT_BASELINE_TARGET
#include <pleat/kernel/import_target.inl>
#if PLEAT_DYNAMIC_DISPATCH
#undef HWY_TARGET
#define HWY_TARGET HWY_AVX2
#include <pleat/kernel/import_target.inl>
#undef HWY_TARGET
#define HWY_TARGET HWY_AVX3
#include <pleat/kernel/import_target.inl>
#endif

#undef N_SCALAR
#undef N_NEON
#undef N_NEON_WITHOUT_AES
#undef N_SSE2
#undef N_AVX2
#undef N_AVX3

#pragma pop_macro("HIGHWAY_HWY_CONTRIB_MATH_FP_ARITH_INL_H_")
#pragma pop_macro("HIGHWAY_HWY_CONTRIB_MATH_MATH_INL_H_")
#pragma pop_macro("HWY_FULL")
#pragma pop_macro("HWY_HIGHWAY_INCLUDED")

#ifdef PLEAT_HIGHWAY_IN_USE
#undef PLEAT_HIGHWAY_IN_USE
#include <pleat/kernel/flip_toggle.inl>
#endif
#include <pleat/kernel/end_passes.inl>

namespace pleat::detail {
#if PLEAT_DYNAMIC_DISPATCH
namespace PLEAT_NAMESPACE_OF(baseline) {
namespace hn = hwy::pleat_baseline;
}
namespace PLEAT_NAMESPACE_OF(avx2) {
namespace hn = hwy::pleat_avx2;
}
namespace PLEAT_NAMESPACE_OF(avx512) {
namespace hn = hwy::pleat_avx512;
}
#else
namespace PLEAT_NAMESPACE_OF(fixed_target) {
namespace hn = hwy::pleat_baseline;
}
#endif
}  // namespace pleat::detail

#endif

#include <pleat/core/end_strict.inl>

namespace pleat::detail {
#if !PLEAT_DYNAMIC_DISPATCH
namespace baseline = PLEAT_NAMESPACE_OF(fixed_target);
namespace avx2 = baseline;
namespace avx512 = baseline;
#elif PLEAT_LAX_MATHS
namespace baseline = lax_baseline;
namespace avx2 = lax_avx2;
namespace avx512 = lax_avx512;
#endif
}  // namespace pleat::detail
