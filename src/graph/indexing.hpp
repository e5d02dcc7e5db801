#pragma once

// The parameters of the nodes that index by data, and their plain builders.

#include <pleat/graph/indexing.hpp>

#include "graph/node.hpp"
#include "loops/indexed.hpp"

namespace pleat::detail {

/// What the indices are to the user, for the message that refuses one.
enum class IndexNoun : std::uint8_t { index, value, label, bin };

struct IndexRule {
  const char* operation;
  Outside outside;
  IndexNoun noun = IndexNoun::index;
  /// Nodes are compared by their bytes, so none is left as padding.
  std::array<std::uint8_t, sizeof(const char*) - 2> unused{};

  bool refuses() const { return outside <= Outside::refused; }
};

Outside outside_of(const char* operation, const Padding& padding);

namespace nodes {

/// Values that are known now, along one of `rank` axes.
template <class T>
Handle list(std::span<const T> values, std::size_t rank, std::size_t axis) {
  Dims sizes(rank, 1);
  sizes[axis] = std::ssize(values);
  return make_node({NodeKind::list, element_type<T>, sizes}, {}, std::as_bytes(values));
}

/// The two have one rank, and broadcast on all other axes. A null `fill` stands for zero.
Handle gathered(const IndexRule& rule, const Handle& table, std::size_t axis, const Handle& indices,
                const void* fill = nullptr);
/// Its adjoint, added to `base`. `source` has the sizes of the gather's result.
Handle scattered(const IndexRule& rule, const Handle& base, std::size_t axis, const Handle& indices,
                 const Handle& source);
/// The slices at `positions`, which are all inside.
Handle selected(const char* operation, const Handle& input, std::size_t axis, Extents positions);

}  // namespace nodes
}  // namespace pleat::detail
