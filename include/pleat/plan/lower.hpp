#pragma once

// Writes a planned tree into the flat table, one kernel or stage at a time.

#include <pleat/kernel/compiled.hpp>
#include <pleat/plan/fuse.hpp>

namespace pleat::detail {

template <class E>
const Source& lower(Graph& graph, const E& node);

template <class E>
const Source& lower_erased(Graph& graph, const void* node) {
  return lower(graph, *static_cast<const E*>(node));
}

template <class T, std::size_t N>
MemoryRef memory_of(const Strided<T, N>& leaf) {
  return {leaf.data, bytes_of<T>, leaf.shape, leaf.strides.data()};
}

template <class Leaf, std::size_t Depth>
Operand operand_of(const Placed<Leaf, Depth>& placed) {
  if constexpr (is_strided<Leaf>) {
    return {nullptr, nullptr, memory_of(*placed.leaf), placed.moves};
  } else if constexpr (WithFacts<Leaf>) {
    const MemoryRef values{placed.leaf->values.data(), bytes_of<ValueOf<Leaf>>, Leaf::facts.extents,
                           Leaf::facts.strides.data()};
    return {nullptr, nullptr, values, placed.moves};
  } else {
    return {&lower_erased<Leaf>, placed.leaf, {}, placed.moves};
  }
}

/// The table of one kernel: a map, or a fold with `Fn`. It points into itself and into the tree.
template <class Fn, class Term, class Leaves, Index Taps = dynamic>
class Table;

template <class Fn, class Term, Index Taps, class... Leaves>
class Table<Fn, Term, hana::basic_tuple<Leaves...>, Taps> {
  static_assert(sizeof...(Leaves) <= max_operands, "pleat: map takes at most 16 expressions");
  using T = typename Term::value_type;

 public:
  Table(const Term& term, const hana::basic_tuple<Leaves...>& leaves, Extents sizes)
      : term_(term),
        leaves_(leaves),
        operands_(hana::unpack(leaves_, list_operands)),
        sizes_(sizes) {}
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() = default;

  Fused fused() const {
    return {kernel(), std::as_bytes(std::span(&term_, 1)), operands_, sizes_, bytes_of<T>};
  }

 private:
  static std::array<Operand, sizeof...(Leaves)> list_operands(const Leaves&... leaves) {
    return {operand_of(leaves)...};
  }

  static constexpr const Kernel* kernel() {
    if constexpr (is_read<Term> || (std::same_as<Fn, fn::Add> && std::floating_point<T> &&
                                    std::same_as<Term, Product<T>>)) {
      return nullptr;
    } else {
      return &kernel_with_taps<Term, Fn, Taps, ValueOf<typename Leaves::Tree>...>;
    }
  }

  Term term_;
  hana::basic_tuple<Leaves...> leaves_;
  std::array<Operand, sizeof...(Leaves)> operands_;
  Extents sizes_;
};

template <class Fn = void, Index Taps = dynamic, class E>
auto table_of(const E& node, Extents sizes) {
  using Leaves = decltype(push_moves(node, Moves<0>{}));
  return Table<Fn, TermOf<E>, Leaves, Taps>(number_operands<0>(node), push_moves(node, Moves<0>{}),
                                            sizes);
}

template <class E>
auto fold_table_of(const E& fold) {
  const auto& input = input_of(fold);
  if constexpr (ContractionNode<E>) {
    using Factors = decltype(split_factors(input, Moves<0>{}));
    return Table<fn::Add, Product<ValueOf<E>>, Factors>({}, split_factors(input, Moves<0>{}),
                                                        input.sizes());
  } else if constexpr (WithFacts<PrimitiveOf<E>>) {
    return table_of<typename PrimitiveOf<E>::Fn, PrimitiveOf<E>::facts.taps>(input, input.sizes());
  } else {
    return table_of<typename PrimitiveOf<E>::Fn>(input, input.sizes());
  }
}

template <class E>
Result result_of(const E& node) {
  return {node.op.identity, node.shape};
}

template <class E>
const Source& lower_stage(Graph& graph, const op::Iota&, const E& node) {
  return add_iota(graph, result_of(node));
}

template <class E>
const Source& lower_stage(Graph& graph, const op::Share& op, const E& node) {
  return add_shared(graph, lower(graph, input_of(node)), op.identity, op.whole);
}

template <class Fn, class E>
const Source& lower_stage(Graph& graph, const op::Reduce<Fn>& op, const E& node) {
  return add_reduce(graph, fold_table_of(node).fused(), {fold_kind<Fn>, accumulator<ValueOf<E>>},
                    op.axes, result_of(node));
}

template <class Fn, std::size_t K, class E>
const Source& lower_stage(Graph& graph, const op::Merge<Fn, K>& op, const E& node) {
  return add_merge(graph, fold_table_of(node).fused(), {fold_kind<Fn>, accumulator<ValueOf<E>>},
                   op.axes, result_of(node));
}

template <class Fn, class E>
const Source& lower_stage(Graph& graph, const op::Locate<Fn>& op, const E& node) {
  return add_locate(graph, lower(graph, input_of(node)),
                    {fold_kind<Fn>, accumulator<ValueOf<InputOf<E>>>}, op.axis, result_of(node));
}

template <class T, std::size_t N, class E>
const Source& lower_stage(Graph& graph, const op::Embed<T, N>& op, const E& node) {
  return add_embed(graph, lower(graph, input_of(node)), op.source, &op.fill, result_of(node));
}

template <class E>
const Source& lower_stage(Graph& graph, const op::Join& op, const E& node) {
  const auto parts = hana::unpack(
      node.children, [&graph](const auto&... part) { return std::array{&lower(graph, part)...}; });
  return add_join(graph, parts, op.axis, result_of(node));
}

template <std::size_t N, class E>
const Source& lower_stage(Graph& graph, const op::Border<N>& op, const E& node) {
  const Source& input = lower(graph, input_of(node));
  std::array<const Source*, 3> parts{};
  for (std::size_t i = 0; i != parts.size(); ++i) {
    parts[i] =
        &add_move(graph, input, {MoveRef::Kind::affine, op.pieces[i].sizes, op.pieces[i].source});
  }
  return add_join(graph, parts, op.axis, result_of(node));
}

template <class E>
const Source& lower_stage(Graph& graph, const op::Gather& op, const E& node) {
  return add_gather(graph, lower(graph, input_of(node)), op.axis, *op.indices, result_of(node));
}

template <class E>
const Source& lower_stage(Graph& graph, const op::Scatter& op, const E& node) {
  return add_scatter(graph, lower(graph, input_of(node)), accumulator<ValueOf<E>>, op.axis,
                     *op.indices, result_of(node));
}

template <class E>
const Source& lower_stage(Graph& graph, const op::Scan& op, const E& node) {
  return add_scan(graph, lower(graph, input_of(node)), accumulator<ValueOf<E>>, op.axis,
                  result_of(node));
}

template <class E>
const Source& lower(Graph& graph, const E& node) {
  if constexpr (is_boxed<E>) {
    return node.box->source();
  } else if constexpr (StageNode<E>) {
    return lower_stage(graph, node.op, node);
  } else {
    return add_map(graph, table_of(node, node.sizes()).fused());
  }
}

}  // namespace pleat::detail
