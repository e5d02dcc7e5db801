// Sets Highway's macros for passes over pleat's own targets. `end_passes.inl` undoes it.

#pragma push_macro("HWY_TARGET")
#pragma push_macro("HWY_DISABLE_PCLMUL_AES")

// Code inlines only into a caller that has all its features, and -march=x86-64-v3 lacks these two.
#if defined(__AVX2__) && !(defined(__AES__) && defined(__PCLMUL__))
#undef HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_PCLMUL_AES
#undef HWY_TARGET_STR_PCLMUL_AES
#endif
