// One pass of `each_target.inl`.

#include <pleat/kernel/set_target_macros.inl>
// Highway's pragmas nest within these.
#include <pleat/core/begin_strict.inl>
HWY_BEFORE_NAMESPACE();
HWY_DIAGNOSTICS(push)
#if HWY_COMPILER_GCC_ACTUAL
// GCC 12 warns of the vectors that its own AVX-512 intrinsics leave undefined on purpose.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include PLEAT_PER_TARGET_FILE
HWY_DIAGNOSTICS(pop)
HWY_AFTER_NAMESPACE();
#include <pleat/core/end_strict.inl>
#undef PLEAT_TARGET
