#pragma once

// Turns a term into Highway loops for every target.

#include <algorithm>
#include <cstring>
#include <pleat/kernel/abi.hpp>
#include <pleat/kernel/scalar.hpp>
#include <pleat/kernel/term.hpp>

#define PLEAT_PER_TARGET_FILE <pleat/kernel/target_code.inl>
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {

/// `Taps` is the number that its fold is expected to have, or `dynamic`.
template <class Term, class Fn, Index Taps, class... Operands>
inline constexpr Kernel kernel_with_taps{.loops = {baseline::loops_for<Term, Fn, Taps, Operands...>,
                                                   avx2::loops_for<Term, Fn, Taps, Operands...>,
                                                   avx512::loops_for<Term, Fn, Taps, Operands...>},
                                         .result_bytes = bytes_of<typename Term::value_type>,
                                         .scalar_function = Term::scalar_function,
                                         .formula = formula_of<Term>.data()};

template <class Term, class Fn, class... Operands>
inline constexpr const Kernel& compiled_kernel = kernel_with_taps<Term, Fn, dynamic, Operands...>;

/// The best target that the compiler's flags allow, whose code can be inlined anywhere.
#if PLEAT_DYNAMIC_DISPATCH && HWY_STATIC_TARGET <= HWY_AVX3
namespace inlined = avx512;
#elif PLEAT_DYNAMIC_DISPATCH && HWY_STATIC_TARGET == HWY_AVX2
namespace inlined = avx2;
#else
namespace inlined = baseline;
#endif

}  // namespace pleat::detail
