#pragma once

// Planning at compile time, for a small formula whose extents and strides are all constants.

#include <pleat/constants/pinned.hpp>
#include <pleat/geometry/loop_order.hpp>

namespace pleat::detail {

/// Beyond about this many operations, wider vectors and threads repay a plan made at run time.
inline constexpr Index most_inlined_work = 2048;

template <class Reads>
inline constexpr Index work_of_stages = 0;
template <class... Operands>
inline constexpr Index work_of_stages<hana::basic_tuple<Operands...>> = (Operands::work + ... + 0);

/// The operations that it takes to compute a formula at `extents`, or more than the most.
template <class F>
constexpr Index constant_work(Extents extents) {
  if constexpr (are_pinned<typename F::Reads>) {
    Index work = Index{F::Term::size} + 1;
    for (const Index extent : extents) {
      if (extent < 1 || extent > most_inlined_work || work > most_inlined_work) return max_index;
      work *= extent;
    }
    return work + work_of_stages<typename F::Reads>;
  } else {
    return max_index;
  }
}

/// A formula whose values the caller's own code can compute, on its stack.
template <class F>
concept Small = PinnedFormula<F> && constant_work<F>(extents_of<F>) <= most_inlined_work;

/// `formula`, or its fold with `Fn` over `Axes` to `Sizes`, as an operand that stays in the type.
template <class Tally, class Fn, AxisSet Axes, auto Sizes, Small F>
auto nested(F formula) {
  using Store = Nested<F, Fn, Axes, Sizes, constant_work<F>(extents_of<F>)>;
  return read_of<ValueOf<F>, Facts<Sizes>, Tally>(
      Sizes, Pinned<Store, row_major_layout(Sizes)>{Store(std::move(formula))});
}

template <std::size_t N, std::size_t Arrays>
struct ConstantNest {
  struct Loop {
    Index extent = 1;
    std::array<Index, Arrays> stride{};
  };

  std::array<Loop, N + 1> loops{};
  std::size_t depth = 0;
  std::size_t outputs = 0;
};

/// The nest that reads `Operands` at `extents`, into dense memory with `strides`. An axis whose
/// stride is 0 is folded.
template <std::size_t N, class... Operands>
constexpr auto constant_nest(std::type_identity<hana::basic_tuple<Operands...>> /*operands*/,
                             const Shape<N>& extents, const Shape<N>& strides) {
  constexpr std::size_t arrays = sizeof...(Operands) + 1;
  ConstantNest<N, arrays> nest;
  bool has_output = false;
  for (std::size_t axis = 0; axis != N; ++axis) {
    if (extents[axis] == 1) continue;
    auto& loop = nest.loops[nest.depth++];
    loop = {extents[axis],
            {strides[axis], broadcast_layout(Operands::layout, extents).strides[axis]...}};
    has_output = has_output || !is_tap(loop);
  }
  if (!has_output) nest.loops[nest.depth++] = {1, {1}};
  const auto loops = std::span(nest.loops.data(), nest.depth);
  order_loops(loops, arrays);
  nest.depth = merge_loops(loops, arrays);
  while (nest.outputs != nest.depth && !is_tap(nest.loops[nest.outputs])) ++nest.outputs;
  return spelled_out(nest);
}

template <class F, auto Sizes, auto Strides>
inline constexpr auto nest_of =
    constant_nest(std::type_identity<typename F::Reads>{}, Sizes, Strides);

/// Whether an assignment of `F` to this layout is planned at compile time.
template <auto Layout, class F>
constexpr bool inlines_at() {
  if constexpr (Layout.has_strides) {
    return all_known(extents_of<F>) && constant_work<F>(Layout.extents) <= most_inlined_work &&
           is_free_of_overlap(Layout);
  } else {
    return false;
  }
}

}  // namespace pleat::detail
