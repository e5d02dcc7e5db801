#pragma once

// From a numbered term to its `Arithmetic`: the kernel, and the kernels of its derivatives.

#include <pleat/graph/gradient.hpp>
#include <pleat/kernel/compiled.hpp>
#include <pleat/plan/differentiate.hpp>
#include <pleat/plan/mark_seams.hpp>

namespace pleat::detail {

/// The derivatives that are wanted: up to `Order`, by the operands whose bits `By` has.
template <int Order, std::uint32_t By>
struct Derivatives {
  static constexpr int order = Order;
  static constexpr std::uint32_t by = By;
};

using NoDerivatives = Derivatives<0, 0>;

template <class Term, class Wanted>
Handle pull(const Handle& map, const Handle& cotangent, std::size_t input);

template <class Term, class Fn = void>
constexpr const Kernel* kernel_for();

template <class Term>
inline constexpr char type_tag = 0;

template <class Sub>
constexpr Seam seam_of() {
  using Plain = typename Sub::Plain;
  const Kernel* alone = nullptr;
  if constexpr (may_repay_stage<Plain>) alone = kernel_for<Planned<Plain>>();
  return {alone,           &type_tag<Plain>,       Sub::first_operand,
          Plain::operands, Sub::first_scalar_byte, Plain::scalar_bytes,
          Sub::seams - 1};
}

template <class Term>
inline constexpr auto seams_of = []<std::size_t... Is>(std::index_sequence<Is...>) {
  return std::array{seam_of<typename InSlot<Term::operands + Is, Term>::type>()...};
}(std::make_index_sequence<Term::seams>{});

template <class Term>
inline constexpr Kernel seamed_kernel = [] {
  Kernel kernel = kernel_of<Term>;
  kernel.seams = seams_of<Term>;
  return kernel;
}();

template <class Term, class Fn>
constexpr const Kernel* kernel_for() {
  if constexpr (is_read<Term>) {
    return nullptr;
  } else if constexpr (Term::seams != 0) {
    return &seamed_kernel<Term>;
  } else {
    return &kernel_of<Term, Fn>;
  }
}

template <class Term, class Wanted, class Fn, class WithSeams>
inline constexpr Arithmetic compiled_arithmetic = [] {
  Arithmetic arithmetic{kernel_for<WithSeams, Fn>(), element_type<typename Term::value_type>};
  if constexpr (!is_read<Term> && Wanted::order > 0 && Inexact<typename Term::value_type>)
    arithmetic.pull = &pull<Term, Wanted>;
  return arithmetic;
}();

/// Of a numbered term. Its kernel can also fold with `Fn`, if that is not `void` and it is short.
template <class Term, class Wanted = NoDerivatives, class Fn = void, class WithSeams = Term>
inline constexpr const Arithmetic* arithmetic_of = [] {
  constexpr bool maps_or_sums = OneOf<Fn, void, fn::Add>;
  if constexpr (maps_or_sums && std::same_as<Term, Product<float>>) {
    return &float_product;
  } else if constexpr (maps_or_sums && std::same_as<Term, Product<double>>) {
    return &double_product;
  } else {
    constexpr bool folds = is_short<Term> && WithSeams::seams == 0;
    return &compiled_arithmetic<Term, Wanted, std::conditional_t<folds, Fn, void>, WithSeams>;
  }
}();

/// The same for the term of a formula.
template <class Term, class Wanted = NoDerivatives, class Fn = void>
inline constexpr const Arithmetic* planned_arithmetic =
    arithmetic_of<Numbered<Term>, Wanted, Fn, Planned<Term>>;

/// The bits of `set` at the places that `kept` has, moved together.
constexpr std::uint32_t gather_bits(std::uint32_t set, std::uint32_t kept) {
  std::uint32_t result = 0;
  for (std::uint32_t next = 1; kept != 0; kept &= kept - 1, next *= 2) {
    if ((set & kept & ~(kept - 1)) != 0) result |= next;
  }
  return result;
}

template <class Cotangent, class Wanted>
constexpr Partial compiled_partial() {
  if constexpr (std::same_as<Cotangent, symbolic::Zero>) {
    return {Partial::Kind::zero};
  } else if constexpr (std::same_as<Cotangent, symbolic::Missing>) {
    return {Partial::Kind::missing};
  } else {
    constexpr auto reads = static_cast<std::uint32_t>(Cotangent::reads);
    constexpr std::uint32_t by = ((Wanted::by + 1) << added_by_derivative) - 1;
    using Further = std::conditional_t<Wanted::order == 1, NoDerivatives,
                                       Derivatives<Wanted::order - 1, gather_bits(by, reads)>>;
    using Term = typename Renumber<CloseGaps<reads>, Cotangent>::type;
    return {Partial::Kind::compiled, arithmetic_of<Term, Further>, reads};
  }
}

template <class Term, class Wanted, std::size_t I>
constexpr Partial partial_of() {
  if constexpr (((Wanted::by >> I) & 1U) == 0) {
    return {Partial::Kind::missing};
  } else {
    return compiled_partial<CotangentOf<I, Term>, Wanted>();
  }
}

template <class Term, class Wanted, std::size_t... Is>
Handle pull_each(const Handle& map, const Handle& cotangent, std::size_t input,
                 std::index_sequence<Is...> /*operands*/) {
  static constexpr std::array<Partial, sizeof...(Is)> partials{partial_of<Term, Wanted, Is>()...};
  return pull_partial(partials[input], map, cotangent);
}

template <class Term, class Wanted>
Handle pull(const Handle& map, const Handle& cotangent, std::size_t input) {
  return pull_each<Term, Wanted>(map, cotangent, input,
                                 std::make_index_sequence<std::popcount(Term::reads)>{});
}

}  // namespace pleat::detail
