#pragma once

// Turns a term into Highway loops for every target.

#include <cstring>
#include <pleat/kernel/abi.hpp>
#include <pleat/kernel/complex_elementary.hpp>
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

#if PLEAT_LAX_MATHS
/// Its address is null unless another file defines it.
template <class Term, class Fn>
[[gnu::weak]] extern const LoopTable strict_loops;

template <class Term, class Fn>
inline constexpr LoopTable lax_loops{baseline::loops_for<Term, Fn>, avx2::loops_for<Term, Fn>,
                                     avx512::loops_for<Term, Fn>};

HWY_DIAGNOSTICS(push)
#if HWY_COMPILER_CLANG
#pragma clang diagnostic ignored "-Wundefined-var-template"
#endif
template <class Term, class Fn>
constexpr LoopsByLevel loops_of() {
  // No other file can name the type of a lambda.
  if constexpr (Term::has_user_code) {
    return {.lax = &lax_loops<Term, Fn>};
  } else {
    return {.strict = &strict_loops<Term, Fn>, .lax = &lax_loops<Term, Fn>};
  }
}
HWY_DIAGNOSTICS(pop)
#else
template <class Term, class Fn>
inline constexpr LoopTable strict_loops{baseline::loops_for<Term, Fn>, avx2::loops_for<Term, Fn>,
                                        avx512::loops_for<Term, Fn>};

template <class Term, class Fn>
constexpr LoopsByLevel loops_of() {
  return {.strict = &strict_loops<Term, Fn>};
}
#endif

/// The kernel of a numbered term. It can also fold with `Fn`, unless that is `void`.
template <class Term, class Fn = void>
inline constexpr Kernel kernel_of{.loops = loops_of<Term, Fn>(),
                                  .result_bytes = bytes_of<typename Term::value_type>,
                                  .scalar_function = Term::scalar_function,
                                  .tokens = tokens_of<Term>.data(),
                                  .fold = fold_kind<Fn>,
                                  .cost = Term::cost,
                                  .operands = std::popcount(Term::reads) - Term::seams};

/// The best target that the compiler's flags allow, whose code can be inlined anywhere.
#if !defined(__AVX2__) || !defined(__FMA__) || !defined(__F16C__) || !defined(__BMI__) || \
    !defined(__BMI2__)
namespace inlined = baseline;
#elif defined(__AVX512VL__) && defined(__AVX512DQ__) && defined(__AVX512BW__) && \
    defined(__AVX512CD__)
namespace inlined = avx512;
#else
namespace inlined = avx2;
#endif

}  // namespace pleat::detail
