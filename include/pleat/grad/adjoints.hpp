#pragma once

// The rule of each move and stage with one input: `adjoint(op, g, y, x)` is the cotangent of the
// input `x`, where `g` is that of the result `y` and has its sizes.

#include <pleat/ops/merge.hpp>
#include <pleat/ops/reductions.hpp>

namespace pleat::detail {

inline constexpr const char* gradient_name = "vjp";

template <class G, std::size_t N>
auto summed(const G& g, AxisSet axes, const Shape<N>& sizes) {
  using T = ValueOf<G>;
  if constexpr (is_product<G>() || is_read<TermOf<G>>) {
    return pleat::cast<T>(reduced<fn::Add>(gradient_name, as<AccumulatorOf<T>>(g), axes, sizes));
  } else {
    // Most of these sums turn out to have no axes, so no folding kernel is compiled for them.
    return pleat::cast<T>(
        reduced<fn::Add>(gradient_name, shared(as<AccumulatorOf<T>>(g)), axes, sizes));
  }
}

/// The axes that a broadcast from `source` to rank `N` makes or may stretch.
template <std::size_t N, std::size_t M>
AxisSet stretched_axes(const Shape<M>& source) {
  AxisSet axes = first_axes(N - M);
  for (std::size_t axis = 0; axis != M; ++axis)
    axes |= source[axis] == 1 ? axis_bit(N - M + axis) : 0;
  return axes;
}

/// The adjoint of a selection. `g` may be broadcast from `selection.sizes`; one sum undoes both
/// that and the repeats of the selection.
template <class G, std::size_t N, std::size_t M>
auto unselected(const G& g, const Move<N, M>& selection, const Shape<M>& sizes) {
  AxisSet repeated = first_axes(N);
  for (const Coordinate& c : selection.source)
    repeated &= c.step == 0 ? ~AxisSet{0} : ~axis_bit(c.axis);
  const Shape<N> distinct = collapse(selection.sizes, repeated);
  return embedded(gradient_name, summed(g, stretched_axes<G::rank>(distinct), distinct),
                  selection.source, sizes);
}

auto adjoint(const op::Reshape&, const auto& g, const auto&, const auto& x) {
  return reshaped(gradient_name, g, x.sizes());
}

auto adjoint(const op::Share&, const auto& g, const auto&, const auto&) { return g; }

template <std::size_t M, std::size_t K>
auto adjoint(const op::Slide<M, K>& op, const auto& g, const auto&, const auto& x) {
  auto axes = op.axes;
  // The padding is a node of its own, below this one.
  for (WindowAxis& window : axes) window.padding = 0;
  return merged<merge::Sum>(gradient_name, g, x.sizes(), axes);
}

template <class T, std::size_t N, class X>
auto adjoint(const op::Embed<T, N>& op, const auto& g, const auto&, const X& x) {
  return selected(gradient_name, g, Move<X::rank, N>{x.sizes(), op.source});
}

template <std::size_t N>
auto adjoint(const op::Border<N>& op, const auto& g, const auto&, const auto& x) {
  const auto whole = shared_unless_memory(g);
  const auto piece = [&](std::size_t i) {
    Index start = 0;
    for (std::size_t before = 0; before != i; ++before) start += op.pieces[before].sizes[op.axis];
    return unselected(pleat::narrow(whole, op.axis, start, op.pieces[i].sizes[op.axis]),
                      op.pieces[i], x.sizes());
  };
  return piece(0) + piece(1) + piece(2);
}

template <class Fn, class X>
auto adjoint(const op::Reduce<Fn>& op, const auto& g, const auto& y, const X& x) {
  const auto kept = collapse(x.sizes(), op.axes);
  const auto spread = [&](const auto& result) {
    return selected(gradient_name, reshaped(gradient_name, result, kept),
                    broadcast_move(kept, x.sizes()));
  };
  if constexpr (std::same_as<Fn, fn::Add>) {
    return spread(g);
  } else if constexpr (std::same_as<Fn, fn::Multiply>) {
    // The product of the others, without dividing by a zero.
    const auto values = shared_unless_memory(x);
    const auto is_zero = values == 0;
    const auto nonzero = pleat::where(is_zero, 1, values);
    const auto other_zeros = summed(as<Index>(is_zero), op.axes, kept) - as<Index>(is_zero);
    const auto others =
        shared(reduced<fn::Multiply>(gradient_name, nonzero, op.axes, kept) / nonzero);
    // One other zero stays a factor, so that the second derivative sees it.
    const auto zeros = pleat::where(is_zero, values, 0);
    const auto other_zero = summed(zeros, op.axes, kept) - zeros;
    const auto overflows = pleat::isnan(others * 0);
    const auto factor = pleat::where(other_zeros == 0, 1, other_zero);
    return spread(g) * pleat::conj(pleat::where(other_zeros + overflows > 1, 0, others * factor));
  } else {
    // Ties share the cotangent equally.
    const auto wins = as<ValueOf<X>>(x == spread(y));
    return spread(g / summed(wins, op.axes, g.sizes())) * wins;
  }
}

template <class Fn, std::size_t K, class X>
auto adjoint(const op::Merge<Fn, K>& op, const auto& g, const auto& y, const X& x) {
  const auto taps_of = [&](const auto& cells) {
    return windowed(gradient_name, cells, op.axes, 0);
  };
  if constexpr (std::same_as<Fn, fn::Add>) {
    return taps_of(g);
  } else {
    const auto wins = as<ValueOf<X>>(x == taps_of(y));
    return taps_of(g / merged_by<fn::Add>(gradient_name, wins, g.sizes(), op.axes)) * wins;
  }
}

template <class X>
auto adjoint(const op::Gather& op, const auto& g, const auto&, const X& x) {
  using Sum = AccumulatorOf<ValueOf<X>>;
  return make_node<Sum>(gradient_name, op::Scatter{{}, op.axis, op.indices}, x.sizes(), as<Sum>(g));
}

template <class X>
auto adjoint(const op::Scatter& op, const auto& g, const auto&, const X& x) {
  return make_node<ValueOf<X>>(gradient_name, op::Gather{{}, op.axis, op.indices}, x.sizes(), g);
}

auto adjoint(const op::Scan& op, const auto& g, const auto&, const auto&) {
  const auto reversed = [&op](const auto& e) { return pleat::flip(e, op.axis); };
  return reversed(pleat::cumsum(reversed(g), op.axis));
}

}  // namespace pleat::detail
