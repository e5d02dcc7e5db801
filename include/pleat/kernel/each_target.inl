// Compiles the file that `PLEAT_PER_TARGET_FILE` names once for each target. That file includes no
// guarded header, and puts its code in the namespace `pleat::detail::PLEAT_TARGET`.

#include <pleat/kernel/highway.hpp>

#if PLEAT_DYNAMIC_DISPATCH

#pragma push_macro("HWY_TARGET")

#undef HWY_TARGET
#define HWY_TARGET PLEAT_BASELINE_TARGET
#define PLEAT_TARGET baseline
#include <pleat/kernel/one_target.inl>

#undef HWY_TARGET
#define HWY_TARGET HWY_AVX2
#define PLEAT_TARGET avx2
#include <pleat/kernel/one_target.inl>

#undef HWY_TARGET
#define HWY_TARGET HWY_AVX3
#define PLEAT_TARGET avx512
#include <pleat/kernel/one_target.inl>

#pragma pop_macro("HWY_TARGET")
#include <pleat/kernel/set_target_macros.inl>

#else

#define PLEAT_TARGET fixed_target
#include <pleat/kernel/one_target.inl>

#endif

#undef PLEAT_PER_TARGET_FILE
