#pragma once

// Holders: any expression, unevaluated, under one assignable type.

#include <pleat/array/evaluate.hpp>

namespace pleat {
namespace detail::types {

template <class Derived, class T, std::size_t N, class Trace>
class Holder : public ExpressionBase<Derived> {
 public:
  using value_type = T;
  static constexpr std::size_t rank = N;

  const Shape<N>& sizes() const { return shape_; }

 protected:
  template <class E>
  explicit Holder(std::in_place_t /*tag*/, const E& value) {
    hold(value);
  }

  // A move copies, so that no holder is ever left without a value.
  Holder(const Holder&) = default;
  Holder& operator=(const Holder&) = default;
  ~Holder() = default;

  template <class E>
  void hold(const E& value) {
    if constexpr (check_conversion<T, E>()) {
      leaf_.node = node_of(detail::as<T>(value));
      shape_ = value.sizes();
    }
  }

 private:
  friend Access;

  const Upstream<Trace>& leaf() const { return leaf_; }

  Shape<N> shape_{};
  Upstream<Trace> leaf_;
};

/// The holder of a differentiated value.
template <class T, std::size_t N, class Trace>
class TracedLazy : public Holder<TracedLazy<T, N, Trace>, T, N, Trace> {
 public:
  template <Expression E>
    requires(rank_of<E> == N)
  TracedLazy(const E& value) : TracedLazy::Holder(std::in_place, value) {}

  TracedLazy(const TracedLazy&) = default;
  TracedLazy& operator=(const TracedLazy&) & = default;
  ~TracedLazy() = default;
};

}  // namespace detail::types

/// Any expression of `T`s with `N` axes, unevaluated, under one assignable type.
template <Element T, std::size_t N>
class Lazy : public detail::Holder<Lazy<T, N>, T, N, detail::Erased> {
 public:
  /// Empty; at rank 0, one zero.
  Lazy() : Lazy(detail::literal_of(T{}, Shape<N>{})) {}

  template <Expression E>
    requires(detail::rank_of<E> == N)
  Lazy(const E& value) : Lazy::Holder(std::in_place, value) {
    detail::check_untraced<E>();
  }

  Lazy(const Lazy&) = default;
  Lazy& operator=(const Lazy&) & = default;
  ~Lazy() = default;

  /// For a loop that starts from plain data, and takes in differentiated values.
  template <Expression E>
    requires(detail::rank_of<E> == N && detail::Traced<E>)
  Lazy& operator=(const E& value) & {
    this->hold(value);
    return *this;
  }
};

template <Expression E>
Lazy(const E&) -> Lazy<detail::ValueOf<E>, detail::rank_of<E>>;

namespace detail::types {

struct MakeLazy {
  template <Expression E>
  auto operator()(const E& value) const {
    if constexpr (Traced<E>) {
      return TracedLazy<ValueOf<E>, rank_of<E>, TraceOf<E>>(value);
    } else {
      return Lazy<ValueOf<E>, rank_of<E>>(value);
    }
  }
};

}  // namespace detail::types

/// An assignable holder of the expression: a `Lazy`, or for a differentiated value a type like it.
inline constexpr detail::MakeLazy lazy;

}  // namespace pleat
