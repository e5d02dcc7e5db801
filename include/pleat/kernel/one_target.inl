// One pass of `each_target.inl`.

#include <pleat/kernel/set_target_macros.inl>
HWY_BEFORE_NAMESPACE();
#include PLEAT_PER_TARGET_FILE
HWY_AFTER_NAMESPACE();
#undef PLEAT_TARGET
