#pragma once

// Planning at compile time, for a small tree whose extents and strides are all constants.

#include <pleat/expr/known_extents.hpp>
#include <pleat/plan/fuse.hpp>
#include <pleat/plan/loop_order.hpp>

namespace pleat::detail {

/// Beyond about this many operations, wider vectors and threads repay a plan made at run time.
inline constexpr Index most_inlined_work = 2048;

/// Where a kernel reads one operand, in elements.
template <std::size_t N>
struct ConstantRead {
  Index offset = 0;
  Shape<N> strides{};
};

/// The reads of a tree, in the order of its operands.
template <std::size_t N, std::size_t Count>
struct ConstantReads {
  bool complete = false;
  std::array<ConstantRead<N>, Count> reads{};
  /// The operations that the stages among them take.
  Index work = 0;
};

template <class Tree>
using ReadsOf = ConstantReads<Tree::rank, TermOf<Tree>::operands>;

template <class Tree>
constexpr ReadsOf<Tree> find_reads();

template <class Tree>
inline constexpr ReadsOf<Tree> constant_reads = find_reads<Tree>();

/// The operations that it takes to compute a tree at `extents`, or more than the most.
template <class Tree>
constexpr Index constant_work(Extents extents) {
  Index work = Index{TermOf<Tree>::size} + 1;
  for (const Index extent : extents) {
    if (extent < 1 || extent > most_inlined_work || work > most_inlined_work)
      return 2 * most_inlined_work;
    work *= extent;
  }
  return constant_reads<Tree>.complete ? work + constant_reads<Tree>.work : 2 * most_inlined_work;
}

/// Reads of a tree as it is broadcast to rank `N`, appended at `next`.
template <class Tree, std::size_t N>
constexpr void append_broadcast(ConstantRead<N>*& next) {
  for (const auto& read : constant_reads<Tree>.reads) {
    next->offset = read.offset;
    for (std::size_t axis = 0; axis != Tree::rank; ++axis) {
      next->strides[N - Tree::rank + axis] = tree_extents<Tree>[axis] == 1 ? 0 : read.strides[axis];
    }
    ++next;
  }
}

template <class Tree, class... Inputs>
constexpr ReadsOf<Tree> pointwise_reads(std::type_identity<hana::basic_tuple<Inputs...>>) {
  ReadsOf<Tree> all{
      (constant_reads<Inputs>.complete && ...), {}, (constant_reads<Inputs>.work + ...)};
  ConstantRead<Tree::rank>* next = all.reads.data();
  (append_broadcast<Inputs>(next), ...);
  return all;
}

/// `move(from, to)` sets one read, and returns whether it could.
template <class Tree, class Input, class Move>
constexpr ReadsOf<Tree> moved_reads(Move move) {
  constexpr auto& input = constant_reads<Input>;
  ReadsOf<Tree> all{input.complete, {}, input.work};
  for (std::size_t k = 0; k != all.reads.size() && all.complete; ++k)
    all.complete = move(input.reads[k], all.reads[k]);
  return all;
}

template <class Tree>
constexpr ReadsOf<Tree> fixed_reads() {
  using Input = InputOf<Tree>;
  constexpr auto& layout = PrimitiveOf<Tree>::facts;
  if constexpr (layout.has_strides) {
    return {true, {{{0, layout.strides}}}};
  } else if constexpr (requires { requires std::same_as<PrimitiveOf<Input>, op::Reshape>; }) {
    return moved_reads<Tree, InputOf<Input>>([](const auto& from, auto& to) {
      constexpr auto& before = tree_extents<InputOf<Input>>;
      const auto after = viewed_layout(
          KnownLayout<before.size()>{before, from.strides, all_known(before)}, tree_extents<Tree>);
      to = {from.offset, after.strides};
      return after.has_strides;
    });
  } else {
    return constant_reads<Input>;
  }
}

template <class Tree>
constexpr ReadsOf<Tree> find_reads() {
  if constexpr (ConstantNode<Tree> || (is_strided<Tree> && Tree::rank == 0)) {
    return {true};
  } else if constexpr (!TreeNode<Tree>) {
    if constexpr (WithFacts<Tree>) return {true, {{{0, Tree::facts.strides}}}};
    return {};
  } else if constexpr (MarkerNode<Tree> && WithFacts<PrimitiveOf<Tree>>) {
    return fixed_reads<Tree>();
  } else if constexpr (PointwiseNode<Tree> || MarkerNode<Tree>) {
    return pointwise_reads<Tree>(std::type_identity<decltype(Tree::children)>{});
  } else if constexpr (MoveNode<Tree> && WithFacts<PrimitiveOf<Tree>>) {
    return moved_reads<Tree, InputOf<Tree>>([](const auto& from, auto& to) {
      constexpr auto& move = PrimitiveOf<Tree>::facts;
      to.offset = from.offset + move_strides(move.source, from.strides, to.strides);
      return move.has_origins && all_known(move.extents);
    });
  } else if constexpr (WithFacts<PrimitiveOf<Tree>> || std::same_as<PrimitiveOf<Tree>, op::Share>) {
    // A stage is computed first, on the stack.
    const Index work = constant_work<InputOf<Tree>>(tree_extents<InputOf<Tree>>);
    if (work > most_inlined_work) return {};
    return {true, {{{0, row_major_strides(tree_extents<Tree>)}}}, work};
  } else {
    return {};
  }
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
  /// Of each operand.
  std::array<Index, Arrays - 1> offsets{};
};

/// The nest that computes `Tree` at `extents`, into dense memory with `strides`. An axis whose
/// stride is 0 is folded.
template <class Tree, std::size_t N>
constexpr auto constant_nest(const Shape<N>& extents, const Shape<N>& strides) {
  constexpr std::size_t count = TermOf<Tree>::operands;
  std::array<ConstantRead<N>, count> reads{};
  ConstantRead<N>* next = reads.data();
  append_broadcast<Tree>(next);

  ConstantNest<N, count + 1> nest;
  for (std::size_t k = 0; k != count; ++k) nest.offsets[k] = reads[k].offset;
  bool has_output = false;
  for (std::size_t axis = 0; axis != N; ++axis) {
    if (extents[axis] == 1) continue;
    auto& loop = nest.loops[nest.depth++];
    loop = {extents[axis], {strides[axis]}};
    for (std::size_t k = 0; k != count; ++k) loop.stride[k + 1] = reads[k].strides[axis];
    has_output = has_output || !is_tap(loop);
  }
  if (!has_output) nest.loops[nest.depth++] = {1, {1}};
  const auto loops = std::span(nest.loops.data(), nest.depth);
  order_loops(loops, count + 1);
  nest.depth = merge_loops(loops, count + 1);
  while (nest.outputs != nest.depth && !is_tap(nest.loops[nest.outputs])) ++nest.outputs;
  return nest;
}

/// A sufficient test: each axis steps over all that the shorter steps reach.
template <std::size_t N>
constexpr bool is_free_of_overlap(const KnownLayout<N>& layout) {
  for (std::size_t axis = 0; axis != N; ++axis) {
    Index reach = 0;
    for (std::size_t other = 0; other != N; ++other) {
      if (other != axis && magnitude(layout.strides[other]) <= magnitude(layout.strides[axis]))
        reach += magnitude(layout.strides[other]) * (layout.extents[other] - 1);
    }
    if (layout.extents[axis] > 1 && magnitude(layout.strides[axis]) <= reach) return false;
  }
  return true;
}

/// Whether an assignment of `Tree` to this layout is planned at compile time.
template <auto Layout, class Tree>
constexpr bool inlines_at() {
  if constexpr (Layout.has_strides) {
    return all_known(tree_extents<Tree>) &&
           constant_work<Tree>(Layout.extents) <= most_inlined_work && is_free_of_overlap(Layout);
  } else {
    return false;
  }
}

template <class Tree>
constexpr bool inlines_when_dense() {
  if constexpr (Tree::has_facts) {
    return inlines_at<row_major_layout(tree_extents<Tree>), Tree>();
  } else {
    return false;
  }
}

}  // namespace pleat::detail
