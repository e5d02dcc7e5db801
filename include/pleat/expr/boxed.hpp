#pragma once

#include <pleat/expr/node.hpp>

namespace pleat::detail {

class Box;

/// A leaf that stands for a whole expression, whose type it hides.
template <class T, std::size_t N, class InTrace = Untraced>
struct Boxed : ExpressionBase<Boxed<T, N, InTrace>> {
  using value_type = T;
  using Trace = InTrace;
  static constexpr std::size_t rank = N;
  static constexpr std::size_t leaf_count = 1;
  static constexpr std::size_t node_count = 1;
  static constexpr bool has_facts = false;

  Boxed(const Shape<N>& extents, std::shared_ptr<const Box> held)
      : shape(extents), box(std::move(held)) {}

  const Shape<N>& sizes() const { return shape; }

  Shape<N> shape;
  std::shared_ptr<const Box> box;
};

template <class E>
inline constexpr bool is_boxed = false;
template <class T, std::size_t N, class Trace>
inline constexpr bool is_boxed<Boxed<T, N, Trace>> = true;

}  // namespace pleat::detail
