// Undoes `begin_strict.inl`.

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#pragma float_control(pop)
#elif PLEAT_LAX_MATHS && !defined(__clang__)
#pragma GCC pop_options
#endif
