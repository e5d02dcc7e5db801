// Everything that `compiled.hpp` builds for each target, in the order of use.

// clang-format off
#include <pleat/kernel/lanes.inl>
#include <pleat/kernel/convert.inl>
#include <pleat/kernel/arithmetic.inl>
#include <pleat/kernel/maths.inl>
#include <pleat/kernel/power.inl>
#include <pleat/kernel/complex.inl>
#include <pleat/kernel/elementary.inl>
#include <pleat/kernel/selections.inl>
#include <pleat/kernel/evaluate.inl>
#include <pleat/kernel/map_loop.inl>
#include <pleat/kernel/fold_loop.inl>
#include <pleat/kernel/constant_loops.inl>
// clang-format on
