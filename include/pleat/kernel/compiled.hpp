#pragma once

// Turns a term into Highway loops for every target.

#include <cstring>
#include <pleat/kernel/abi.hpp>
#include <pleat/kernel/scalar.hpp>
#include <pleat/kernel/term.hpp>
#include <tuple>

#define PLEAT_PER_TARGET_FILE <pleat/kernel/target_code.inl>
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {

template <class Fn>
inline constexpr FoldKind fold_kind = std::is_void_v<Fn>               ? FoldKind::none
                                      : std::same_as<Fn, fn::Add>      ? FoldKind::sum
                                      : std::same_as<Fn, fn::Multiply> ? FoldKind::product
                                      : std::same_as<Fn, fn::Maximum>  ? FoldKind::maximum
                                                                       : FoldKind::minimum;

/// The kernel of a numbered term. It can also fold with `Fn`, unless that is `void`.
template <class Term, class Fn = void>
inline constexpr Kernel kernel_of{.loops = {baseline::loops_for<Term, Fn>,
                                            avx2::loops_for<Term, Fn>, avx512::loops_for<Term, Fn>},
                                  .result_bytes = bytes_of<typename Term::value_type>,
                                  .scalar_function = Term::scalar_function,
                                  .tokens = tokens_of<Term>.data(),
                                  .fold = fold_kind<Fn>,
                                  .cost = Term::cost,
                                  .operands = std::popcount(Term::reads) - Term::seams};

/// The best target that the compiler's flags allow, whose code can be inlined anywhere.
#if PLEAT_DYNAMIC_DISPATCH && HWY_STATIC_TARGET <= HWY_AVX3
namespace inlined = avx512;
#elif PLEAT_DYNAMIC_DISPATCH && HWY_STATIC_TARGET == HWY_AVX2
namespace inlined = avx2;
#else
namespace inlined = baseline;
#endif

}  // namespace pleat::detail
