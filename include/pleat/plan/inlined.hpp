#pragma once

// Running a nest that was planned at compile time.

#include <pleat/kernel/compiled.hpp>
#include <pleat/plan/constant_nest.hpp>
#include <pleat/plan/run.hpp>

namespace pleat::detail {

template <auto Nest, class Fn, class Tree,
          class Leaves = decltype(push_moves(std::declval<const Tree&>(), Moves<0>{}))>
struct LoopsOfNest;
template <auto Nest, class Fn, class Tree, class... Leaves>
struct LoopsOfNest<Nest, Fn, Tree, hana::basic_tuple<Leaves...>>
    : inlined::ConstantLoops<Nest, Fn, TermOf<Tree>, ValueOf<typename Leaves::Tree>...> {};

template <class Tree>
using EachOperand = std::make_index_sequence<TermOf<Tree>::operands>;

// Inlining is forced, as the copies that a tree holds vanish only once all of it is in the caller.
template <auto Nest, class Fn, class Tree, std::size_t... Ks>
[[gnu::always_inline]] inline void run_nest(const Tree& tree, ValueOf<Tree>* out,
                                            std::index_sequence<Ks...> each);

/// A pointer to the memory of a leaf, or an array of the values of a stage.
template <class Leaf>
[[gnu::always_inline]] inline auto values_of(const Leaf& leaf) {
  if constexpr (is_strided<Leaf>) {
    return leaf.data;
  } else if constexpr (!TreeNode<Leaf>) {
    return leaf.values.data();
  } else {
    using Input = InputOf<Leaf>;
    constexpr auto& extents = tree_extents<Input>;
    std::array<ValueOf<Leaf>, static_cast<std::size_t>(volume(tree_extents<Leaf>))> values;
    if constexpr (WithFacts<PrimitiveOf<Leaf>>) {
      constexpr auto strides = folded_strides(extents, PrimitiveOf<Leaf>::facts.axes);
      run_nest<constant_nest<Input>(extents, strides), typename PrimitiveOf<Leaf>::Fn>(
          input_of(leaf), values.data(), EachOperand<Input>{});
    } else {
      run_nest<constant_nest<Input>(extents, row_major_strides(extents)), void>(
          input_of(leaf), values.data(), EachOperand<Input>{});
    }
    return values;
  }
}

template <auto Nest, class Fn, class Tree, std::size_t... Ks, class... Values>
[[gnu::always_inline]] inline void run_on(const Tree& tree, ValueOf<Tree>* out,
                                          std::index_sequence<Ks...>, const Values&... values) {
  LoopsOfNest<Nest, Fn, Tree>::run_all(
      number_operands<0>(tree),
      {{reinterpret_cast<const std::byte*>(&values[0] + Nest.offsets[Ks])...}}, out);
}

template <auto Nest, class Fn, class Tree, std::size_t... Ks>
[[gnu::always_inline]] inline void run_nest(const Tree& tree, ValueOf<Tree>* out,
                                            std::index_sequence<Ks...> each) {
  [[maybe_unused]] const auto leaves = push_moves(tree, Moves<0>{});
  run_on<Nest, Fn>(tree, out, each, values_of(*hana::at_c<Ks>(leaves).leaf)...);
}

/// Results go first to the stack, in the destination's order, so no overlap can matter.
template <auto Layout>
inline constexpr auto stack_strides = [] {
  auto strides = Layout.strides;
  for (Index& stride : strides) stride = magnitude(stride);
  return infer_dense_strides(Layout.extents, strides);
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

template <auto Layout, class Tree>
[[gnu::always_inline]] inline void assign_inlined(ValueOf<Tree>* destination, const Tree& tree) {
  std::array<ValueOf<Tree>, static_cast<std::size_t>(volume(Layout.extents))> results;
  run_nest<constant_nest<Tree>(Layout.extents, stack_strides<Layout>), void>(tree, results.data(),
                                                                             EachOperand<Tree>{});
  if constexpr (stack_strides<Layout> == Layout.strides) {
    copy_small<ValueOf<Tree>, results.size()>(destination, results.data());
  } else {
    copy_from_stack<Layout>(results.data(), destination);
  }
}

template <auto Layout, class Tree>
Explanation explain_inlined() {
  constexpr auto nest = constant_nest<Tree>(Layout.extents, stack_strides<Layout>);
  using Code = LoopsOfNest<nest, void, Tree>;
  std::vector<Index> loops;
  for (const auto& loop : std::span(nest.loops.data(), nest.depth)) {
    loops.push_back(loop.extent);
    for (const Index stride : loop.stride) loops.push_back(stride);
  }
  return explain_constant_nest({.loops = loops,
                                .operands = TermOf<Tree>::operands,
                                .formula = formula_of<TermOf<Tree>>.data(),
                                .scalar_function = TermOf<Tree>::scalar_function,
                                .element_bytes = bytes_of<ValueOf<Tree>>,
                                .lanes = Code::lanes,
                                .target = Code::target,
                                .has_stages = constant_reads<Tree>.work != 0});
}

}  // namespace pleat::detail
