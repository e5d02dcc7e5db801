// Compiles the file that `PLEAT_PER_TARGET_FILE` names once for each target. That file includes no
// guarded header, and puts its code in the namespace `pleat::detail::PLEAT_TARGET`.

#include <pleat/kernel/highway.hpp>

#if PLEAT_DYNAMIC_DISPATCH

#include <pleat/kernel/begin_passes.inl>

#undef HWY_TARGET
#define HWY_TARGET PLEAT_BASELINE_TARGET
#define PLEAT_TARGET PLEAT_NAMESPACE_OF(baseline)
#include <pleat/kernel/one_target.inl>

#undef HWY_TARGET
#define HWY_TARGET HWY_AVX2
#define PLEAT_TARGET PLEAT_NAMESPACE_OF(avx2)
#include <pleat/kernel/one_target.inl>

#undef HWY_TARGET
#define HWY_TARGET HWY_AVX3
#define PLEAT_TARGET PLEAT_NAMESPACE_OF(avx512)
#include <pleat/kernel/one_target.inl>
// Must come last.
#include <pleat/kernel/end_passes.inl>

#elif defined(PLEAT_BASELINE_TARGET)

#include <pleat/kernel/begin_passes.inl>
#undef HWY_TARGET
#define HWY_TARGET PLEAT_BASELINE_TARGET
#define PLEAT_TARGET PLEAT_NAMESPACE_OF(fixed_target)
#include <pleat/kernel/one_target.inl>
// Must come last.
#include <pleat/kernel/end_passes.inl>

#else

#define PLEAT_TARGET PLEAT_NAMESPACE_OF(fixed_target)
#include <pleat/kernel/one_target.inl>

#endif

#undef PLEAT_PER_TARGET_FILE
