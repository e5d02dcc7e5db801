#pragma once

// Assignments as values, for those that are steered, kept, or made several at once.

#include <pleat/array/evaluate.hpp>
#include <tuple>

namespace pleat::detail {

template <class T, std::size_t N, class Tree>
struct Assignment {
  Assignment(Strided<T, N> to, Tree value) : destination(std::move(to)), tree(std::move(value)) {
    check_broadcast(tree.sizes(), destination.shape);
  }

  auto table() const { return table_of(tree, destination.shape); }

  Strided<T, N> destination;
  Tree tree;
};

/// Calls `use(outputs)`, whose tables last for that call.
template <class Use, class... Assignments>
decltype(auto) with_outputs(const std::tuple<Assignments...>& all, Use use) {
  return std::apply(
      [&](const Assignments&... each) -> decltype(auto) {
        return use(std::array{Output{memory_of(each.destination), each.table().fused()}...});
      },
      all);
}

}  // namespace pleat::detail
