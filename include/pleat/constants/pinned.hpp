#pragma once

// Operands whose type knows where each element lies. A formula of nothing else can be planned at
// compile time.

#include <pleat/constants/layout.hpp>
#include <pleat/plan/push_moves.hpp>

namespace pleat::detail {

/// GCC sees through a copy that is made a register at a time, and so drops it; it keeps a `memcpy`.
template <class T, std::size_t Count>
[[gnu::always_inline]] inline void copy_small(T* to, const T* from) {
  using Piece [[gnu::vector_size(16)]] =
      std::conditional_t<std::floating_point<T>, T, std::int32_t>;
  constexpr std::size_t bytes = Count * sizeof(T);
  constexpr std::size_t pieces = bytes <= most_bytes_in_registers ? bytes / sizeof(Piece) : 0;
  auto* const target = reinterpret_cast<std::byte*>(to);
  const auto* const source = reinterpret_cast<const std::byte*>(from);
  [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    [[maybe_unused]] Piece piece;
    ((std::memcpy(&piece, source + 16 * Is, 16), std::memcpy(target + 16 * Is, &piece, 16)), ...);
  }(std::make_index_sequence<pieces>{});
  std::memcpy(target + 16 * pieces, source + 16 * pieces, bytes - 16 * pieces);
}

namespace types {

// A pinned operand has one of three stores. Each tells the `work` of finding its values, and
// `After` which constant move or reshape it is seen.

template <class T>
struct Borrowed {
  using value_type = T;
  static constexpr Index work = 0;
  template <auto Step>
  using After = Borrowed;

  const T* first() const { return data; }

  const T* data;
  Owner owner;
};

/// A copy of a small array.
template <class T, std::size_t Count>
struct Held {
  using value_type = T;
  static constexpr Index work = 0;
  template <auto Step>
  using After = Held;

  explicit Held(const T* from) { copy_small<T, Count>(values.data(), from); }
  Held(const Held& other) : Held(other.first()) {}
  Held& operator=(const Held&) = default;
  ~Held() = default;

  const T* first() const { return values.data(); }

  std::array<T, Count> values;
};

/// A stage so small that its type keeps it: `F` itself, or its fold with `Fn` over `Axes`. The
/// `Steps` that follow matter only if it must become a node after all.
template <class F, class Fn, AxisSet Axes, auto Sizes, Index Work, auto... Steps>
struct Nested {
  using value_type = typename F::value_type;
  static constexpr Index work = Work;
  template <auto Step>
  using After = Nested<F, Fn, Axes, Sizes, Work, Steps..., Step>;

  explicit Nested(F formula) : input(std::move(formula)) {}
  template <auto... Earlier>
  explicit Nested(Nested<F, Fn, Axes, Sizes, Work, Earlier...> other)
      : input(std::move(other.input)) {}

  Handle node() const {
    Handle result = node_of<Fn>(input);
    if constexpr (!std::is_void_v<Fn>)
      result = nodes::reduce("reduce", result, fold_kind<Fn>, Axes, Sizes);
    ((result = Steps(result)), ...);
    return result;
  }

  F input;
};

template <class Store, auto Layout, Index Offset = 0>
struct Pinned {
  using Trace = Untraced;
  using T = typename Store::value_type;
  static constexpr auto layout = Layout;
  static constexpr Index offset = Offset;
  static constexpr Index work = Store::work;

  OperandRef ref() const
    requires(Store::work == 0)
  {
    OperandRef memory{nullptr,
                      {store.first() + Offset, bytes_of<T>, layout.extents, layout.strides.data()},
                      element_type<T>.encoding};
    if constexpr (std::same_as<Store, Borrowed<T>>) {
      memory.owner = &store.owner;
    } else {
      memory.held = std::as_bytes(std::span(store.values));
    }
    return memory;
  }

  auto loose() const {
    if constexpr (std::same_as<Store, Borrowed<T>>) {
      return Strided<T, layout.extents.size()>{store.data + Offset, layout.extents, layout.strides,
                                               store.owner};
    } else if constexpr (Store::work == 0) {
      return Upstream<Untraced>{nodes::operand(ref())};
    } else {
      return Upstream<Untraced>{store.node()};
    }
  }

  Store store;
};

}  // namespace types

template <class Operand>
concept PinnedOperand = requires { Operand::layout; };

template <class Reads>
inline constexpr bool are_pinned = false;
template <PinnedOperand... Operands>
inline constexpr bool are_pinned<hana::basic_tuple<Operands...>> = true;

/// A formula of which the type knows every extent and stride.
template <class F>
concept PinnedFormula = KnowsExtents<F> && all_known(extents_of<F>) &&
                        are_pinned<typename std::remove_cvref_t<F>::Reads>;

/// A constant move of a formula whose extents are `from`.
template <std::size_t N, std::size_t M>
struct MoveStep {
  Shape<M> from;
  Move<N, M> move;

  template <std::size_t L>
  constexpr KnownLayout<N> layout_after(const KnownLayout<L>& layout) const {
    return moved_layout(broadcast_layout(layout, from), move);
  }

  template <std::size_t L>
  constexpr Index offset_in(const KnownLayout<L>& layout) const {
    Shape<N> strides{};
    const Index offset = move_strides(move.source, broadcast_layout(layout, from).strides, strides);
    return volume(move.sizes) == 0 ? 0 : offset;
  }

  Handle operator()(const Handle& node) const {
    return nodes::move("move", nodes::broadcast(node, from), move.ref());
  }
};

template <std::size_t N, std::size_t M>
struct ReshapeStep {
  Shape<M> from;
  Shape<N> sizes;

  template <std::size_t L>
  constexpr KnownLayout<N> layout_after(const KnownLayout<L>& layout) const {
    return viewed_layout(broadcast_layout(layout, from), sizes);
  }

  constexpr Index offset_in(const auto& /*layout*/) const { return 0; }

  Handle operator()(const Handle& node) const {
    return nodes::reshape("reshape", nodes::broadcast(node, from), sizes);
  }
};

/// Takes a step in the type alone.
template <auto Step>
struct TakeStep {
  template <class Store, auto Layout, Index Offset>
  auto operator()(const Pinned<Store, Layout, Offset>& operand) const {
    using After = typename Store::template After<Step>;
    return Pinned<After, Step.layout_after(Layout), Offset + Step.offset_in(Layout)>{
        After(operand.store)};
  }
};

template <auto Step, class... Operands>
constexpr bool keeps_strides(std::type_identity<hana::basic_tuple<Operands...>> /*operands*/) {
  return (Step.layout_after(Operands::layout).has_strides && ...);
}

/// A reshape whose result has the extents `Known`. Operands stay pinned if all of them can.
template <auto Known, class F>
auto push_known_reshape(const char* operation, const F& formula, const Shape<Known.size()>& sizes) {
  if constexpr (PinnedFormula<F> && all_known(Known)) {
    constexpr ReshapeStep<Known.size(), F::rank> step{extents_of<F>, Known};
    if constexpr (keeps_strides<step>(std::type_identity<typename F::Reads>{})) {
      return detail::with_operands<FactsOf<Known>>(formula, Known, TakeStep<step>{});
    } else {
      return detail::push_reshape<FactsOf<Known>>(operation, formula, sizes);
    }
  } else {
    return detail::push_reshape<FactsOf<Known>>(operation, formula, sizes);
  }
}

}  // namespace pleat::detail
