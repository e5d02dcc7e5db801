// Undoes `begin_passes.inl`.

#undef HWY_TARGET_STR_PCLMUL_AES
#pragma pop_macro("HWY_DISABLE_PCLMUL_AES")
#pragma pop_macro("HWY_TARGET")
#include <pleat/kernel/set_target_macros.inl>
