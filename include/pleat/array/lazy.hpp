#pragma once

#include <pleat/array/evaluate.hpp>

namespace pleat {

/// Any expression of `T`s with `N` axes, unevaluated, under one assignable type.
template <Element T, std::size_t N>
class Lazy : public ExpressionBase<Lazy<T, N>> {
 public:
  using value_type = T;
  static constexpr std::size_t rank = N;

  /// Empty; at rank 0, one zero.
  Lazy() : Lazy(detail::constant_node(T{}, Shape<N>{})) {}

  template <Expression E>
    requires(detail::rank_of<E> == N)
  Lazy(const E& value) : leaf_(boxed(value)) {}

  // A move copies, so that no `Lazy` is ever left without a value.
  Lazy(const Lazy&) = default;
  Lazy& operator=(const Lazy&) & = default;
  ~Lazy() = default;

  const Shape<N>& sizes() const { return leaf_.shape; }

 private:
  friend detail::Access;

  const detail::Boxed<T, N>& leaf() const { return leaf_; }

  template <class E>
  static detail::Boxed<T, N> boxed(const E& value) {
    if constexpr (detail::check_conversion<T, E>()) {
      return detail::box(detail::as<T>(value));
    } else {
      return {{}, nullptr};
    }
  }

  detail::Boxed<T, N> leaf_;
};

template <Expression E>
Lazy(const E&) -> Lazy<detail::ValueOf<E>, detail::rank_of<E>>;

}  // namespace pleat
