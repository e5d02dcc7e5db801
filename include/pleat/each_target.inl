// Reads the file that `PLEAT_PER_TARGET_FILE` names once for each Highway target, with
// `PLEAT_TARGET` as the name of that target's namespace in `pleat::simd`. Include pleat first.

#include <pleat/kernel/each_target.inl>
