#pragma once

// Running a nest that was planned at compile time.

#include <pleat/constants/nest.hpp>
#include <pleat/core/deferred.hpp>
#include <pleat/run/assign.hpp>

namespace pleat::detail {

template <class F>
using EachOperand = std::make_index_sequence<F::Term::operands>;

// Inlining is forced, as the copies that a formula holds vanish only once all of it is in the
// caller.
template <auto Nest, class Fn, class F, std::size_t... Ks>
[[gnu::always_inline]] inline void run_nest(const F& formula, ValueOf<F>* out,
                                            std::index_sequence<Ks...> each);

/// A pointer to memory, or an array of the values of a stage.
template <class Store>
[[gnu::always_inline]] inline auto values_of(const Store& store) {
  return store.first();
}

template <class F, class Fn, AxisSet Axes, auto Sizes, Index Work, auto... Steps>
[[gnu::always_inline]] inline auto values_of(
    const Nested<F, Fn, Axes, Sizes, Work, Steps...>& stage) {
  std::array<ValueOf<F>, static_cast<std::size_t>(volume(Sizes))> values;
  detail::run_nest<nest_of<F, extents_of<F>, spelled_out(folded_strides(extents_of<F>, Axes))>, Fn>(
      stage.input, values.data(), EachOperand<F>{});
  return values;
}

template <auto Nest, class Fn, Index... Offsets, class F, class... Values>
[[gnu::always_inline]] inline void run_on(const F& formula, ValueOf<F>* out,
                                          const Values&... values) {
  inlined::ConstantLoops<Nest, Fn, Numbered<TermOf<F>>>::run_all(
      {{reinterpret_cast<const std::byte*>(&values[0] + Offsets)...}, formula.scalars.bytes.data()},
      out);
}

template <auto Nest, class Fn, class F, std::size_t... Ks>
[[gnu::always_inline]] inline void run_nest(const F& formula, ValueOf<F>* out,
                                            std::index_sequence<Ks...> /*each*/) {
  detail::run_on<Nest, Fn,
                 std::remove_cvref_t<decltype(hana::at_c<Ks>(formula.operands))>::offset...>(
      formula, out, detail::values_of(hana::at_c<Ks>(formula.operands).store)...);
}

/// Results go first to the stack, in the destination's order, so no overlap can matter.
template <auto Layout>
inline constexpr auto stack_strides = [] {
  auto strides = Layout.strides;
  for (Index& stride : strides) stride = magnitude(stride);
  return spelled_out(infer_dense_strides(Layout.extents, strides));
}();

template <auto Layout, std::size_t Axis = 0, class T>
void copy_from_stack(const T* from, T* to) {
  if constexpr (Axis == Layout.extents.size()) {
    *to = *from;
  } else {
    constexpr Index extent = Layout.extents[Axis];
#pragma GCC unroll 4
    for (Index i = 0; i != extent; ++i)
      copy_from_stack<Layout, Axis + 1>(from + i * stack_strides<Layout>[Axis],
                                        to + i * Layout.strides[Axis]);
  }
}

template <auto Layout, class F>
[[gnu::always_inline]] inline void assign_inlined(ValueOf<F>* destination, const F& formula) {
  std::array<ValueOf<F>, static_cast<std::size_t>(volume(Layout.extents))> results;
  detail::run_nest<nest_of<F, Layout.extents, stack_strides<Layout>>, void>(formula, results.data(),
                                                                            EachOperand<F>{});
  if constexpr (stack_strides<Layout> == Layout.strides) {
    copy_small<ValueOf<F>, results.size()>(destination, results.data());
  } else {
    copy_from_stack<Layout>(results.data(), destination);
  }
}

template <auto Layout, class F>
Explanation explain_inlined() {
  constexpr auto& nest = nest_of<F, Layout.extents, stack_strides<Layout>>;
  using Term = Numbered<TermOf<F>>;
  using Code = inlined::ConstantLoops<nest, void, Term>;
  Deferred<std::vector<Index>, F> loops;
  for (const auto& loop : std::span(nest.loops.data(), nest.depth)) {
    loops.push_back(loop.extent);
    for (const Index stride : loop.stride) loops.push_back(stride);
  }
  return explain_constant_nest({.loops = loops,
                                .operands = Term::operands,
                                .tokens = tokens_of<Term>.data(),
                                .scalar_function = Term::scalar_function,
                                .element_bytes = bytes_of<ValueOf<F>>,
                                .lanes = Code::lanes,
                                .target = Code::target,
                                .has_stages = work_of_stages<typename F::Reads> != 0});
}

}  // namespace pleat::detail
