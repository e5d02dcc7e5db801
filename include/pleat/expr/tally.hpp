#pragma once

// What `static_plan` reports of the stages behind a formula, whose types are gone.

#include <cstddef>
#include <pleat/core/types.hpp>

namespace pleat::detail {

struct Counts {
  std::size_t operands = 0;
  std::size_t reductions = 0;
  std::size_t kernels = 0;
  std::size_t loop_axes = 0;

  friend constexpr Counts operator+(const Counts& a, const Counts& b) {
    return {a.operands + b.operands, a.reductions + b.reductions, a.kernels + b.kernels,
            a.loop_axes > b.loop_axes ? a.loop_axes : b.loop_axes};
  }
};

namespace types {

/// `Counts` as a type, which is quicker to compile than a template argument of class type.
template <std::size_t Operands, std::size_t Reductions, std::size_t Kernels, std::size_t LoopAxes>
struct Tally {
  static constexpr Counts counts{Operands, Reductions, Kernels, LoopAxes};
};

}  // namespace types

template <Counts C>
struct TallyFor {
  using type = Tally<C.operands, C.reductions, C.kernels, C.loop_axes>;
};

template <auto C>
using TallyOf = typename TallyFor<C>::type;

using NoOperands = Tally<0, 0, 0, 0>;
/// Memory, or a stage whose past is forgotten.
using OneOperand = Tally<1, 0, 0, 0>;

}  // namespace pleat::detail
