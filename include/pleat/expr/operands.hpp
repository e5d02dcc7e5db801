#pragma once

// What a formula reads. Each kind of operand has a `Trace`, and can give a `loose` one: memory or a
// node, of which the type knows nothing more.

#include <pleat/expr/trace.hpp>
#include <pleat/graph/node.hpp>

namespace pleat::detail::types {

/// Memory, which it keeps alive unless it is borrowed.
template <class T, std::size_t N>
struct Strided {
  using Trace = Untraced;

  const Strided& loose() const& { return *this; }
  Strided&& loose() && { return std::move(*this); }
  MemoryRef memory() const { return {data, bytes_of<T>, shape, strides.data()}; }
  OperandRef ref() const { return {nullptr, memory(), element_type<T>.encoding, &owner}; }

  const T* data = nullptr;
  Shape<N> shape{};
  Shape<N> strides{};
  Owner owner;
};

/// A node, under the differentiation `InTrace`.
template <class InTrace>
struct Upstream {
  using Trace = InTrace;

  const Upstream& loose() const { return *this; }
  OperandRef ref() const { return {&node}; }

  Handle node;
};

}  // namespace pleat::detail::types
