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

template <class Term, class Fn, class... Operands>
inline constexpr Kernel compiled_kernel{
    .loops = {baseline::loops_for<Term, Fn, Operands...>, avx2::loops_for<Term, Fn, Operands...>,
              avx512::loops_for<Term, Fn, Operands...>},
    .result_bytes = bytes_of<typename Term::value_type>,
    .scalar_function = Term::scalar_function};

}  // namespace pleat::detail
