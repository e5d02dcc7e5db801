#pragma once

#include <pleat/graph/repeats.hpp>
#include <pleat/ops/stage.hpp>

namespace pleat {
namespace detail {

/// A fill value, or a `border`.
template <class Mode>
concept PadMode = Element<Mode> || std::same_as<Mode, border>;

/// The padding of an array of `T`s. It must outlive the `Padding` that it converts to.
template <class T>
class PaddingOf {
 public:
  explicit PaddingOf(border mode) : mode_(mode) {}
  template <Element Value>
  explicit PaddingOf(Value value) : value_(fitted<T>("padding", value)), has_value_(true) {}

  operator Padding() const { return {has_value_ ? &value_ : nullptr, mode_}; }

 private:
  T value_{};
  bool has_value_ = false;
  border mode_{};
};

}  // namespace detail

/// A negative amount crops.
template <Expression E, detail::IndexLike Dim, detail::IndexLike Before, detail::IndexLike After,
          detail::PadMode Mode = int>
auto pad(const E& e, Dim dim, Before before, After after, Mode mode = 0) {
  using T = detail::ValueOf<E>;
  static_assert(E::rank >= 1, "pleat: pad needs at least one axis");
  auto padded = detail::read_stage<T, E::rank, detail::moving<E::rank>, E>(
      detail::nodes::pad(detail::node_as<T>(e), detail::AnyInteger(dim), detail::AnyInteger(before),
                         detail::AnyInteger(after), detail::PaddingOf<T>(mode)));
  if constexpr (detail::IndexConstant<Dim>) {
    constexpr auto axis = detail::known_axis<Dim, E::rank>();
    constexpr auto extent = detail::extent_along(detail::known_extents<E>, axis) +
                            detail::known_value<Before> + detail::known_value<After>;
    static_assert(!(extent < 0), "pleat: pad crops more than the axis holds");
    return detail::with_extents<detail::spliced(detail::known_extents<E>, axis,
                                                Shape<1>{extent < 0 ? dynamic : Index(extent)})>(
        std::move(padded));
  } else {
    return padded;
  }
}

/// `amounts` are before and after the last axis, then the one before it, and so on.
template <Expression E, std::size_t M = 0, detail::PadMode Mode = int>
auto pad(const E& e, const Shape<M>& amounts, Mode mode = 0) {
  using T = detail::ValueOf<E>;
  static_assert(M % 2 == 0 && M <= 2 * E::rank,
                "pleat: pad needs two amounts for each of some axes, from the last");
  return detail::read_stage<T, E::rank, detail::moving<E::rank>, E>(
      detail::nodes::pad(detail::node_as<T>(e), amounts, detail::PaddingOf<T>(mode)));
}

template <Expression E, std::size_t M, detail::PadMode Mode = int>
auto pad(const E& e, const detail::BracedList<M>& amounts, Mode mode = 0) {
  return pleat::pad(e, detail::to_shape(amounts), mode);
}

/// Element `i` moves to `i + shift`, and wraps round.
template <Expression E, detail::IndexLike Shift, detail::IndexLike Dim>
auto roll(const E& e, Shift shift, Dim dim) {
  using T = detail::ValueOf<E>;
  static_assert(E::rank >= 1, "pleat: roll needs at least one axis");
  if constexpr (detail::IndexConstant<Dim>) detail::known_axis<Dim, E::rank>();
  return detail::with_extents_of<detail::FormulaOf<E>>(
      detail::read_stage<T, E::rank, detail::moving<E::rank>, E>(detail::nodes::roll(
          detail::node_as<T>(e), detail::AnyInteger(shift), detail::AnyInteger(dim))));
}

}  // namespace pleat
